/* What the kernel says of an execution, as samples. */
#pragma once

#include "auditor/experiment/launcher/protocol.h"
#include "auditor/experiment/loop/executor.h"
#include "core/model/benchmark.h"

/* Adds the metrics, still empty, so that even a benchmark that never ran has its wall time. */
void usage_declare(struct benchmark *benchmark);

/* The sample flags of an execution: warmup, failed, disturbed. */
uint32_t usage_flags(const struct turn *turn, const struct launch_result *result, bool failed);

struct execution usage_execution(const struct turn *turn, const struct launch_result *result);

/* Adds the execution, and a sample to each metric. */
void usage_record(struct benchmark *benchmark, const struct turn *turn,
                  const struct launch_result *result, uint32_t flags);

/* Adds a flag to the samples of the processes from `first` to before `end`. */
void usage_mark(struct benchmark *benchmark, uint32_t first, uint32_t end, enum sample_flag flag);

/* Notes what the kernel did not tell, and a peak memory that is only the launcher's own. */
void usage_note_limits(struct benchmark *benchmark, int64_t memory_floor_bytes);
