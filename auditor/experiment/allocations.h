/* Counts the heap allocations of one untimed execution, through a preloaded library. */
#pragma once

#include "core/base/error.h"
#include "core/model/benchmark.h"

#define METRIC_ALLOCATED_BYTES "allocated_bytes"
#define METRIC_PEAK_LIVE_BYTES "peak_live_bytes"

struct allocations;

/*
 * Adds to `env` what the execution needs; for `argv` and `env`, see probes/program/program.h.
 * If this fails the command need not be executed: pass the message to allocations_skip.
 */
int allocations_begin(const struct strlist *argv, struct pairs *env, struct allocations **out,
                      struct error *err);

/* Adds the three metrics, still empty. */
void allocations_declare(struct benchmark *benchmark);

/* After a successful execution: adds the three metrics, with one sample each or with a note. */
void allocations_finish(const struct allocations *allocations, struct benchmark *benchmark);

/* Adds the metric `allocations` without samples, noted "not measurable: REASON". */
void allocations_skip(struct benchmark *benchmark, const char *reason);

void allocations_free(struct allocations *allocations);
DEFINE_SCOPED(allocations);
