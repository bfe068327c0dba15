/* Comparing two benchmarks of one run, as far as the order in which they ran allows. */
#pragma once

#include "auditor/analysis/comparison/judge.h"

/*
 * A copy of one of the benchmark's metrics in which each round counts as one process. Under
 * ORDER_BLOCKS each block does, as its executions share one --setup.
 */
struct metric *paired_metric(const struct run *run, const struct benchmark *benchmark,
                             const struct metric *metric);

/* It has no basis unless the variants took turns often enough. */
struct effect paired_effect(const struct contest *contest);
