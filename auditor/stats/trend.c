#include "auditor/stats/trend.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"

/* As for a first-order autoregression with the series' correlation between neighbours. */
double series_inertia(const double *values, size_t count)
{
    double mean = values_mean(values, count), products = 0, squares = 0;

    for (size_t i = 0; i < count; i++) {
        squares += (values[i] - mean) * (values[i] - mean);
        if (i)
            products += (values[i] - mean) * (values[i - 1] - mean);
    }
    return products > 0 ? (squares + products) / (squares - products) : 1;
}

static double trend_p(const double *values, size_t count)
{
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    double n = (double)count, middle = (n - 1) / 2, covariance = 0;

    if (ranks.variance == 0)
        return 1;
    for (size_t i = 0; i < count; i++)
        covariance += ((double)i - middle) * (ranks.items[i] - 1 - middle) / n;
    double slope = covariance / ((n * n - 1) / 12);
    double explained = fmin(1, slope * covariance / ranks.variance);

    for (size_t i = 0; i < count; i++)
        ranks.items[i] -= slope * (double)i;
    if (explained == 1) /* in perfect order, one way or the other */
        return 2 * exp(-lgamma(n + 1));
    double freedom = fmax(1, (n - 2) / series_inertia(ranks.items, count));

    return student_p(sqrt(freedom * explained / (1 - explained)), freedom);
}

struct series_trend trend_of(const double *values, size_t count)
{
    size_t quarter = count / 4;

    if (!quarter)
        return (struct series_trend){0, 1};
    double step = values_median(values + count - quarter, quarter) - values_median(values, quarter);
    double rise = step * (double)(count - 1) / (double)(count - quarter);

    return (struct series_trend){rise, fabs(rise) < DRIFT_MIN / 5 ? 1 : trend_p(values, count)};
}

bool trend_drifts(const struct series_trend *trend)
{
    return trend->p < SHAPE_ALPHA && fabs(trend->rise) >= log1p(DRIFT_MIN);
}
