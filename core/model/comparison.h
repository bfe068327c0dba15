/* A comparison: one metric on two sides, with a verdict or the obstacle to one. */
#pragma once

#include "core/base/memory.h"
#include "core/model/estimate.h"

enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

static inline bool verdict_is_change(enum verdict verdict)
{
    return verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
}

/* What the interval rests on. */
enum evidence {
    EVIDENCE_NONE,
    EVIDENCE_ROUNDS,
    EVIDENCE_BLOCKS,
    EVIDENCE_TOGETHER,
    EVIDENCE_SAMPLES, /* those of interleaved rounds, unpaired: for a mean or a percentile */
    EVIDENCE_RUNS,
    EVIDENCE_PEERS, /* other runs like the base */
    EVIDENCE_PROCESSES,
    EVIDENCE_CONSTANT, /* a count that never varied */
    EVIDENCE_FLOOR,
    EVIDENCE_SPOILT, /* only the floor was left, and noise spoilt a run: no interval */
    EVIDENCE_SINGLE, /* only the floor was left, and a side was timed once or twice: no interval */
    EVIDENCE_COUNT,
};

/* The one of rounds, runs, processes and floor that it is a kind of, which users are shown. */
enum evidence evidence_kind(enum evidence evidence);

enum obstacle_kind {
    OBSTACLE_NONE,
    /* To a verdict. More rounds would change nothing. */
    OBSTACLE_FAILED,
    OBSTACLE_OWN, /* the benchmark's, in its words */
    OBSTACLE_NO_METRIC,
    OBSTACLE_NO_SAMPLES,
    OBSTACLE_COUNTED_ONCE,
    OBSTACLE_OTHER_UNIT,
    OBSTACLE_OTHER_DIRECTION,
    OBSTACLE_OTHER_EXITS,
    OBSTACLE_NOT_RERUN,
    OBSTACLE_RECORDED, /* by a history format that kept only its words */
    /* To a verdict on the samples so far. */
    OBSTACLE_FEW_SAMPLES,
    OBSTACLE_UPPER_BOUNDS,
    /* To judging by the rounds together. */
    OBSTACLE_WALL_ASKED,
    OBSTACLE_NO_FILTER,
    OBSTACLE_NO_CPU_TIME,
    OBSTACLE_RARE_CPU_TIME,
    OBSTACLE_WAITS,
    OBSTACLE_WAITS_MORE,
    OBSTACLE_PARALLEL,
    OBSTACLE_THREADS,
    OBSTACLE_CLASH,
    OBSTACLE_SLOWED,
    OBSTACLE_SLOWED_MORE,
    OBSTACLE_FEW_TOGETHER,
    OBSTACLE_CONTRADICTED,
    OBSTACLE_KIND_COUNT,
};

struct obstacle {
    enum obstacle_kind kind;
    bool of_base;  /* where it is of one side */
    double figure; /* a share or a ratio, where the kind has one */
};

/* What would settle an inconclusive comparison. */
enum remedy_kind {
    REMEDY_NONE,
    REMEDY_TAIL, /* enough samples for the percentile */
    REMEDY_DIGITS,
    REMEDY_QUIET,
    REMEDY_ALTERNATE,
    REMEDY_INTERLEAVE,
    REMEDY_SHARED_SETUP,
    REMEDY_SOME_ROUNDS,
    /* These have an amount. */
    REMEDY_ROUNDS,
    REMEDY_ROUNDS_TOGETHER,
    REMEDY_LAYOUTS,
    REMEDY_RUNS,
    REMEDY_PROCESSES,
    REMEDY_REPEAT_HARNESS,
    REMEDY_SECOND_MODE,
    REMEDY_THRESHOLD, /* in percent */
    REMEDY_KIND_COUNT,
};

struct remedy {
    enum remedy_kind kind;
    double amount;
};

