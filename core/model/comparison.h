/* Comparisons: the verdict on one metric of two benchmarks. */
#pragma once

#include "core/base/memory.h"

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_COUNT,
};

/* What the interval rests on. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_ROUNDS, /* interleaved rounds, or blocks of them */
    EVIDENCE_RUNS,
    EVIDENCE_PROCESSES,
    EVIDENCE_FLOOR,
    EVIDENCE_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const evidence_names[EVIDENCE_COUNT]; /* NULL for EVIDENCE_NONE */

/* Numbers without evidence are NaN. */
struct comparison {
    char *benchmark; /* what is compared; within a run, the group's name or else the candidate's */
    char *base;      /* the names of the two benchmarks */
    char *candidate;
    char *metric;
    char *unit;
    bool higher_is_better;
    bool primary; /* the metric that the verdict on this pair, and --gate, rest on */
    double base_value, candidate_value;
    double ratio, ci_low, ci_high; /* candidate / base */
    enum verdict verdict;
    enum evidence evidence;
    char *reason; /* the evidence in words and, if inconclusive, what would settle it */
};

/* `{0}` is empty. */
struct comparisons {
    struct comparison *items;
    size_t count;
};

/* Appends an inconclusive one whose numbers are NaN. Valid until the next addition. */
struct comparison *comparisons_add(struct comparisons *list, const char *benchmark,
                                   const char *base, const char *candidate, const char *metric,
                                   const char *unit);

void comparisons_clear(struct comparisons *list);
