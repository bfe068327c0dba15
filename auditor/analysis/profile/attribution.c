#include "auditor/analysis/profile/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"
#include "auditor/stats/shares.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* Above this share, too few samples lie outside the kernel to scale the kernel's part by. */
#define KERNEL_SHARE_MAX 0.99

/* A function on both sides. Its costs are the sums over the rounds; one may be NULL. */
struct function {
    const struct cost *base, *candidate;
    struct estimate base_share, candidate_share;
    double change;
};

struct functions {
    struct function *items;
    size_t count;
};

double recordings_total(const struct recordings *recordings)
{
    double total = 0;

    for (size_t i = 0; i < recordings->count; i++)
        total += recordings->items[i].total;
    return total;
}

void recordings_clear(struct recordings *recordings)
{
    for (size_t i = 0; i < recordings->count; i++)
        costs_clear(&recordings->items[i]);
    free(recordings->items);
    *recordings = (struct recordings){0};
}

static struct costs sum_rounds(const struct recordings *recordings)
{
    struct costs sum = {0};

    for (size_t i = 0; i < recordings->count; i++)
        costs_extend(&sum, &recordings->items[i]);
    return sum;
}

/* The costliest file without symbols that the other side lacks; or NULL. */
static const struct cost *own_stripped_file(const struct costs *costs, const struct costs *other)
{
    const struct cost *best = NULL;

    for (size_t i = 0; i < costs->count; i++) {
        const struct cost *cost = &costs->items[i];

        if (cost->unnamed && !costs_find(other, cost->function) &&
            (!best || cost->amount > best->amount))
            best = cost;
    }
    return best;
}

/* By name. Two builds of a stripped program have only their files' names, which often differ. */
static struct functions match_functions(const struct costs *base, const struct costs *candidate)
{
    const struct cost *old_file = own_stripped_file(base, candidate);
    const struct cost *new_file = own_stripped_file(candidate, base);
    struct functions all = {0};

    for (size_t i = 0; i < base->count; i++) {
        const struct cost *cost = &base->items[i];

        *ARRAY_PUSH(all.items, all.count) = (struct function){
            .base = cost,
            .candidate = cost == old_file ? new_file : costs_find(candidate, cost->function)};
    }
    for (size_t i = 0; i < candidate->count; i++) {
        const struct cost *cost = &candidate->items[i];

        if (!costs_find(base, cost->function) && !(old_file && cost == new_file))
            *ARRAY_PUSH(all.items, all.count) = (struct function){.candidate = cost};
    }
    return all;
}

static struct estimate share_of(const struct recordings *recordings, const struct cost *function)
{
    AUTO_FREE double *amounts = xcalloc(recordings->count, sizeof *amounts);
    AUTO_FREE double *totals = xcalloc(recordings->count, sizeof *totals);

    for (size_t i = 0; i < recordings->count; i++) {
        const struct costs *round = &recordings->items[i];
        const struct cost *cost = function ? costs_find(round, function->function) : NULL;

        amounts[i] = cost ? cost->amount : 0;
        totals[i] = round->total;
    }
    return share_estimate(&(struct shares){amounts, totals, recordings->count});
}

static int largest_first(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    int order = (fabs(a->change) < fabs(b->change)) - (fabs(a->change) > fabs(b->change));

    return order ? order
                 : (a->base_share.center < b->base_share.center) -
                       (a->base_share.center > b->base_share.center);
}

static void add_function(struct profile *profile, const struct function *function,
                         const struct whole *whole, double alpha)
{
    const struct cost *cost = function->candidate ? function->candidate : function->base;
    const struct interval change =
        share_change(&function->base_share, &function->candidate_share, &whole->ratio, alpha);
    struct function_change *row = ARRAY_PUSH(profile->functions, profile->function_count);

    *row = (struct function_change){
        .function = xstrdup(cost->function),
        .file = xstrdup(cost->file),
        .unnamed = cost->unnamed,
        .base_share = function->base_share.center,
        .candidate_share = function->candidate_share.center,
        .change = {function->change, whole->weight * change.low, whole->weight * change.high}};
    row->verdict = verdict_of(
        &(struct interval){1 + row->change.center, 1 + row->change.low, 1 + row->change.high},
        whole->threshold, false);
}

