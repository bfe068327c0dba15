/*
 * Samples and executions are stored in chunks, each a JSON array in one row. That takes a few bytes
 * a sample where a row each would take thirty, appending touches no earlier row, and the views can
 * unpack it with json_each, which the stock sqlite3 shell has.
 */
#pragma once

#include "db/sql.h"

/* Positions count from 0. */
struct chunk_owner {
    int64_t run;
    size_t benchmark, metric;
};

/* These append what lies beyond that which is stored. */
void chunks_store_samples(struct history *history, struct chunk_owner owner,
                          const struct metric *metric, size_t stored);
void chunks_store_executions(struct history *history, struct chunk_owner owner,
                             const struct benchmark *benchmark);

void chunks_load_samples(struct history *history, struct chunk_owner owner, struct metric *metric);
void chunks_load_executions(struct history *history, struct chunk_owner owner,
                            struct benchmark *benchmark);
