/* Descriptive statistics of finite values. Of no values, each is NaN. */
#pragma once

#include "auditor/stats/order.h"
#include "core/model/metric.h"

/* `fraction` is 0 to 1. Interpolates between neighbours, as NumPy does by default. */
double sorted_quantile(const double *sorted, size_t count, double fraction);

/*
 * The two order statistics that enclose that quantile with a probability of at least 1 - alpha,
 * whatever the distribution. With too few values it gives the extremes, and returns false.
 */
bool sorted_quantile_bounds(const double *sorted, size_t count, double fraction, double alpha,
                            double *out_low, double *out_high);

/* Whether a value is expected beyond that quantile: p99 needs 100; the median and minimum one. */
bool quantile_is_reached(double fraction, size_t count);

double values_quantile(const double *values, size_t count, double fraction);
double values_median(const double *values, size_t count);
double values_mean(const double *values, size_t count);
double values_variance(const double *values, size_t count);           /* NaN below two values */
double values_mad(const double *values, size_t count, double median); /* not rescaled */
bool values_positive(const double *values, size_t count);

/*
 * The median deviation, raised where that overlooks a large minority: the next tick of a coarse
 * clock, or a second mode. With normal noise the two agree.
 */
double values_scatter(const double *values, size_t count, double median);

/*
 * A copy on which differences are relative changes: the logarithms, or where a value is not
 * positive, the values divided by their mean size.
 */
double *values_relative(const double *values, size_t count);

/* How far `value` is above `reference`, as a fraction of it: 0 if equal, infinite from 0. */
double relative_change(double value, double reference);

struct summary values_summary(const double *values, size_t count);
