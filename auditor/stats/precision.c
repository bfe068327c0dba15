#include "auditor/stats/precision.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"

static double half_width(double center, double low, double high)
{
    double half = low == high ? 0 : (high - low) / 2 / fabs(center);

    return isnan(half) ? INFINITY : half;
}

double precision_of_median(const double *values, size_t count)
{
    AUTO_FREE double *sorted = values_sorted(values, count);
    double low, high;

    if (!sorted_quantile_bounds(sorted, count, 0.5, ALPHA, &low, &high))
        return INFINITY;
    return half_width(sorted_quantile(sorted, count, 0.5), low, high);
}

double precision_of_ratio(const double *base, const double *candidate, size_t rounds, size_t pairs)
{
    if (rounds < 3)
        return INFINITY;
    struct interval ratio = ratio_of_pairs(base, candidate, rounds, ALPHA / fmax(1, (double)pairs));

    return half_width(ratio.center, ratio.low, ratio.high);
}
