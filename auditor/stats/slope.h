/* The slope of a straight line through estimates. */
#pragma once

#include "auditor/stats/interval.h"

/*
 * By least squares, for at least two distinct `x`. The interval is the wider of two: the one from
 * the points' scatter about the line, and the one from their own errors. Its ends are NaN if there
 * is neither.
 */
struct interval slope_of(const double *x, const struct estimate *y, size_t count, double alpha);