void attribute_change(const struct recordings *base, const struct recordings *candidate,
                      const struct whole *whole, struct profile *profile)
{
    AUTO(costs) struct costs before = sum_rounds(base);
    AUTO(costs) struct costs after = sum_rounds(candidate);
    const struct functions all = match_functions(&before, &after);
    size_t suspects = 0;

    for (size_t i = 0; i < all.count; i++) {
        struct function *function = &all.items[i];

        function->base_share = share_of(base, function->base);
        function->candidate_share = share_of(candidate, function->candidate);
        const double was = whole->weight * function->base_share.center;
        const double is = whole->weight * function->candidate_share.center * whole->ratio.center;

        function->change = is - was;
        /* A function that is smaller than the threshold on both sides can raise no false alarm. */
        suspects += fmax(was, is) > whole->threshold;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, largest_first);
    for (size_t i = 0; i < all.count && i < PROFILE_FUNCTIONS_MAX; i++)
        add_function(profile, &all.items[i], whole, ALPHA / fmax(1, (double)suspects));
    profile->unexplained = profile->change - whole->weight * (whole->ratio.center - 1);
    free(all.items);
}

/* The timed rounds' verdict on the profile's pair. */
struct measured {
    struct interval ratio; /* NaN without a verdict */
    double threshold;
    bool together; /* it is of CPU time in rounds together */
};

static struct measured measure(const struct run *run, const struct profile *profile,
                               const char *metric)
{
    const struct criteria criteria =
        criteria_given(run->criteria, &(struct gate_options){.by = metric});
    AUTO(judgement) struct judgement judgement = {0};

    judge_variants(run, &criteria, &judgement);
    for (size_t i = 0; i < judgement.comparisons.count; i++) {
        const struct comparison *one = &judgement.comparisons.items[i];

        if (one->primary && text_equal(one->candidate, profile->candidate))
            return (struct measured){one->ratio, one->threshold,
                                     one->evidence == EVIDENCE_TOGETHER};
    }
    return (struct measured){INTERVAL_UNKNOWN, criteria.threshold, false};
}

static bool has_samples(const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = name ? benchmark_find_metric(benchmark, name) : NULL;

    return metric && sample_counts_of(metric).measured;
}

/* 0 if it has no samples. */
static double mean_of(const struct benchmark *benchmark, const char *name)
{
    size_t count = 0;
    AUTO_FREE double *values = has_samples(benchmark, name)
                                   ? metric_measured(benchmark_find_metric(benchmark, name), &count)
                                   : NULL;

    return count ? values_mean(values, count) : 0;
}

/* As benchvet or Google Benchmark names it; NULL if there is none. */
static const char *cpu_metric(const struct benchmark *benchmark)
{
    return mean_of(benchmark, METRIC_CPU) > 0        ? METRIC_CPU
           : mean_of(benchmark, METRIC_CPU_TIME) > 0 ? METRIC_CPU_TIME
                                                     : NULL;
}

/* A number that a command prints covers an unknown part of it, so its wall time stands in. */
static const char *metric_to_explain(const struct run *run, const struct profile *profile)
{
    const struct benchmark *benchmark = run_find_benchmark(run, profile->base);
    const struct metric *primary = benchmark_primary(benchmark);

    if ((text_equal(run->criteria.by, cpu_metric(benchmark)) ||
         text_equal(run->criteria.by, METRIC_INSTRUCTIONS)) &&
        has_samples(benchmark, run->criteria.by))
        return run->criteria.by;
    if (measure(run, profile, NULL).together && cpu_metric(benchmark))
        return cpu_metric(benchmark);
    if (!benchmark->own_name)
        return METRIC_WALL;
    return primary && unit_quantity(primary->unit) == QUANTITY_TIME ? primary->name : NULL;
}

/* Waiting for a CPU grows with the CPU time, so it counts as the functions' too. */
static double busy_part(const struct run *run, const struct benchmark *benchmark,
                        const char *metric)
{
    const struct benchmark *process = run_find_benchmark(run, benchmark->variant->name);
    const double cpu_ns = process ? mean_of(process, METRIC_CPU) : 0;
    const double stretch = cpu_ns > 0 ? 1 + mean_of(process, METRIC_RUNQUEUE_WAIT) / cpu_ns : 1;

    return fmin(1,
                stretch * mean_of(benchmark, cpu_metric(benchmark)) / mean_of(benchmark, metric));
}

