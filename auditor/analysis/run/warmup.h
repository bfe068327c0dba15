/* The warmup verdict of one benchmark. */
#pragma once

#include "auditor/stats/lockstep.h"
#include "auditor/stats/processes.h"
#include "core/model/run.h"

/*
 * Sets the warmup of the benchmark at that position from the processes of its primary metric, and
 * flags what is wrong. Gives the length of the start that it flagged, or 0.
 */
size_t benchmark_judge_warmup(struct run *run, size_t position, const struct processes *processes,
                              const struct lockstep *rounds);

/* Where nothing was flagged, adds one finding for the whole run that says so. */
void run_conclude_warmup(struct run *run);
