/*
 * The search of a bisection: which commits to race next, and what the results prove. It knows
 * commits only by their place in the range, and measures only through a racer, so equal answers
 * give an equal search.
 */
#pragma once

#include "auditor/stats/interval.h"
#include "core/base/error.h"

enum {
    RACE_OTHERS_MAX = 2
};

/* How a commit's cost, the logarithm of a ratio, compares with another's: positive is worse. */
struct difference {
    double center;         /* infinite for a timeout, or a change from or to 0 */
    double error;          /* its standard error; NaN proves nothing */
    double layout_freedom; /* the degrees of that error if it is over layouts; else 0 */
};

enum race_ending {
    RACE_MEASURED,
    RACE_BROKEN, /* `at_fault` does not build or run */
    RACE_TIMED_OUT,
};

/* One experiment, in fresh rounds. */
struct race {
    size_t base, others[RACE_OTHERS_MAX], other_count;
    size_t rounds;

    /* The racer's answer. */
    enum race_ending ending;
    size_t at_fault; /* 0 is the base, 1 the first of the others */
    struct difference against_base[RACE_OTHERS_MAX];
    bool higher_is_better; /* of the metric that the costs are of */
    int64_t elapsed_ns;    /* without the builds */
};

enum commit_state {
    COMMIT_UNTRIED,
    COMMIT_RUNS,
    COMMIT_BROKEN,
    COMMIT_TIMES_OUT,
};

enum change_kind {
    CHANGE_CULPRIT, /* `to`, confirmed against its parent */
    CHANGE_HIDDEN,  /* the commits between are broken */
    CHANGE_GRADUAL, /* neither half of it passes the threshold */
    CHANGE_NOISY,   /* the budget did not settle it */
};

/* A change that one of the commits after `from`, up to `to`, made. */
struct change {
    enum change_kind kind;
    size_t from, to;
    struct interval cost; /* 95% */
    bool certain;         /* that there is a change at all */
    size_t rounds;
};

enum search_outcome {
    SEARCH_FOUND,    /* every change has a culprit */
    SEARCH_SAME,     /* the ends do not differ */
    SEARCH_NARROWED, /* some change has only a range */
    SEARCH_UNSURE,   /* too noisy to tell whether the ends differ */
};

struct search {
    size_t count;
    enum commit_state *states;
    size_t from, to; /* the part that is being searched */

    enum search_outcome outcome;
    struct change ends;
    struct change *changes; /* oldest first */
    size_t change_count;
    double unseen_cost; /* the largest change that may hide in a part between them */
};

struct racer {
    void *context;
    int (*race)(void *context, struct race *race, struct error *err);
    void (*raced)(void *context); /* when the states show that race; may be NULL */
};

/* What each question may cost, such as on which side of a commit the change lies. */
struct search_limits {
    double threshold; /* the fraction below which a change does not matter */
    size_t first_rounds, max_rounds;
    size_t assured_rounds; /* these are spent, where needed, however long they take */
    int64_t max_time_ns;
};

/* What is returned if an end of the range is broken, or a commit that ran before stays so. */
#define SEARCH_BROKEN (-ENOTRECOVERABLE)

/*
 * Searches `count` commits, at least 2. `out` is to be cleared also after a failure, and then holds
 * what had been found. SEARCH_BROKEN follows the race that showed it, and sets no message.
 */
int search_run(size_t count, const struct search_limits *limits, const struct racer *racer,
               struct search *out, struct error *err);
void search_clear(struct search *search);
