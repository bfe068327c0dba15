/* The few distributions that the intervals and tests need. Each `alpha` is two-sided. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The share of intervals that may miss: they are 95% intervals. */
#define ALPHA 0.05

/* P(|Z| > z), and the z for which that is `alpha`. */
double normal_p(double z);
double normal_critical(double alpha);

/* The same for Student's t. `freedom` is positive, need not be whole, and may be INFINITY. */
double student_p(double t, double freedom);
double student_critical(double alpha, double freedom);

/* P(X <= successes) in `trials` of probability `chance`. */
double binomial_cdf(size_t successes, size_t trials, double chance);

/*
 * The number of values of Wilcoxon's signed-rank statistic, from 0 up, that together have a
 * probability of at most alpha / 2. It is 0 if `count` is too small for that level.
 */
uint64_t signed_rank_critical(double alpha, size_t count);
