/* What a run's facts and findings say about how steady its machine was. */
#pragma once

#include "auditor/stats/effect.h"
#include "core/model/run.h"

/* Whether a rule with this id flags other work on the machine, or a machine that held it back. */
bool rule_tells_of_load(const char *id);

enum unrest run_unrest(const struct run *run);

/* By how much waiting for a CPU lengthened a wall time, in logarithms; 0 for another metric. */
double metric_delay(const struct benchmark *benchmark, const struct metric *metric);
