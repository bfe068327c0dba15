#include "auditor/experiment/loop/stopping.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/stats/lockstep.h"
#include "auditor/stats/summary.h"
#include "auditor/stats/verdict.h"

#define SLOW_COMMAND_NS (5 * NS_PER_S) /* gets one warmup run at most */
#define WARMUP_SHARE (1.0 / 3)         /* of the budget */

/* A tight interval from a few milliseconds says nothing of the drift over the next second. */
#define LEAST_SHARE 0.2 /* of the budget */

/* For each benchmark that keeps a gate open, but at most twice the first budget in all. */
#define EXTENSION_NS (20 * NS_PER_S)

enum {
    /* Fewer, as at the first look, miss a wait in one execution of three too often. */
    TOGETHER_ROUNDS_ENOUGH = 12
};

void block_clear(struct block *block)
{
    free(block->round_ends_ns);
    strset_clear(&block->cleared);
    strset_clear(&block->wanted);
}

static int64_t measured(const struct block *block)
{
    return (int64_t)(block->rounds - block->discarded);
}

/* What --by names if the rounds measure that, and not an untimed execution afterwards. */
static char *measured_by(const struct block *block, size_t variant)
{
    char *by = block->run->criteria.by;
    const struct metric *metric = measure_named(block->run->benchmarks[variant], by).metric;

    return metric && metric->count ? by : NULL;
}

