#include "auditor/stats/summary.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/transform.h"

/* By order statistics; Student's for the fewer than six that those need. */
static struct interval interval_of_levels(const double *levels, size_t count)
{
    AUTO_FREE double *sorted = values_sorted(levels, count);
    struct interval found = {.center = sorted_quantile(sorted, count, 0.5)};

    if (sorted_quantile_bounds(sorted, count, 0.5, ALPHA, &found.low, &found.high))
        return found;
    enum transform transform = values_positive(levels, count) ? TRANSFORM_LOG : TRANSFORM_NONE;

    for (size_t i = 0; i < count; i++)
        sorted[i] = transform_apply(transform, sorted[i]);
    struct estimate mean = estimate_mean(sorted, count);
    struct interval student = interval_student(&mean, ALPHA);
    double least = found.low >= 0 ? 0 : -INFINITY;

    found.low = fmax(least, transform_undo(transform, student.low, found.center));
    found.high = transform_undo(transform, student.high, found.center);
    return found;
}

struct summary summary_of(const struct metric *metric)
{
    AUTO(processes) struct processes processes = processes_of(metric);
    struct summary summary = values_summary(processes.values, processes.value_count);

    if (processes.count < 2 || processes.count == processes.value_count ||
        isnan(summary.median_low))
        return summary;
    AUTO_FREE double *levels = processes_reduce(&processes, STATISTIC_MEDIAN);
    struct interval between = interval_of_levels(levels, processes.count);
    bool bounded = isfinite(between.low) && isfinite(between.high);

    summary.median_low = bounded ? fmin(summary.median_low, between.low) : NAN;
    summary.median_high = bounded ? fmax(summary.median_high, between.high) : NAN;
    return summary;
}

struct interval statistic_interval(struct statistic statistic, const double *values, size_t count)
{
    if ((statistic.mean || statistic_is_min(statistic)) && count > 2) {
        const struct estimate estimate =
            transform_estimate(TRANSFORM_NONE, statistic, values, count);

        return interval_student(&estimate, ALPHA);
    }

    AUTO_FREE double *sorted = values_sorted(values, count);
    struct interval found = {.center = sorted_quantile(sorted, count, statistic.quantile)};
    return !statistic.mean && sorted_quantile_bounds(sorted, count, statistic.quantile, ALPHA,
                                                     &found.low, &found.high)
               ? found
               : INTERVAL_UNKNOWN;
}
