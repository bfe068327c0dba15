#include "auditor/stats/describe.h"

#include <math.h>

#include "auditor/stats/distributions.h"

double sorted_quantile(const double *sorted, size_t count, double fraction)
{
    if (!count)
        return NAN;
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    double share = place - (double)below;

    if (below + 1 >= count || sorted[below] == sorted[below + 1])
        return sorted[below];
    return sorted[below] * (1 - share) + sorted[below + 1] * share;
}

/* How many counts of successes, from 0 up, together have a probability of at most `tail`. */
static size_t binomial_tail_length(size_t trials, double chance, double tail)
{
    size_t low = 0, high = trials;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (binomial_cdf(middle, trials, chance) <= tail)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sorted_quantile_bounds(const double *sorted, size_t count, double fraction, double alpha,
                            double *out_low, double *out_high)
{
    size_t below = binomial_tail_length(count, fraction, alpha / 2);
    size_t above = binomial_tail_length(count, 1 - fraction, alpha / 2);

    *out_low = count ? sorted[below ? below - 1 : 0] : NAN;
    *out_high = count ? sorted[count - (above ? above : 1)] : NAN;
    return below && above;
}

bool quantile_is_reached(double fraction, size_t count)
{
    if (fraction == 0.5 || fraction == 0)
        return count > 0;
    return (double)count * fmin(fraction, 1 - fraction) > 1 - 1e-9;
}

double values_quantile(const double *values, size_t count, double fraction)
{
    if (count < 2)
        return count ? *values : NAN;
    size_t place = (size_t)(fraction * (double)(count - 1));
    AUTO_FREE double *enough = values_sorted_around(values, count, place);

    return sorted_quantile(enough, count, fraction);
}

double values_median(const double *values, size_t count)
{
    return values_quantile(values, count, 0.5);
}

double values_mean(const double *values, size_t count)
{
    long double sum = 0;

    if (!count)
        return NAN;
    /* Around the first value, so that the mean of a constant is exactly that constant. */
    for (size_t i = 0; i < count; i++)
        sum += (long double)values[i] - values[0];
    return (double)(values[0] + sum / count);
}

double values_variance(const double *values, size_t count)
{
    double mean = values_mean(values, count), squares = 0;

    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count < 2 ? NAN : squares / (double)(count - 1);
}

static double *distances_from(const double *values, size_t count, double center)
{
    double *distances = xreallocarray(NULL, count, sizeof *distances);

    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(values[i] - center);
    return distances;
}

double values_mad(const double *values, size_t count, double median)
{
    AUTO_FREE double *distances = distances_from(values, count, median);

    return values_median(distances, count);
}

/* With normal noise, 85% of the values lie within this many median deviations. */
#define MOST_SHARE 0.85
#define MOST_DEVIATIONS 2.134

double values_scatter(const double *values, size_t count, double median)
{
    AUTO_FREE double *distances = distances_from(values, count, median);

    return fmax(values_median(distances, count),
                values_quantile(distances, count, MOST_SHARE) / MOST_DEVIATIONS);
}

bool values_positive(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] <= 0)
            return false;
    return true;
}

double *values_relative(const double *values, size_t count)
{
    double *relative = xcalloc(count, sizeof *relative);
    bool positive = values_positive(values, count);
    double size = 0;

    for (size_t i = 0; i < count; i++)
        size += fabs(values[i]) / (double)count;
    for (size_t i = 0; i < count; i++)
        relative[i] = positive ? log(values[i]) : size > 0 ? values[i] / size : 0;
    return relative;
}

double relative_change(double value, double reference)
{
    return value == reference ? 0 : (value - reference) / fabs(reference);
}

static double reached_quantile(const double *sorted, size_t count, double fraction)
{
    return quantile_is_reached(fraction, count) ? sorted_quantile(sorted, count, fraction) : NAN;
}

struct summary values_summary(const double *values, size_t count)
{
    struct summary summary = summary_empty();

    if (!count)
        return summary;
    AUTO_FREE double *sorted = values_sorted(values, count);

    summary.n = count;
    summary.median = sorted_quantile(sorted, count, 0.5);
    if (!sorted_quantile_bounds(sorted, count, 0.5, ALPHA, &summary.median_low,
                                &summary.median_high))
        summary.median_low = summary.median_high = NAN;
    summary.mean = values_mean(values, count);
    summary.stddev = sqrt(values_variance(values, count));
    summary.mad = count > 1 ? values_mad(sorted, count, summary.median) : NAN;
    summary.min = sorted[0];
    summary.max = sorted[count - 1];
    summary.p95 = reached_quantile(sorted, count, 0.95);
    summary.p99 = reached_quantile(sorted, count, 0.99);
    return summary;
}
