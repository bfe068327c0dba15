#include "tests/unit/support/simulated.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "core/base/units.h"

enum {
    RUNS_MAX = 16
};

double simulated_normal(struct random *random)
{
    double radius = sqrt(-2 * log(random_unit(random)));

    return radius * cos(2 * M_PI * random_unit(random));
}

double simulated_time(struct random *random)
{
    double time = exp(0.03 * simulated_normal(random));

    return random_unit(random) < 0.02 ? 2 * time : time;
}

double shape_flat(size_t i, size_t count)
{
    (void)i;
    (void)count;
    return 1;
}

double shape_warming(size_t i, size_t count)
{
    (void)count;
    return 1 + 0.5 * pow(0.9, (double)i);
}

double shape_cold(size_t i, size_t count)
{
    return i < count / 6 ? 1.2 : 1;
}

double shape_drifting(size_t i, size_t count)
{
    return 1 + 0.2 * (double)i / (double)count;
}

double shape_late(size_t i, size_t count)
{
    return 10 * i >= 7 * count ? 1.2 : 1;
}

double *simulated_series(struct random *random, size_t count, simulated_shape *shape)
{
    double *values = xcalloc(count, sizeof *values);

    for (size_t i = 0; i < count; i++)
        values[i] = simulated_time(random) * shape(i, count);
    return values;
}

double *simulated_wandering(struct random *random, size_t count)
{
    double *values = xcalloc(count, sizeof *values), level = simulated_normal(random);

    for (size_t i = 0; i < count; i++) {
        level = 0.5 * level + sqrt(0.75) * simulated_normal(random);
        values[i] = exp(0.03 * level);
    }
    return values;
}

double *simulated_slow_weeks(struct random *random, size_t count)
{
    double *values = xcalloc(count, sizeof *values), level = simulated_normal(random);

    for (size_t i = 0; i < count; i++) {
        level = 0.9 * level + sqrt(1 - 0.81) * simulated_normal(random);
        values[i] = exp(0.021 * (level + simulated_normal(random)));
    }
    return values;
}

struct metric *simulated_metric(const double *values, size_t count, size_t per_process,
                                double factor)
{
    struct metric *metric = metric_new(METRIC_WALL, UNIT_NS, false);

    for (size_t i = 0; i < count; i++)
        metric_add(metric, values[i] * factor, (uint32_t)(i / per_process), 0);
    return metric;
}

struct effect simulated_rounds(struct random *random, const struct experiment *experiment)
{
    SCOPED(metric) base = metric_new(METRIC_WALL, UNIT_NS, false);
    SCOPED(metric) candidate = metric_new(METRIC_WALL, UNIT_NS, false);
    double wander = 0;

    for (uint32_t round = 0; round < experiment->count; round++) {
        wander = 0.98 * wander + 0.02 * simulated_normal(random);
        metric_add(base, exp(wander) * simulated_time(random), round, 0);
        metric_add(candidate, exp(wander) * simulated_time(random) * experiment->factor, round, 0);
    }
    return effect_of_rounds(base, candidate, &experiment->question);
}

static struct metric *one_run(struct random *random, const struct experiment *experiment,
                              double factor)
{
    AUTO_FREE double *values = simulated_series(random, experiment->count, shape_flat);
    double offset = exp(experiment->run_spread * simulated_normal(random));

    return simulated_metric(values, experiment->count, 1, factor * offset);
}

struct effect simulated_runs(struct random *random, const struct experiment *experiment)
{
    size_t base_runs = experiment->base_runs, runs = base_runs + experiment->candidate_runs;
    struct metric *metrics[RUNS_MAX] = {0};
    const struct metric *const *readable = (const struct metric *const *)metrics;
    double medians[RUNS_MAX];

    for (size_t i = 0; i < runs; i++)
        metrics[i] = one_run(random, experiment, i < base_runs ? 1 : experiment->factor);
    for (size_t i = 0; i < experiment->precedents; i++) {
        SCOPED(metric) earlier = one_run(random, experiment, 1);
        AUTO(processes) struct processes processes = processes_of(earlier);

        medians[i] = values_median(processes.values, processes.value_count);
    }
    struct effect effect = effect_of_runs(
        &(struct side){readable, base_runs, false},
        &(struct side){readable + base_runs, runs - base_runs, false},
        &(struct precedents){medians, experiment->precedents}, &experiment->question);

    for (size_t i = 0; i < runs; i++)
        metric_free(metrics[i]);
    return effect;
}
