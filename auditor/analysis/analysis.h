/* The analysis of one run: all that follows from its own samples. */
#pragma once

#include "auditor/analysis/criteria.h"
#include "core/model/run.h"

/*
 * Fills in the summaries, the warmup verdicts, the findings of rules_series, and the comparisons
 * of each variant with the first of its group, by run->order and run->threshold. It replaces what
 * an earlier call made, keeps all other findings, and sets run->analysed.
 */
void run_analyse(struct run *run);

/*
 * The same, judging the variants by criteria->by and criteria->threshold (which it stores in the
 * run). A pair that lacks that metric is inconclusive, with the reason.
 */
void run_analyse_by(struct run *run, const struct criteria *criteria);
