#include "auditor/stats/summary.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"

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
    bool bounded = interval_is_bounded(between);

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

enum {
    SEGMENTS = 5,
    SHORT_RUN_MAX = 10 * SEGMENTS,
};

/* How much more the means of consecutive segments vary than independent values would make them. */
static double wander_variance(const double *values, size_t count)
{
    double means[SEGMENTS];

    for (size_t i = 0; i < SEGMENTS; i++) {
        size_t start = count * i / SEGMENTS, end = count * (i + 1) / SEGMENTS;

        means[i] = values_mean(values + start, end - start);
    }
    return values_variance(means, SEGMENTS) -
           values_variance(values, count) * SEGMENTS / (double)count;
}

/*
 * The processes of one run share its drift, so they count for few. A short run sees only the start
 * of that drift in their spread, so it is also trusted no further than its own level wandered.
 */
static struct estimate estimate_of_processes(const double *values, size_t count)
{
    double independent = fmin((double)count, RUN_PROCESSES_MAX);
    double variance = values_variance(values, count) / independent;

    if (count >= 2 * (size_t)SEGMENTS && count < SHORT_RUN_MAX)
        variance = fmax(variance, wander_variance(values, count));
    return (struct estimate){values_mean(values, count), variance, independent - 1};
}

struct run_estimate run_estimate_of(const struct metric *metric, struct statistic statistic,
                                    enum transform transform)
{
    AUTO(processes) struct processes processes = processes_of(metric);
    struct run_estimate run = {
        .processes = processes.count,
        .value = statistic_of(statistic, processes.values, processes.value_count),
    };
    bool by_process = statistic_is_median(statistic) || processes_iterate(&processes);
    AUTO_FREE double *levels = by_process ? processes_reduce(&processes, statistic) : NULL;
    bool pooled = !levels || processes.count == 1;

    if (!levels)
        levels = processes_reduce(&processes, STATISTIC_MEDIAN);
    for (size_t i = 0; i < processes.count; i++)
        levels[i] = transform_apply(transform, levels[i]);
    if (processes.count > 1) {
        run.estimate = estimate_of_processes(levels, processes.count);
        run.sampling_variance = estimate_mean(levels, processes.count).variance;
    }
    if (pooled) {
        /* Only all samples together have the statistic: its own error adds to that of the level. */
        struct estimate whole =
            transform_estimate(transform, statistic, processes.values, processes.value_count);

        run.sampling_variance = whole.variance;
        if (processes.count > 1) {
            run.estimate.center = 0;
            whole = estimate_difference(&run.estimate, &whole);
        }
        run.estimate = whole;
    }
    return run;
}
