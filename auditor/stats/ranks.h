/* Rank tests: they assume no distribution, and no outlier weighs more than its place. */
#pragma once

#include "core/base/memory.h"

struct ranks {
    double *items; /* 1 to count, in the order of the values; ties share their mean rank */
    size_t count;
    double variance; /* of one rank drawn at random; 0 if all values are equal */
};

struct ranks ranks_of(const double *values, size_t count);
void ranks_clear(struct ranks *ranks);

/* How many standard deviations `sum`, of `size` of the ranks, lies above what chance gives. */
double ranks_sum_z(const struct ranks *ranks, double sum, size_t size);

/* The logarithm of its two-sided p-value (Mann-Whitney), also for a small, extreme group. */
double ranks_sum_log_p(const struct ranks *ranks, double sum, size_t size);

/* A segment of consecutive values, tested against all the others. */
struct segment_test {
    size_t start, end;
    double log_p; /* not corrected for the search; 0 if none stands out at all */
};

/* Of the leading segments with a length in that range, the one that stands out most. */
struct segment_test ranks_best_head(const struct ranks *ranks, size_t shortest, size_t longest);

/* The same among segments of one length that keep `margin` values on each side. */
struct segment_test ranks_best_inner(const struct ranks *ranks, size_t length, size_t margin);
