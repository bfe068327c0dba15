#include "auditor/analysis/profile/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/profile/causes.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* Above this share, too few samples lie outside the kernel to scale the kernel's part by. */
#define KERNEL_SHARE_MAX 0.99

/* The allocator accounts for a change if it holds more than this part of it. */
#define ALLOCATOR_PART 0.25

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

static void add_stack(struct stacks *stacks, const struct cost *leaf, double amount)
{
    if (!(amount > 0))
        return;
    *ARRAY_PUSH(stacks->items, stacks->count) = (struct stack){leaf, amount, stacks->rounds - 1};
    stacks->totals[stacks->rounds - 1] += amount;
    stacks->sums[stacks->base_rounds > 0] += amount;
}

void stacks_add(struct stacks *stacks, const struct recordings *recordings,
                const double *kernel_shares)
{
    static const struct cost kernel = {.function = FUNCTION_KERNEL, .frame = FRAME_KERNEL};

    for (size_t i = 0; i < recordings->count; i++) {
        const struct costs *round = &recordings->items[i];

        *ARRAY_PUSH(stacks->totals, stacks->rounds) = 0;
        for (size_t j = 0; j < round->count; j++)
            add_stack(stacks, round->items[j], round->items[j]->amount);
        if (kernel_shares)
            add_stack(stacks, &kernel, round->total * kernel_shares[i] / (1 - kernel_shares[i]));
    }
    stacks->base_rounds = stacks->base_rounds ? stacks->base_rounds : stacks->rounds;
}

void stacks_clear(struct stacks *stacks)
{
    free(stacks->items);
    free(stacks->totals);
}

/* The frame, or the one that it was inlined into. */
static const struct cost *outlined(const struct cost *frame)
{
    return frame->frame.inlined ? outlined(frame->caller) : frame;
}

/* Each function's own cost: without its callees, but with what was inlined into it. */
static struct parts sum_functions(const struct stacks *stacks)
{
    struct parts functions = {.stacks = stacks};

    for (size_t i = 0; i < stacks->count; i++) {
        const struct cost *frame = outlined(stacks->items[i].leaf);

        parts_add(&functions, NULL, frame->function, &stacks->items[i], frame);
    }
    return functions;
}

/* Two builds of a stripped program have only their files' names, which often differ. */
static void match_stripped(struct stacks *stacks)
{
    AUTO(parts) struct parts functions = sum_functions(stacks);
    const struct part *alone[2] = {0};

    for (size_t i = 0; i < functions.count; i++) {
        const struct part *part = functions.items[i];
        const bool side = part->sums[1] > 0;

        if (part->cost->unnamed && !(part->sums[!side] > 0) &&
            (!alone[side] || part->sums[side] > alone[side]->sums[side]))
            alone[side] = part;
    }
    stacks->old_name = alone[0] && alone[1] ? alone[0]->key : NULL;
    stacks->new_name = alone[1] ? alone[1]->key : NULL;
}

static int largest_first(const void *left, const void *right)
{
    const struct part *a = *(struct part *const *)left, *b = *(struct part *const *)right;
    const int order = (a->score < b->score) - (a->score > b->score);

    return order ? order : (a->sums[0] < b->sums[0]) - (a->sums[0] > b->sums[0]);
}

static void add_functions(const struct stacks *stacks, struct profile *profile)
{
    AUTO(parts) struct parts functions = sum_functions(stacks);
    const double alpha = parts_alpha(&functions);

    for (size_t i = 0; i < functions.count; i++)
        functions.items[i]->score = fabs(part_change(&functions, functions.items[i]));
    parts_sort(&functions, largest_first);
    for (size_t i = 0; i < functions.count && i < PROFILE_FUNCTIONS_MAX; i++)
        *ARRAY_PUSH(profile->functions.items, profile->functions.count) =
            part_row(&functions, functions.items[i], alpha);
}

static bool allocates(const struct cost *frame)
{
    while (frame &&
           !TEXT_ANY(text_equal, frame->function, "malloc", "calloc", "realloc", "free", "cfree",
                     "posix_memalign", "aligned_alloc", "memalign") &&
           !TEXT_ANY(text_starts, frame->function, "operator new", "operator delete", "_int_malloc",
                     "_int_free", "__libc_malloc", "__libc_calloc", "__libc_realloc",
                     "__libc_free"))
        frame = frame->caller;
    return frame != NULL;
}

static void add_allocator(const struct stacks *stacks, struct profile *profile)
{
    AUTO(parts) struct parts sum = {.stacks = stacks};

    for (const struct stack *at = stacks->items; at < stacks->items + stacks->count; at++)
        if (allocates(at->leaf))
            parts_add(&sum, NULL, "", at, at->leaf);
    if (sum.count && verdict_is_change(part_figures(&sum, sum.items[0], ALPHA).verdict) &&
        part_change(&sum, sum.items[0]) / (profile->change - profile->unexplained) > ALLOCATOR_PART)
        profile->allocator = part_change(&sum, sum.items[0]);
}

/* Whether, on each side, most of the time outside the kernel has a known caller. */
static bool have_callers(const struct stacks *stacks)
{
    double votes[2] = {0};

    for (const struct stack *at = stacks->items; at < stacks->items + stacks->count; at++)
        if (!text_equal(at->leaf->function, FUNCTION_KERNEL))
            votes[at->round >= stacks->base_rounds] +=
                outlined(at->leaf)->caller ? at->amount : -at->amount;
    return votes[0] > 0 && votes[1] > 0;
}

void attribute_change(struct stacks *stacks, struct profile *profile)
{
    profile->unexplained =
        profile->change - stacks->whole->weight * (stacks->whole->ratio.center - 1);
    match_stripped(stacks);
    add_functions(stacks, profile);
    add_allocator(stacks, profile);
    if (have_callers(stacks))
        causes_find(stacks, profile);
    else
        profile_note(profile, "there are no callers: they need a perf that was built with libdw or "
                              "libunwind and a program with unwind tables, or `--by instructions`");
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

/* Where perf may not sample the kernel, the timed rounds' system time takes its place. */
static void add_side(struct stacks *stacks, const struct recordings *recordings,
                     const struct benchmark *benchmark, enum profile_tool tool)
{
    const bool adds = tool == PROFILE_PERF && lacks_kernel(recordings) &&
                      has_samples(benchmark, METRIC_SYSTEM) && has_samples(benchmark, METRIC_USER);
    AUTO_FREE double *shares = xcalloc(recordings->count, sizeof *shares);

    for (size_t i = 0; adds && i < recordings->count; i++)
        shares[i] = kernel_share(benchmark, i, recordings->count);
    stacks_add(stacks, recordings, shares);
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
    AUTO(stacks) struct stacks stacks = {.whole = &whole};

    add_side(&stacks, base, old, profile->tool);
    add_side(&stacks, candidate, new, profile->tool);
    if (profile->tool == PROFILE_PERF && old->own_name && lacks_kernel(base))
        profile_note(profile, "perf may not sample the kernel here, so time there is put down to "
                              "the other functions");
    text_set(&profile->metric, metric);
    profile->change = measured.ratio.center - 1;
    attribute_change(&stacks, profile);
}