/* Stored in histories: never renumber. */
enum remark {
    REMARK_AVERAGED = 1 << 0, /* the values are geometric means, and not the summaries' medians */
    REMARK_MEDIANS_DISAGREE = 1 << 1,
    REMARK_FROM_ZERO = 1 << 2,
    REMARK_SAME_INSTRUCTIONS = 1 << 3, /* although the time changed */
    REMARK_SUITS_TOGETHER = 1 << 4,
    REMARK_WAITS_ADDED = 1 << 5, /* to the interval */
    REMARK_OF_RATIOS = 1 << 6,   /* it holds one run's comparison against another run's */
    REMARK_SAME_CODE = 1 << 7,   /* which decides, and not the interval */
    REMARK_PLACEMENT = 1 << 8,   /* the builds as they are differ, and their layouts do not */
    REMARK_TWO_FILES = 1 << 9,   /* placement, which was not varied, could explain the change */
    REMARK_UNREAD = 1 << 10,     /* it only stands in for figures that were printed and not read */
    REMARK_ACCEPTED = 1 << 11,   /* a commit between the sides accepts any loss */
    REMARK_OWN_ORDER = 1 << 12,  /* both are of one harness, which chose their order */
};

/* The names that histories store. Each is NULL for none. */
extern const char *const evidence_names[EVIDENCE_COUNT];
extern const char *const obstacle_names[OBSTACLE_KIND_COUNT];
extern const char *const remedy_names[REMEDY_KIND_COUNT];

struct comparison {
    char *benchmark; /* what is compared; within a run, without the variant where that can go */
    char *base;      /* the names of the two benchmarks */
    char *candidate;
    char *metric;
    char *unit;
    bool higher_is_better;
    bool primary;                /* the metric that the verdict on the sides, and a gate, rest on */
    bool ignored;                /* by a gate, which otherwise judges every primary one */
    double threshold, tolerance; /* as they apply to this benchmark */

    double base_value, candidate_value;
    struct interval ratio; /* candidate / base */
    double confidence;     /* of that interval: above 0.95 where several must hold together */
    double error, freedom; /* the standard error of the ratio's logarithm, and its own degrees */
    double loss_bound;     /* a loss beyond this fraction is ruled out, by a one-sided bound */
    enum evidence evidence;
    size_t base_count, candidate_count; /* of the rounds, runs and so on that the evidence names */
    size_t layouts; /* that the estimate is the mean over; 0 if it is of the builds as they are */
    struct interval as_built; /* beside such a mean: their ratio, with its 95% interval */
    double floor, drift;      /* the fractions that widened the interval; 0 for none */
    unsigned remarks;

    enum verdict verdict;
    struct obstacle obstacle;
    struct obstacle apart; /* why the rounds together did not decide */
    struct remedy remedy;
    char *words;   /* that follow the obstacle's; or all the reason that format 1 or 2 stored */
    bool recorded; /* `words` is such a reason */
};

/* Inconclusive, and with no number known. */
struct comparison comparison_make(const char *benchmark, const char *base, const char *candidate,
                                  const char *metric, const char *unit);
struct comparison comparison_copy(const struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* What users are told that it rests on: "rounds", "layouts" and so on; NULL for nothing. */
const char *comparison_evidence(const struct comparison *comparison);

/* Whether its samples were compared at all, so that more of them could change the verdict. */
bool comparison_was_measured(const struct comparison *comparison);

/* Whether a gate judges it. */
bool comparison_is_gated(const struct comparison *comparison);

/* Whether it is worse, and no commit accepts that. */
bool comparison_fails_gate(const struct comparison *comparison);

/* Whether it fails, or a loss beyond its tolerance may be there that no commit accepts. */
bool comparison_holds_gate(const struct comparison *comparison);

/* The loss, as a fraction, at the worse end of an interval of ratios. */
double ratio_loss(struct interval ratio, bool higher_is_better);

/* `{0}` is empty. */
struct comparisons {
    struct comparison *items;
    size_t count;
};

/* Takes it. The result is valid until the next addition. */
struct comparison *comparisons_add(struct comparisons *list, struct comparison comparison);
void comparisons_clear(struct comparisons *list);

/* Counts the gated ones that meet a condition, and gives the index of the first, if any. */
size_t comparisons_find(const struct comparisons *list, bool (*meets)(const struct comparison *),
                        size_t *out_first);
