/* A bisection: from two revisions that differ to the commits that made the difference. */
#pragma once

#include "auditor/campaign/bisect_step.h"
#include "auditor/revisions/repository.h"

/* A line of commits, with what the search has seen of each. */
struct bisect_range {
    struct commits commits;
    const struct commit *merge; /* that brought them in; NULL for the range that was given */
    struct race *races;
    size_t race_count;
    struct search search;
};

/* A change, and the commits that may have made it: one, if it is a culprit. */
struct suspects {
    enum change_kind kind;
    const struct bisect_range *range;
    size_t from, to;       /* the last commit before it, and the first that is known to have it */
    struct interval ratio; /* of the metric; NaN with a timeout, or a change from or to 0 */
    enum verdict verdict;
    bool timed_out; /* one of the two */
    size_t rounds;
    char *profile_line; /* of a culprit: the command line that names its functions; or NULL */
};

enum bisect_stop {
    STOP_NONE,
    STOP_BUDGET,
    STOP_INTERRUPTION,
};

/* `{0}` is empty. */
struct bisection {
    enum search_outcome outcome;
    enum bisect_stop stop; /* with one, the rest is the answer so far */
    struct tracked tracked;
    struct suspects ends;
    struct suspects *found; /* oldest first */
    size_t found_count;
    double unseen; /* the largest further change not ruled out: a fraction, or infinite */
    struct bisect_range **ranges;
    size_t range_count;
    struct bisect_step *steps;
    size_t step_count;
};

struct bisect_request {
    const struct spec *spec; /* its sampling bounds each question, not the whole */
    const char *good, *bad;
    const char *benchmark; /* of a harness; may be NULL */
    int64_t budget_ns;     /* for all of it; -1 for none */
    bool into_merges;
    bool afresh;

    const struct observer *observer;
    /* Called with the observer's context: after each step, which is the last; for each culprit. */
    void (*stepped)(void *context, const struct bisection *bisection,
                    const struct bisect_range *range);
    void (*confirmed)(void *context, const struct bisection *bisection,
                      const struct suspects *culprit);
};

/*
 * `history` may be NULL under --no-store. Clear `out` also after a failure. SEARCH_BROKEN is for an
 * end that does not build or run; the last step then tells which. An interruption is no failure.
 */
int bisection_run(const struct bisect_request *request, struct history *history,
                  struct bisection *out, struct error *err);
void bisection_clear(struct bisection *bisection);

size_t bisection_culprit_count(const struct bisection *bisection);

/* The search of the branch that a merge brought in; NULL if there is none. */
const struct bisect_range *bisection_branch(const struct bisection *bisection,
                                            const struct commit *merge);

/* The parent through which a merge at that place brought other commits in; NULL if it is none. */
const char *bisect_range_side(const struct bisect_range *range, size_t place);

/* The ratio of the tracked metric that a cost stands for. */
double bisection_ratio(const struct bisection *bisection, double cost);
