/* A judgement: the answer to one question. It is made once, and every view reads it. */
#pragma once

#include "core/model/comparison.h"
#include "core/model/fact_diff.h"
#include "core/model/variant.h"

/* The change of a whole suite: the geometric mean of its primary ratios. */
struct geomean {
    size_t count; /* the benchmarks in it; only a mean of two or more is shown */
    /*
     * Candidate / base, with its 95% interval. If `higher_is_better` is false, the ratios of the
     * metrics where higher is better went in inverted, so that above 1 is worse for all.
     */
    struct interval ratio;
    bool higher_is_better;
    enum verdict verdict;
};

/* Benchmarks are known here by their positions in the run, and axes by their names. */
struct standing {
    size_t position;
    size_t place;                 /* from 1, and equal in a tie; 0 if it cannot be ranked */
    struct comparison comparison; /* against the first of its ranking; void for that one */
};

/* The benchmarks along one axis, best first, at one point of the other axes. */
struct ranking {
    char *across;
    struct standing *order; /* at least two; the first has the place 1 */
    size_t count;
};

/* Of two series over a numeric axis, one is certainly better at `low`, and the other at `high`. */
struct crossing {
    char *parameter;
    size_t better_below, better_above; /* the benchmark of each at `low` */
    size_t high;                       /* a benchmark of one of them there */
    double size, value;                /* where the lines between the points meet */
};

enum gate_outcome {
    GATE_NONE, /* there was no --gate */
    GATE_PASS,
    GATE_FAIL,
    GATE_UNDECIDED, /* the conditions or the evidence allow no verdict */
    GATE_OUTCOME_COUNT,
};

/* Of a suite's sections, the one whose cause comes first decides. */
enum gate_cause {
    CAUSE_NONE,
    CAUSE_OTHER_SUITES,
    CAUSE_INCOMPLETE,
    CAUSE_CHANGE, /* the only one that fails */
    CAUSE_REMOVED,
    CAUSE_NO_SECTION,
    CAUSE_CONDITIONS,
    CAUSE_UNREAD,
    CAUSE_NO_EARLIER_RUN,
    CAUSE_MISSING,
    CAUSE_NO_VERDICT,
    CAUSE_FAILURE,
    CAUSE_OPEN,
    CAUSE_NOTHING,
    CAUSE_CLEAR, /* from here on they pass */
    CAUSE_EXEMPT,
    GATE_CAUSE_COUNT,
};

/* Each is NULL for none. */
extern const char *const gate_outcome_names[GATE_OUTCOME_COUNT];
extern const char *const gate_cause_names[GATE_CAUSE_COUNT];

/* Comparisons boiled down to one answer. `{0}` is none. */
struct gate {
    enum gate_cause cause;
    size_t count;   /* of the things that it holds for */
    size_t row;     /* the first of them among the comparisons, unless there is a subject */
    char *subject;  /* or the first fact, benchmark, section or run; may be NULL */
    char *section;  /* where the cause is of one section's earlier runs; else NULL */
    char *recorded; /* the reason that format 2 stored in place of the rest; else NULL */
};

enum gate_outcome gate_outcome(const struct gate *gate);
void gate_clear(struct gate *gate);

enum question {
    QUESTION_VARIANTS,     /* each against its base, within runs */
    QUESTION_RUNS,         /* runs that were made at different times */
    QUESTION_REPRODUCTION, /* the same, where a gain counts like a loss */
};

/* `{0}` is empty. */
struct judgement {
    enum question question;
    double threshold;
    struct strlist base_runs, candidate_runs; /* their ids */
    struct comparisons comparisons;           /* for each benchmark the primary, then any others */
    struct comparisons ratios; /* of a reproduction: each variant's ratio, then and now */
    struct geomean geomean;
    struct strlist only_base, only_candidate; /* the benchmarks that one side lacks */
    struct strlist missing;                   /* those of `only_base` that a gate would judge */
    struct gate gate;

    /* Within one run. Rankings across one axis are neighbours. */
    struct ranking *rankings;
    size_t ranking_count;
    struct crossing *crossings;
    size_t crossing_count;

    /* Between runs. */
    enum tristate comparable;     /* do hardware and settings agree? */
    struct fact_diff environment; /* the machine: the most likely cause first */
    struct fact_diff workload;    /* commands, binaries, allocators, variables */
    struct strlist cautions;      /* to show beside the numbers: too little warmup, say */

    /* Of a suite. */
    struct strlist missing_sections;
    struct strlist removed_sections, suite_changes; /* see struct membership */
    size_t shard_sections, suite_sections;          /* 0 unless it is of a shard */
};

void judgement_clear(struct judgement *judgement);

/* What its gate rests on: the ratios where it has any, else the comparisons. */
const struct comparisons *judgement_rows(const struct judgement *judgement);

/* The least change that would have been called one in every gated row; NaN if none would. */
double judgement_resolution(const struct judgement *judgement);

/* Whether its first is better than all others that could be ranked, of which there is one. */
bool ranking_has_winner(const struct ranking *ranking);

/* NULL for the first. */
const struct comparison *standing_against_best(const struct ranking *ranking,
                                               const struct standing *standing);
