#include "auditor/stats/axis.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"

double axis_place(enum axis axis, double value)
{
    return axis == AXIS_LOG ? log(value) : value;
}

double axis_value(enum axis axis, double place, double near)
{
    double value = axis == AXIS_LOG ? exp(place) : place;

    return fabs(value - near) <= 1e-12 * fabs(near) ? near : value;
}

static double ratio_at(enum axis axis, double difference, double base)
{
    if (axis == AXIS_LOG)
        return exp(difference);
    return difference == 0 ? 1 : 1 + difference / fabs(base);
}

struct interval axis_ratio(enum axis axis, const struct interval *difference, double base)
{
    return (struct interval){ratio_at(axis, difference->center, base),
                             ratio_at(axis, difference->low, base),
                             ratio_at(axis, difference->high, base)};
}

static struct estimate estimate_of_mean(enum axis axis, const double *values, size_t count)
{
    struct estimate mean = estimate_mean(values, count);

    if (axis == AXIS_LOG)
        mean.variance = mean.variance / mean.center / mean.center;
    mean.center = axis_place(axis, mean.center);
    return mean;
}

/* Tails are lopsided, so the longer arm of the order statistics' interval sets the error. */
static struct estimate estimate_of_quantile(enum axis axis, double fraction, const double *values,
                                            size_t count)
{
    AUTO_FREE double *sorted = values_sorted(values, count);
    double center = axis_place(axis, sorted_quantile(sorted, count, fraction)), low, high;

    sorted_quantile_bounds(sorted, count, fraction, ALPHA, &low, &high);
    double arm = fmax(center - axis_place(axis, low), axis_place(axis, high) - center);
    double error = arm / normal_critical(ALPHA);

    return (struct estimate){center, error * error, (double)count - 1};
}

struct estimate axis_estimate(enum axis axis, struct statistic statistic, const double *values,
                              size_t count)
{
    if (count == 1)
        return (struct estimate){axis_place(axis, *values), 0, INFINITY};
    return statistic.mean ? estimate_of_mean(axis, values, count)
                          : estimate_of_quantile(axis, statistic.quantile, values, count);
}