/* Fills `out` with a value a round, discarded ones too, and counts them; 0 if it failed. */
static size_t round_values(const struct block *block, size_t variant, uint32_t first_round,
                           double *out, bool *out_higher_is_better)
{
    const struct benchmark *benchmark = block->run->benchmarks[variant];
    const struct metric *metric = measure_named(benchmark, measured_by(block, variant)).metric;
    size_t count = 0;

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

/* The first round pays for cold caches, but no test can tell that from one value. */
static size_t warmup_wanted(const struct block *block, bool *out_settled)
{
    const size_t a_quarter_more = block->discarded + (block->rounds - block->discarded + 3) / 4;
    AUTO(lockstep) struct lockstep all = {0};

    for (size_t i = block->first; i < block->first + block->count; i++) {
        struct series next = {.values = xcalloc(block->rounds, sizeof *next.values)};
        const size_t count =
            round_values(block, i, block->first_round, next.values, &next.higher_is_better);

        lockstep_add(&all, next, count);
    }
    const size_t wanted = lockstep_warmup(&all, block->run->criteria.threshold, out_settled);
    const size_t least = *out_settled ? 1 : a_quarter_more;

    return wanted > least ? wanted : least;
}

/* The runs that must be made anyway stretch the budget, and with it the share of warmup. */
static size_t warmup_affordable(const struct block *block)
{
    const double round_ns = (double)block->round_ends_ns[block->rounds - 1] / block->rounds;
    const double allowance_ns =
        WARMUP_SHARE * fmax(block->limits.budget_ns, block->limits.min_runs * round_ns);
    size_t rounds = 0;

    while (rounds < block->rounds && (int64_t)rounds < block->limits.max_warmups &&
           block->round_ends_ns[rounds] <= allowance_ns)
        rounds++;
    return rounds && round_ns / block->count > SLOW_COMMAND_NS ? 1 : rounds;
}

/* Returns whether warmup is over: the series has settled, or no more can be spent on it. */
static bool review_warmup(struct block *block)
{
    bool settled = true;

    if (block->limits.warmups != WARMUPS_AUTOMATIC)
        return true;

    const size_t affordable = warmup_affordable(block);
    if (affordable <= block->discarded)
        return true;

    const size_t wanted = warmup_wanted(block, &settled);
    const size_t end = wanted < affordable ? wanted : affordable;
    for (size_t i = block->first; i < block->first + block->count && end > block->discarded; i++)
        benchmark_flag_rounds(block->run->benchmarks[i],
                              block->first_round + (uint32_t)block->discarded,
                              block->first_round + (uint32_t)end, SAMPLE_WARMUP);
    block->discarded = end > block->discarded ? end : block->discarded;
    return settled || wanted >= affordable;
}

static bool limit_reached(const struct block *block, int64_t elapsed_ns)
{
    return measured(block) >= block->limits.max_runs ||
           (measured(block) >= block->limits.min_runs && elapsed_ns >= block->limits.budget_ns);
}

static bool look_is_due(const struct block *block)
{
    return block->limits.looks && measured(block) >= block->limits.min_runs &&
           measured(block) >= (int64_t)LOOK_FIRST_ROUNDS << block->looks;
}

static bool loss_is_certain(const struct comparison *comparison)
{
    const double least =
        comparison->higher_is_better ? comparison->ratio.high : comparison->ratio.low;

    return comparison_fails_gate(comparison) && ratio_matters(least, comparison->threshold);
}

/* Under --drive any one wait is seen, and widens the interval. */
static bool may_miss_waits(const struct block *block, const struct comparison *comparison)
{
    return !block->limits.drives && comparison->evidence == EVIDENCE_TOGETHER &&
           comparison->candidate_count < TOGETHER_ROUNDS_ENOUGH;
}

/* A harness's benchmarks learn of its failure only when the run ends. */
static bool has_failed(const struct run *run, const char *name)
{
    return run->benchmarks[run_find_benchmark(run, name)->variant->position]->failed;
}

static bool holds_answer(const struct block *block, const struct comparison *comparison)
{
    return block->run->criteria.gated ? comparison_holds_gate(comparison)
                                      : comparison->verdict == VERDICT_INCONCLUSIVE;
}

static bool is_settled(const struct block *block, const struct comparison *comparison)
{
    return block->run->criteria.gated && !block->extended
               ? comparison->loss_bound <= fmin(comparison->threshold, comparison->tolerance) &&
                     !may_miss_waits(block, comparison)
               : !holds_answer(block, comparison);
}

/* What an earlier look cleared is open again if later rounds would keep the gate from passing. */
static void reopen(struct block *block)
{
    AUTO(judgement) struct judgement at_end = {0};
    struct strset kept = {0};

    judge_variants(block->run, &block->run->criteria, &at_end);
    for (size_t i = 0; i < at_end.comparisons.count; i++) {
        const struct comparison *one = &at_end.comparisons.items[i];

        if (comparison_is_gated(one) && !holds_answer(block, one) &&
            strset_find(&block->cleared, one->candidate, NULL))
            strset_add(&kept, one->candidate);
    }
    strset_clear(&block->cleared);
    block->cleared = kept;
}

/* A whole command needs all of its benchmarks. */
static void want(struct block *block, const struct strlist *benchmarks)
{
    strset_clear(&block->wanted);
    for (size_t i = 0; i < benchmarks->count; i++) {
        const char *name = run_find_benchmark(block->run, benchmarks->items[i])->own_name;

        if (!name) {
            strset_clear(&block->wanted);
            return;
        }
        strset_add(&block->wanted, name);
    }
}

/* Whether the gate is decided, at that share of the error rate. */
static bool look(struct block *block, double error_share, bool (*ends)(const struct comparison *))
{
    struct criteria criteria = block->run->criteria;
    AUTO(judgement) struct judgement now = {0};
    AUTO(strlist) struct strlist open = {0}, urgent = {0};

    criteria.error_share = error_share;
    judge_variants(block->run, &criteria, &now);
    if (criteria.gated && comparisons_find(&now.comparisons, ends, &(size_t){0}))
        return true;
    if (block->cleared.list.count)
        reopen(block);
    for (size_t i = 0; i < now.comparisons.count; i++) {
        const struct comparison *one = &now.comparisons.items[i];
        struct strlist *awaited = holds_answer(block, one) ? &urgent : &open;

        /* More rounds do nothing for a failure, or for what an untimed execution will measure. */
        if (!comparison_is_gated(one) || !comparison_was_measured(one) ||
            has_failed(block->run, one->base) || has_failed(block->run, one->candidate))
            continue;
        if (one->remarks & REMARK_ACCEPTED || is_settled(block, one))
            strset_add(&block->cleared, one->candidate);
        if (strset_find(&block->cleared, one->candidate, NULL))
            continue;
        strlist_add(awaited, one->base);
        strlist_add(awaited, one->candidate);
    }
    want(block, urgent.count ? &urgent : &open);
    return !urgent.count && !open.count;
}

static bool look_early(struct block *block)
{
    double error_share = 0;

    while (look_is_due(block))
        error_share += look_share(++block->looks);
    return look(block, error_share, loss_is_certain);
}

/* The end of the budget is a last look too, so the two have half of the last share each. */
static bool extend(struct block *block)
{
    if (!block->limits.extends || block->extended)
        return false;
    block->extended = true;
    if (look(block, block->run->criteria.error_share, comparison_fails_gate))
        return false;

    const double spent_ns = (double)block->round_ends_ns[block->rounds - 1];
    const double open = fmax(1, (double)block->wanted.list.count);
    block->limits.budget_ns = (int64_t)(spent_ns + fmin(2 * spent_ns, open * EXTENSION_NS));
    return true;
}

static double precision_of(struct interval interval)
{
    const double half = interval.low == interval.high
                            ? 0
                            : (interval.high - interval.low) / 2 / fabs(interval.center);

    return isnan(half) ? INFINITY : half;
}

static double precision_alone(const struct block *block, size_t variant)
{
    const struct benchmark *benchmark = block->run->benchmarks[variant];
    AUTO_FREE double *values = xcalloc(benchmark->execution_count, sizeof *values);
    const size_t count = round_values(
        block, variant, block->first_round + (uint32_t)block->discarded, values, &(bool){false});

    return precision_of(statistic_interval(
        measure_named(benchmark, measured_by(block, variant)).statistic, values, count));
}

/* Half the width of the widest interval: of the ratios, as those are what the verdicts use. */
static double precision_now(const struct block *block)
{
    struct criteria criteria = block->run->criteria;
    AUTO(judgement) struct judgement now = {0};
    double widest = NAN;

    criteria.by = measured_by(block, block->first);
    if (block->count > 1)
        judge_variants(block->run, &criteria, &now);
    for (size_t i = 0; i < now.comparisons.count; i++) {
        const struct comparison *one = &now.comparisons.items[i];

        if (one->primary && !isnan(one->base_value))
            widest = fmax(widest, may_miss_waits(block, one) ? INFINITY : precision_of(one->ratio));
    }
    for (size_t i = block->first; i < block->first + block->count && isnan(widest); i++)
        if (!block->run->benchmarks[i]->failed)
            widest = precision_alone(block, i);
    return isnan(widest) ? INFINITY : widest;
}

/* Only a look stops on significance, as it pays for that with its share of the error rate. */
bool block_is_enough(struct block *block, int64_t elapsed_ns)
{
    const struct limits *limits = &block->limits;

    *ARRAY_PUSH(block->round_ends_ns, block->rounds) = elapsed_ns;

    const bool review_due = limits->precision >= 0 && block->rounds >= block->next_review &&
                            measured(block) >= limits->min_runs &&
                            elapsed_ns >= LEAST_SHARE * limits->budget_ns;
    if (!review_due && !look_is_due(block) && !limit_reached(block, elapsed_ns))
        return false;

    block->executor->settle(block->executor->context);

    const bool warm = review_warmup(block);
    if (limit_reached(block, elapsed_ns))
        return !extend(block);
    if (look_is_due(block) && look_early(block))
        return true;
    if (!review_due || measured(block) < limits->min_runs)
        return false;
    block->next_review = (size_t)ceil(block->rounds * REVIEW_SPACING);
    block->precision = precision_now(block);
    return warm && block->precision <= limits->precision;
}

double block_expected_rounds(const struct block *block, double round_ns)
{
    const struct limits *limits = &block->limits;

    return fmin(fmax(limits->budget_ns / fmax(round_ns, 1), block->discarded + limits->min_runs),
                block->discarded + limits->max_runs);
}
