/* Comparisons: the verdict on one metric of two benchmarks, and what several come to. */
#pragma once

#include "core/base/memory.h"

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_COUNT,
};

static inline bool verdict_is_change(enum verdict verdict)
{
    return verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
}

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
    char *benchmark; /* what is compared; within a run, without the variant where that can go */
    char *base;      /* the names of the two benchmarks */
    char *candidate;
    char *metric;
    char *unit;
    bool higher_is_better;
    bool primary;                /* the metric that the verdict on this pair, and --gate, rest on */
    bool ignored;                /* by --gate, which otherwise judges every primary one */
    double threshold, tolerance; /* as they apply to this benchmark */
    double base_value, candidate_value;
    double ratio, ci_low, ci_high; /* candidate / base */
    double confidence; /* of that interval: above 0.95 where several must hold together */
    double loss_bound; /* a loss beyond this fraction is ruled out, by a one-sided bound */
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

/* Appends all of `from`, and leaves that empty. */
void comparisons_move(struct comparisons *list, struct comparisons *from);

void comparisons_clear(struct comparisons *list);

/* The change of a whole suite: the geometric mean of its primary ratios. */
struct geomean {
    size_t count; /* the benchmarks in it; below 2 there is no mean, and the rest is void */
    /*
     * Candidate / base. If `higher_is_better` is false, the ratios of the metrics where higher is
     * better went in inverted, so that above 1 is worse for all.
     */
    double ratio;
    double ci_low, ci_high; /* a 95% interval; NaN if a benchmark has none */
    bool higher_is_better;
    enum verdict verdict;
};

enum gate_outcome {
    GATE_NONE, /* there was no --gate */
    GATE_PASS,
    GATE_FAIL,      /* a candidate is worse */
    GATE_UNDECIDED, /* the conditions or the evidence allow no verdict */
    GATE_OUTCOME_COUNT,
};

extern const char *const gate_outcome_names[GATE_OUTCOME_COUNT]; /* NULL for GATE_NONE */

/* Comparisons boiled down to one answer. `{0}` is none. */
struct gate {
    enum gate_outcome outcome;
    char *reason; /* one line; it holds names as the user gave them */
};

void gate_clear(struct gate *gate);
