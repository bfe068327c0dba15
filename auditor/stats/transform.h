/*
 * The scale on which two sides are compared. Noise multiplies, so it is that of the logarithms;
 * where a value is zero or negative, it is the values' own.
 */
#pragma once

#include "auditor/stats/interval.h"
#include "auditor/stats/processes.h"

enum transform {
    TRANSFORM_LOG,
    TRANSFORM_NONE,
};

double transform_apply(enum transform transform, double value);

/* The way back. A result that differs from `near` only by rounding is `near`. */
double transform_undo(enum transform transform, double place, double near);

/* Turns a difference into a ratio. `base` is the base's value. */
struct interval transform_ratio(enum transform transform, struct interval difference, double base);

/*
 * The statistic of independent samples, with its sampling error. There must be enough of them for
 * the statistic. One sample gives a variance of 0.
 */
struct estimate transform_estimate(enum transform transform, struct statistic statistic,
                                   const double *values, size_t count);
