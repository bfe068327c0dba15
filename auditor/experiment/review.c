#include "auditor/experiment/review.h"

#include <math.h>

#include "auditor/analysis/comparison/gate.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/experiment/execute.h"
#include "auditor/stats/precision.h"
#include "probes/harness/harness.h"

/* What --by names if the rounds measure that, and not an untimed execution afterwards. */
static const char *measured_by(const struct experiment *experiment,
                               const struct benchmark *benchmark)
{
    const struct metric *metric = measure_named(benchmark, experiment->run->by).metric;

    return metric && metric->count ? experiment->run->by : NULL;
}

size_t review_series(void *context, size_t variant, uint32_t first_round, double *out,
                     bool *out_higher_is_better)
{
    struct experiment *experiment = context;
    const struct benchmark *benchmark = experiment->plan.commands[variant].benchmark;
    size_t count = 0;

    execute_settle(experiment);

    const struct metric *metric =
        measure_named(benchmark, measured_by(experiment, benchmark)).metric;
    for (size_t at = 0, end = 0; at < metric->count && !benchmark->failed; at = end) {
        const uint32_t process = metric->samples[at].process;
        double sum = 0;

        for (; end < metric->count && metric->samples[end].process == process; end++)
            sum += metric->samples[end].value;
        if (benchmark_round(benchmark, process) >= first_round)
            out[count++] = sum / (double)(end - at);
    }
    *out_higher_is_better = metric->higher_is_better;
    return count;
}

static double precision_alone(struct experiment *experiment, size_t variant, uint32_t first_round)
{
    const struct benchmark *benchmark = experiment->plan.commands[variant].benchmark;
    AUTO_FREE double *values = xcalloc(benchmark->execution_count, sizeof *values);
    const size_t count = review_series(experiment, variant, first_round, values, &(bool){false});
    const struct measure measure = measure_named(benchmark, measured_by(experiment, benchmark));

    return precision_of_statistic(measure.statistic, values, count);
}

/* Of the ratios, as those are what the verdicts use. */
double review_precision(void *context, size_t first, size_t count, uint32_t first_round)
{
    struct experiment *experiment = context;
    const struct command *commands = experiment->plan.commands;
    double widest = NAN;

    execute_settle(experiment);
    if (count > 1) {
        const char *by = measured_by(experiment, commands[first].benchmark);
        const struct gate_options given = {
            .by = by ? by : benchmark_primary(commands[first].benchmark)->name};
        SCOPED(run_comparison) comparison =
            compare_variants(&(struct runs){&experiment->run, 1}, &given);

        for (size_t i = 0; i < comparison->comparisons.count; i++) {
            const struct comparison *one = &comparison->comparisons.items[i];

            if (!isnan(one->base_value))
                widest = fmax(widest, precision_of(one->ratio, one->ci_low, one->ci_high));
        }
    }
    for (size_t i = first; i < first + count && isnan(widest); i++)
        if (!commands[i].benchmark->failed)
            widest = precision_alone(experiment, i, first_round);
    return isnan(widest) ? INFINITY : widest;
}

static bool loss_is_certain(const struct comparison *comparison)
{
    return comparison->higher_is_better ? comparison->ci_high < 1 - comparison->threshold
                                        : comparison->ci_low > 1 + comparison->threshold;
}

void review_ask(struct experiment *experiment, const struct strlist *own_names)
{
    AUTO_FREE char *filter = harness_filter(experiment->run->format, own_names);

    if (!filter)
        return;
    strlist_clear(&experiment->asked);
    strlist_extend(&experiment->asked, own_names);
    for (size_t i = 0; i < experiment->plan.count; i++)
        command_filter(&experiment->plan.commands[i], &experiment->plan, filter);
}

/* A whole command needs all of its benchmarks. */
static void want(struct experiment *experiment, const struct strlist *benchmarks)
{
    strlist_clear(&experiment->wanted);
    for (size_t i = 0; i < benchmarks->count; i++) {
        const char *name = run_find_benchmark(experiment->run, benchmarks->items[i])->own_name;

        if (!name) {
            strlist_clear(&experiment->wanted);
            break;
        }
        strlist_add(&experiment->wanted, name);
    }
    strlist_sort_unique(&experiment->wanted);
    review_ask(experiment, &experiment->wanted);
}

/* A harness's benchmarks learn of its failure only when the run ends. */
static bool has_failed(const struct experiment *experiment, const char *name)
{
    const struct variant *variant = run_find_benchmark(experiment->run, name)->variant;

    return experiment->plan.commands[variant->position].benchmark->failed;
}

/* More rounds do nothing for a failure, or for what an untimed execution will measure. */
static bool rounds_could_settle(const struct experiment *experiment, const struct comparison *one)
{
    return comparison_is_gated(one) && one->confidence > 0 && !has_failed(experiment, one->base) &&
           !has_failed(experiment, one->candidate);
}

/* What an earlier look cleared is open again if later rounds would keep the gate from passing. */
static void reopen(struct experiment *experiment)
{
    SCOPED(run_comparison) at_end = compare_variants(&(struct runs){&experiment->run, 1}, NULL);
    struct strlist kept = {0};

    for (size_t i = 0; i < at_end->comparisons.count; i++) {
        const struct comparison *one = &at_end->comparisons.items[i];

        if (comparison_is_gated(one) && !comparison_holds_gate(one) &&
            strlist_contains(&experiment->cleared, one->candidate))
            strlist_add(&kept, one->candidate);
    }
    strlist_clear(&experiment->cleared);
    experiment->cleared = kept;
}

bool review_gate(void *context, double error_share)
{
    struct experiment *experiment = context;
    struct run *run = experiment->run;
    AUTO(strlist) struct strlist open = {0};
    AUTO(strlist) struct strlist urgent = {0};

    execute_settle(experiment);
    run->error_share = error_share;
    SCOPED(run_comparison) comparison = compare_variants(&(struct runs){&run, 1}, NULL);
    run->error_share = LOOK_LAST_SHARE;

    if (comparisons_select(&comparison->comparisons, loss_is_certain).count)
        return true;
    if (experiment->cleared.count)
        reopen(experiment);
    for (size_t i = 0; i < comparison->comparisons.count; i++) {
        const struct comparison *one = &comparison->comparisons.items[i];

        if (!rounds_could_settle(experiment, one) ||
            strlist_contains(&experiment->cleared, one->candidate))
            continue;
        if (one->loss_bound <= fmin(one->threshold, one->tolerance)) {
            strlist_add(&experiment->cleared, one->candidate);
            continue;
        }

        struct strlist *awaited = comparison_holds_gate(one) ? &urgent : &open;
        strlist_add(awaited, one->base);
        strlist_add(awaited, one->candidate);
    }
    if (!urgent.count && !open.count)
        return true;
    want(experiment, urgent.count ? &urgent : &open);
    return false;
}
