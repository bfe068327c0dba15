/* Comparisons boiled down to one answer: for --gate, and for `verify`. */
#pragma once

#include "auditor/analysis/compare.h"

enum gate_outcome {
    GATE_PASS,
    GATE_FAIL,      /* a candidate is worse */
    GATE_UNDECIDED, /* the conditions or the evidence allow no verdict */
    GATE_OUTCOME_COUNT,
};

extern const char *const gate_outcome_names[GATE_OUTCOME_COUNT];

struct gate {
    enum gate_outcome outcome;
    char reason[512]; /* one line; it holds names as the user gave them */
};

/* Conditions that differ leave it undecided, whatever the numbers say. */
struct gate gate_comparison(const struct run_comparison *comparison, double tolerance);

/* On the variants within one analysed run. Undecided if it has none. */
struct gate gate_run(const struct run *run, double tolerance);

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

/* Whether the candidate, a rerun, reproduces the base within comparison->threshold. */
struct reproduction reproduction_judge(const struct run_comparison *comparison);
