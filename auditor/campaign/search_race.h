/* What the search of a bisection asks of whoever measures, and what that may cost. */
#pragma once

#include <stdint.h>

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

struct change;

struct racer {
    void *context;
    int (*race)(void *context, struct race *race, struct error *err);
    void (*raced)(void *context); /* when the states show that race; may be NULL */
    /* When a culprit is confirmed; may be NULL. A failure stops the search. */
    int (*confirmed)(void *context, const struct change *change, struct error *err);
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
