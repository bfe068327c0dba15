#include "auditor/stats/run_estimate.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/effect.h"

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

    if (transform == TRANSFORM_LOG && processes.count == 1)
        run.range = log(values_quantile(processes.values, processes.value_count, 1) /
                        values_quantile(processes.values, processes.value_count, 0));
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
