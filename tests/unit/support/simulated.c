#include "tests/unit/support/simulated.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/drift.h"
#include "auditor/stats/verdict.h"
#include "core/base/units.h"
#include "core/model/run.h"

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

struct effect simulated_in_turns(const struct metric *base, const struct metric *candidate,
                                 const struct aim *aim)
{
    AUTO(processes) struct processes before = processes_of(base);
    AUTO(processes) struct processes after = processes_of(candidate);

    return effect_of_rounds(&before, &after, aim);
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
    return simulated_in_turns(base, candidate, &experiment->aim);
}

static struct metric *one_run(struct random *random, const struct experiment *experiment,
                              double factor)
{
    AUTO_FREE double *values = simulated_series(random, experiment->count, shape_flat);
    double offset = exp(experiment->run_spread * simulated_normal(random));

    return simulated_metric(values, experiment->count, 1, factor * offset);
}

static double median_of_a_run(struct random *random, const struct experiment *experiment)
{
    SCOPED(metric) metric = one_run(random, experiment, 1);
    AUTO(processes) struct processes processes = processes_of(metric);

    return values_median(processes.values, processes.value_count);
}

static struct estimate learnt_drift(struct random *random, const struct experiment *experiment)
{
    struct estimate drifts[RUNS_MAX];
    double medians[3];

    for (size_t i = 0; i < experiment->other_benchmarks; i++) {
        for (size_t j = 0; j < ARRAY_LEN(medians); j++)
            medians[j] = median_of_a_run(random, experiment);
        drifts[i] = drift_of_benchmark(medians, ARRAY_LEN(medians), TRANSFORM_LOG);
    }
    return drift_of_machine(drifts, experiment->other_benchmarks,
                            experiment->other_benchmarks * ARRAY_LEN(medians));
}

struct effect simulated_runs(struct random *random, const struct experiment *experiment)
{
    size_t base_runs = experiment->base_runs, runs = base_runs + experiment->candidate_runs;
    struct metric *metrics[RUNS_MAX] = {0};
    const struct metric *const *readable = (const struct metric *const *)metrics;
    double medians[RUNS_MAX];

    for (size_t i = 0; i < runs; i++)
        metrics[i] = one_run(random, experiment, i < base_runs ? 1 : experiment->factor);
    for (size_t i = 0; i < experiment->precedents; i++)
        medians[i] = median_of_a_run(random, experiment);
    struct effect effect =
        effect_of_runs(&(struct observations){readable, base_runs, .unrest = experiment->unrest},
                       &(struct observations){readable + base_runs, runs - base_runs,
                                              .unrest = experiment->unrest},
                       &(struct precedents){.values = medians,
                                            .count = experiment->precedents,
                                            .drift = learnt_drift(random, experiment)},
                       &experiment->aim);

    for (size_t i = 0; i < runs; i++)
        metric_free(metrics[i]);
    return effect;
}

const struct suite_design suite_designs[] = {
    {"1 process a side", 1, 1, 1, 0, false},
    {"1 process a side, 3 others like the base", 1, 1, 1, 3, false},
    {"1 process a side, 8 others like the base", 1, 1, 1, 8, false},
    {"3 runs against 1", 3, 1, 1, 0, false},
    {"5 processes a side", 1, 1, 5, 0, false},
    {"3 rounds", 1, 1, 3, 0, true},
    {"5 rounds", 1, 1, 5, 0, true},
    {0},
};

enum verdict simulated_suite_verdict(const struct suite_design *design, const double *values,
                                     size_t each, double factor)
{
    const struct aim aim = {STATISTIC_MEDIAN, ALPHA / SUITE_BENCHMARKS};
    const size_t runs = design->base_runs + design->candidate_runs, size = design->processes * each;
    struct metric *metrics[RUNS_MAX] = {0};
    const struct metric *const *readable = (const struct metric *const *)metrics;
    double medians[RUNS_MAX];

    for (size_t i = 0; i < runs; i++)
        metrics[i] =
            simulated_metric(values + i * size, size, each, i < design->base_runs ? 1 : factor);
    for (size_t i = 0; i < design->precedents; i++)
        medians[i] = values_median(values + (runs + i) * size, size);
    const struct observations base = {
        .metrics = readable, .count = design->base_runs, .iterated = true};
    const struct observations candidate = {
        .metrics = readable + base.count, .count = runs - base.count, .iterated = true};
    const struct precedents precedents = {.values = medians, .count = design->precedents};
    const struct effect effect = design->interleaved
                                     ? simulated_in_turns(metrics[0], metrics[1], &aim)
                                     : effect_of_runs(&base, &candidate, &precedents, &aim);

    for (size_t i = 0; i < runs; i++)
        metric_free(metrics[i]);
    return verdict_of(&effect.ratio, THRESHOLD_DEFAULT, false);
}

size_t simulated_suites_flagged(struct random *random, const struct suite_design *design,
                                double share, double factor, size_t suites)
{
    size_t flagged = 0;

    for (size_t suite = 0; suite < suites; suite++) {
        enum verdict verdict = VERDICT_SAME;

        for (size_t i = 0;
             i < SUITE_BENCHMARKS && verdict != VERDICT_BETTER && verdict != VERDICT_WORSE; i++) {
            double values[10];

            for (size_t j = 0; j < ARRAY_LEN(values); j++)
                values[j] =
                    exp(0.01 * simulated_normal(random)) * (random_unit(random) < share ? 1.3 : 1);
            verdict = simulated_suite_verdict(design, values, 1, i ? 1 : factor);
        }
        flagged += verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
    }
    return flagged;
}
