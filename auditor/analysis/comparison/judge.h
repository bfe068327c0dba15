/* From samples and criteria to a judgement. Each `out` starts empty; clear it either way. */
#pragma once

#include "auditor/analysis/comparison/criteria.h"
#include "core/model/run.h"

struct history;

/* Each variant of the run against its base. The run need not be analysed. */
void judge_variants(const struct run *run, const struct criteria *criteria, struct judgement *out);

/* Refuses a --by or an --across that the variants of these runs cannot answer. */
int judge_check(const struct runs *runs, const struct gate_options *given, struct error *err);

/*
 * Analysed runs that were made at different times. `history` may be NULL; it adds the spread
 * between earlier runs as evidence, and the times at which facts changed. Fails if no benchmark has
 * the metric that criteria->by names.
 */
int judge_runs(struct history *history, const struct runs *base, const struct runs *candidate,
               const struct criteria *criteria, struct judgement *out, struct error *err);

/*
 * Whether a rerun reproduces a run within the threshold. Unless `absolute`, variants are judged by
 * how the ratio of each to its base moved: a slower day changes all times and no conclusion.
 */
int judge_reproduction(struct history *history, struct run *then, struct run *now,
                       const struct criteria *criteria, bool absolute, struct judgement *out,
                       struct error *err);
