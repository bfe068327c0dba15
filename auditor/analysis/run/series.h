/* The part of a run's analysis that looks at the shape of its series. */
#pragma once

#include "core/model/run.h"

/* Sets each benchmark's warmup, and replaces the findings of rules_series. Needs the summaries. */
void series_judge(struct run *run);
