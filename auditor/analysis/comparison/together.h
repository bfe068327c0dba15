/*
 * Whether CPU time on a shared CPU may stand for the time that a user waits. It misses sleeping,
 * I/O and lost parallelism, and the two share caches; the ordinary rounds show whether that
 * matters, and every round shows a wait.
 */
#pragma once

#include "auditor/analysis/comparison/match.h"

/* Whether --order together goes with that `by`, as in `struct criteria`. */
bool together_goes_with(const char *by);

struct sharing {
    struct obstacle obstacle; /* why the ordinary rounds must decide; each rests on evidence */
    /*
     * The fraction by which the candidate may wait longer than the base, or if negative the
     * reverse, in a way that neither CPU time nor a median of wall times would show.
     */
    double waits;
    bool wants_ordinary; /* a few more such rounds would tell */
};

struct sharing together_review(const struct sides *sides);

/* Whether sides that took turns could have been measured together. */
bool together_would_suit(const struct sides *sides);
