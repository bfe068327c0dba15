/* The analysis of one run: all that follows from its own samples. */
#pragma once

#include "auditor/analysis/comparison/judge.h"

/*
 * Fills in the summaries, the warmup verdicts, the findings of rules_series, and the judgement of
 * its variants, by the criteria that it holds. It replaces what an earlier call made.
 */
void run_analyse(struct run *run);

/* Adds to a stored run what it lacks of that, and keeps what it has. */
void run_complete_analysis(struct run *run);

/* Judges it against earlier runs too. Its gate then rests on those. */
int run_judge_against(struct history *history, struct run *run, const struct runs *earlier,
                      struct error *err);

/* Makes an analysed run read as if it had been given these options, and not --baseline. */
int run_judge_again(struct run *run, const struct gate_options *given, struct error *err);
