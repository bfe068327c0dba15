/* Whether a rerun reproduces a result, for `verify`. */
#pragma once

#include "auditor/analysis/comparison/compare.h"

#define REPRODUCTION_THRESHOLD_DEFAULT 0.05

enum reproduction_answer {
    REPRODUCTION_INCONCLUSIVE,
    REPRODUCTION_REPRODUCED,
    REPRODUCTION_NOT_REPRODUCED,
    REPRODUCTION_ANSWER_COUNT,
};

extern const char *const reproduction_answer_names[REPRODUCTION_ANSWER_COUNT];

struct reproduction {
    enum reproduction_answer answer;
    /* The smallest change that would have been called one in every benchmark; NaN if none would. */
    double resolution;
    char reason[512]; /* one line, which ends with the resolution in words */
};

/*
 * Fills in comparison->ratios, where each side is one run of the same variants: how the ratio of
 * each to its base moved. A slower day changes all times and no conclusion.
 */
void reproduction_compare_ratios(struct run_comparison *comparison, const char *by);

/* Whether the candidate reproduces the base within the threshold: by the ratios, if it has any. */
struct reproduction reproduction_judge(const struct run_comparison *comparison);
