/* The warmup verdict of one benchmark. */
#pragma once

#include "auditor/analysis/run/round_series.h"
#include "auditor/stats/processes.h"
#include "core/model/run.h"

/*
 * Sets benchmark->warmup from the processes of its primary metric, and flags what is wrong. Gives
 * the length of the start that it flagged, or 0.
 */
size_t analysis_judge_warmup(struct run *run, struct benchmark *benchmark,
                             const struct processes *processes, const struct round_series *rounds);

/* Where nothing was flagged, adds one finding for the whole run that says so. */
void analysis_conclude_warmup(struct run *run);
