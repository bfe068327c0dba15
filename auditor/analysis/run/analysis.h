/* The analysis of one run: all that follows from its own samples. */
#pragma once

#include "core/model/run.h"

/*
 * Fills in the summaries, the warmup verdicts, the findings of rules_series, and the comparisons
 * of each variant with its base, by run->order and the criteria that the run holds. It replaces
 * what an earlier call made, keeps all other findings, and sets run->analysed.
 */
void run_analyse(struct run *run);