static struct interval ratio_of_totals(const struct recordings *base,
                                       const struct recordings *candidate, size_t rounds)
{
    AUTO_FREE double *before = xcalloc(rounds, sizeof *before);
    AUTO_FREE double *after = xcalloc(rounds, sizeof *after);

    for (size_t i = 0; i < rounds; i++) {
        before[i] = base->items[i].total;
        after[i] = candidate->items[i].total;
    }
    return ratio_of_pairs(before, after, rounds, ALPHA);
}

/* The kernel's share of the CPU time in the `part`th of `parts` stretches of the timed rounds. */
static double kernel_share(const struct benchmark *benchmark, size_t part, size_t parts)
{
    size_t count = 0, user_count = 0;
    AUTO_FREE double *system =
        metric_measured(benchmark_find_metric(benchmark, METRIC_SYSTEM), &count);
    AUTO_FREE double *user =
        metric_measured(benchmark_find_metric(benchmark, METRIC_USER), &user_count);
    const size_t first = part * count / parts;
    double inside = 0, outside = 0;

    for (size_t i = first; i < user_count && (i == first || i < (part + 1) * count / parts); i++) {
        inside += system[i];
        outside += user[i];
    }
    return inside > 0 ? fmin(inside / (inside + outside), KERNEL_SHARE_MAX) : 0;
}

static bool lacks_kernel(const struct recordings *recordings)
{
    for (size_t i = 0; i < recordings->count; i++)
        if (recordings->items[i].with_kernel)
            return false;
    return true;
}

/* A copy. Where perf may not sample the kernel, the timed rounds' system time takes its place. */
static struct recordings completed(const struct recordings *recordings,
                                   const struct benchmark *benchmark, enum profile_tool tool)
{
    const bool adds = tool == PROFILE_PERF && lacks_kernel(recordings) &&
                      has_samples(benchmark, METRIC_SYSTEM) && has_samples(benchmark, METRIC_USER);
    struct recordings copy = {0};

    for (size_t i = 0; i < recordings->count; i++) {
        struct costs *costs = ARRAY_PUSH(copy.items, copy.count);
        const double share = adds ? kernel_share(benchmark, i, recordings->count) : 0;

        costs_add(costs, FUNCTION_KERNEL, "kernel",
                  recordings->items[i].total * share / (1 - share));
        costs_extend(costs, &recordings->items[i]);
    }
    return copy;
}

void profile_compute(const struct run *run, const struct recordings *base,
                     const struct recordings *candidate, struct profile *profile)
{
    const struct benchmark *old = run_find_benchmark(run, profile->base);
    const struct benchmark *new = run_find_benchmark(run, profile->candidate);
    const char *metric = metric_to_explain(run, profile);

    if (!metric) {
        profile_note(profile, "the harness reports no time to scale the functions' shares by");
        return;
    }
    const struct measured measured = measure(run, profile, metric);
    struct whole whole = {measured.ratio, 1, measured.threshold};

    profile->rounds = base->count < candidate->count ? base->count : candidate->count;
    /* A harness picks how much work it does, so only its own figures tell the ratio. */
    if (profile->tool == PROFILE_VALGRIND && !old->own_name) {
        whole.ratio = ratio_of_totals(base, candidate, profile->rounds);
    } else if (cpu_metric(old) && cpu_metric(new)) {
        whole.ratio = measure(run, profile, cpu_metric(old)).ratio;
        whole.weight = busy_part(run, old, metric);
    }
    if (!(measured.ratio.center > 0 && whole.ratio.center > 0)) {
        profile_note(profile, "the timed rounds gave no ratio to scale the functions' shares by");
        return;
    }
    if (!(recordings_total(base) > 0 && recordings_total(candidate) > 0)) {
        profile_note(profile, "perf took no sample of so short a command; `--by instructions` "
                              "profiles by counting");
        return;
    }
    AUTO(recordings) struct recordings before = completed(base, old, profile->tool);
    AUTO(recordings) struct recordings after = completed(candidate, new, profile->tool);

    if (profile->tool == PROFILE_PERF && old->own_name && lacks_kernel(base))
        profile_note(profile, "perf may not sample the kernel here, so time there is put down to "
                              "the other functions");
    text_set(&profile->metric, metric);
    profile->change = measured.ratio.center - 1;
    attribute_change(&before, &after, &whole, profile);
}
