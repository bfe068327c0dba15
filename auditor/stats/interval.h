/* Estimates of a location, with two-sided intervals that miss it with the probability `alpha`. */
#pragma once

#include "core/base/memory.h"
#include "core/model/estimate.h"

enum {
    RANKED_MIN = 10 /* below this, ranks can decide little */
};

/* The mean of at least two values. */
struct estimate estimate_mean(const double *values, size_t count);

/* to - from, with Welch's degrees of freedom. */
struct estimate estimate_difference(const struct estimate *from, const struct estimate *to);

/* Student's interval. */
struct interval interval_student(const struct estimate *estimate, double alpha);

/*
 * The Hodges-Lehmann estimate, the median of the means of all pairs, with the signed-rank interval.
 * Takes O(n log n). Returns false if there are too few values for that level.
 */
bool interval_signed_rank(const double *values, size_t count, double alpha, struct interval *out);

/* For at least two paired differences: by ranks if enough, and few are 0; else Student's. */
struct interval interval_paired(const double *differences, size_t count, double alpha);

/*
 * The mean over equally weighted strata, of at least `strata` values of which `stratum_of[i]` tells
 * where each belongs, and of which each stratum has one. With two each, differences between the
 * strata add nothing to its error. With four, values far from their stratum's are drawn in.
 */
struct estimate estimate_stratified(const double *values, const size_t *stratum_of, size_t count,
                                    size_t strata);

/*
 * The slope of a line through estimates, by least squares, for at least two distinct `x`. Its
 * interval is the wider of two: from the points' scatter about the line, and from their own errors.
 * Its ends are NaN if there is neither.
 */
struct interval slope_of(const double *x, const struct estimate *y, size_t count, double alpha);
