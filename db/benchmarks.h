/* The rows of a run's variants and benchmarks, with their metrics. `key` is the run's. */
#pragma once

#include "db/sql.h"

/* Writes over what is stored, and appends the samples and executions that are new. */
void benchmarks_store(struct history *history, int64_t key, const struct run *run);
void benchmarks_load(struct history *history, int64_t key, struct run *run);

/* Whether every stored metric is still in its place, with at least the stored number of samples. */
bool benchmarks_only_grew(struct history *history, int64_t key, const struct run *run);

/* One number for a benchmark's project, name and three fingerprints; 0 if one is missing. */
int64_t benchmark_conditions(const struct run *run, const struct benchmark *benchmark);
