/* What the files of this folder share about stored runs. Others store and load by history.h. */
#pragma once

#include "db/sql.h"

/* The key of the run with this id; 0 if there is none. Keys rise in the order of storing. */
int64_t run_key(struct history *history, const char *id);

/* The same, but a failure if there is none. */
int64_t run_require(struct history *history, const char *id);

/* Whether a process is still measuring it. */
bool run_is_live(struct history *history, const char *id);

/* Reads a run's own row, and its tags. NULL after a failure. */
struct run *run_read_header(struct history *history, int64_t key);

/* Deletes a run's rows, but neither what it shares with others nor its place in baselines. */
void run_delete(struct history *history, int64_t key);

/* Within a transaction. It replaces the run of that id, and gives the new key, the highest. */
int64_t run_store(struct history *history, const struct run *run);
