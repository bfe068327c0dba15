/* Where a series settles, and whether what came before matters. Values are in run order. */
#pragma once

#include "core/model/benchmark.h"

enum {
    WARMUP_JUDGED_MIN = 10 /* a shorter series gets no verdict */
};

struct settling {
    enum warmup_verdict verdict;
    int64_t steady_from; /* the first steady value, even if the verdict is adequate; or -1 */
    double excess;       /* the values before it against those after: 0.5 is 50% higher */
    double bias;         /* the median of all values against that of the steady ones, likewise */
    double mean_bias;    /* the same for the mean */
    double drift;        /* if unsteady: how far the level moves from start to end, likewise */
};

/* A start that is off by less than `threshold`, a fraction, is adequate. Takes O(n log n). */
struct settling warmup_judge(const double *values, size_t count, double threshold);

/* Where the level of at least two values most likely changes, by their ranks. */
size_t warmup_likeliest_step(const double *values, size_t count);

/*
 * For automatic warmup: whether the series has been level for long enough to start measuring.
 * `*out_cut` is where its level changed, or 0 if it was steady all along.
 */
bool warmup_settled(const double *values, size_t count, double threshold, size_t *out_cut);
