#include "auditor/stats/precision.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/transform.h"

double precision_of(double center, double low, double high)
{
    double half = low == high ? 0 : (high - low) / 2 / fabs(center);

    return isnan(half) ? INFINITY : half;
}

double precision_of_statistic(struct statistic statistic, const double *values, size_t count)
{
    AUTO_FREE double *sorted = values_sorted(values, count);
    struct interval bounds;

    if ((statistic.mean || statistic_is_min(statistic)) && count > 2) {
        const struct estimate estimate =
            transform_estimate(TRANSFORM_NONE, statistic, values, count);

        bounds = interval_student(&estimate, ALPHA);
    } else if (!statistic.mean && sorted_quantile_bounds(sorted, count, statistic.quantile, ALPHA,
                                                         &bounds.low, &bounds.high)) {
        bounds.center = sorted_quantile(sorted, count, statistic.quantile);
    } else {
        return INFINITY;
    }
    return precision_of(bounds.center, bounds.low, bounds.high);
}
