/*
 * How tight an estimate is so far: half the width of its 95% interval, as a fraction of it, or
 * INFINITY while there are too few values. Each call takes O(n log n).
 */
#pragma once

#include <stddef.h>

double precision_of_median(const double *values, size_t count);

/* Of candidate / base, where equal indices are one round. `pairs` counts the run's comparisons. */
double precision_of_ratio(const double *base, const double *candidate, size_t rounds, size_t pairs);
