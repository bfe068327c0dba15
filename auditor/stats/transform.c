#include "auditor/stats/transform.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"

double transform_apply(enum transform transform, double value)
{
    return transform == TRANSFORM_LOG ? log(value) : value;
}

double transform_undo(enum transform transform, double place, double near)
{
    double value = transform == TRANSFORM_LOG ? exp(place) : place;

    return fabs(value - near) <= 1e-12 * fabs(near) ? near : value;
}

static double ratio_at(enum transform transform, double difference, double base)
{
    if (transform == TRANSFORM_LOG)
        return exp(difference);
    return difference == 0 ? 1 : 1 + difference / fabs(base);
}

struct interval transform_ratio(enum transform transform, struct interval difference, double base)
{
    return (struct interval){ratio_at(transform, difference.center, base),
                             ratio_at(transform, difference.low, base),
                             ratio_at(transform, difference.high, base)};
}

static struct estimate estimate_of_mean(enum transform transform, const double *values,
                                        size_t count)
{
    struct estimate mean = estimate_mean(values, count);

    if (transform == TRANSFORM_LOG)
        mean.variance = mean.variance / mean.center / mean.center;
    mean.center = transform_apply(transform, mean.center);
    return mean;
}

/*
 * The error is set by the longer arm of the order statistics' interval, as tails are lopsided. The
 * minimum has no such interval. But of two sides that are alike, one has the six lowest values at
 * most 1 time in 32 (Rosenbaum's test), so the way from the lowest to the sixth bounds its error.
 */
static struct estimate estimate_of_quantile(enum transform transform, double fraction,
                                            const double *values, size_t count)
{
    AUTO_FREE double *sorted = values_sorted(values, count);
    double center = transform_apply(transform, sorted_quantile(sorted, count, fraction));
    double low = sorted[0], high = sorted[(size_t)fmin(ceil(log2(2 / ALPHA)), (double)count) - 1];

    if (fraction > 0)
        sorted_quantile_bounds(sorted, count, fraction, ALPHA, &low, &high);
    double arm =
        fmax(center - transform_apply(transform, low), transform_apply(transform, high) - center);
    double error = arm / normal_critical(ALPHA);

    return (struct estimate){center, error * error, (double)count - 1};
}

struct estimate transform_estimate(enum transform transform, struct statistic statistic,
                                   const double *values, size_t count)
{
    if (count == 1)
        return (struct estimate){transform_apply(transform, *values), 0, INFINITY};
    return statistic.mean ? estimate_of_mean(transform, values, count)
                          : estimate_of_quantile(transform, statistic.quantile, values, count);
}
