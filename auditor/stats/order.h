/* Putting finite values in order, in linear time: nearly every statistic here starts with that. */
#pragma once

#include <stddef.h>

/* The indices of the values from the smallest up, for the caller to free. */
size_t *values_order(const double *values, size_t count);

/* A sorted copy, for the caller to free. */
double *values_sorted(const double *values, size_t count);

/* A copy, of at least one value, in which only `place` and the next are as in a sorted one. */
double *values_sorted_around(const double *values, size_t count, size_t place);
