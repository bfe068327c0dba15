#include "auditor/experiment/loop/stopping.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/lockstep.h"

#define SLOW_COMMAND_NS (5 * NS_PER_S) /* gets one warmup run at most */
#define WARMUP_SHARE (1.0 / 3)         /* of the budget */

/* A tight interval from a few milliseconds says nothing of the drift over the next second. */
#define LEAST_SHARE 0.2 /* of the budget */

void block_clear(struct block *block)
{
    free(block->round_ends_ns);
}

static int64_t measured(const struct block *block)
{
    return (int64_t)(block->rounds - block->discarded);
}

/* The first round pays for cold caches, and is too lone a value for any test to single out. */
static size_t warmup_wanted(const struct block *block, const struct executor *executor,
                            bool *out_settled)
{
    const size_t a_quarter_more = block->discarded + (block->rounds - block->discarded + 3) / 4;
    AUTO_FREE double *values = xcalloc(block->count * block->rounds, sizeof *values);
    AUTO_FREE struct series *series = xcalloc(block->count, sizeof *series);
    struct lockstep all = {.items = series};

    for (size_t i = 0; i < block->count; i++) {
        struct series next = {.values = values + i * block->rounds};
        const size_t count =
            executor->series(executor->context, block->first + i, block->first_round,
                             values + i * block->rounds, &next.higher_is_better);

        if (count > all.rounds)
            all = (struct lockstep){.items = series, .rounds = count};
        if (count == all.rounds)
            series[all.count++] = next;
    }
    const size_t wanted = lockstep_warmup(&all, block->limits.threshold, out_settled);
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
static bool review_warmup(struct block *block, const struct executor *executor)
{
    bool settled = true;

    if (block->limits.warmups != WARMUPS_AUTOMATIC)
        return true;

    const size_t affordable = warmup_affordable(block);
    if (affordable <= block->discarded)
        return true;

    const size_t wanted = warmup_wanted(block, executor, &settled);
    const size_t end = wanted < affordable ? wanted : affordable;
    for (size_t i = block->first; i < block->first + block->count && end > block->discarded; i++)
        executor->discard(executor->context, i, block->first_round + (uint32_t)block->discarded,
                          block->first_round + (uint32_t)end);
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

/* Look k gets 1 / (k (k + 1)) of the early looks' share, so that any number add up to it. */
static bool look(struct block *block, const struct executor *executor)
{
    double share = 0;

    while (look_is_due(block)) {
        block->looks++;
        share += (1 - LOOK_LAST_SHARE) / (block->looks * (block->looks + 1));
    }
    return executor->look(executor->context, share);
}

/* Only a look stops on significance, as it pays for that with its share of the error rate. */
bool block_is_enough(struct block *block, int64_t elapsed_ns, const struct executor *executor)
{
    const struct limits *limits = &block->limits;

    *ARRAY_PUSH(block->round_ends_ns, block->rounds) = elapsed_ns;

    const bool review_due = limits->precision >= 0 && block->rounds >= block->next_review &&
                            measured(block) >= limits->min_runs &&
                            elapsed_ns >= LEAST_SHARE * limits->budget_ns;
    if (!review_due && !look_is_due(block) && !limit_reached(block, elapsed_ns))
        return false;

    const bool warm = review_warmup(block, executor);
    if (limit_reached(block, elapsed_ns) || (look_is_due(block) && look(block, executor)))
        return true;
    if (!review_due || measured(block) < limits->min_runs)
        return false;
    block->next_review = (size_t)ceil(block->rounds * REVIEW_SPACING);
    block->precision = executor->precision(executor->context, block->first, block->count,
                                           block->first_round + (uint32_t)block->discarded);
    return warm && block->precision <= limits->precision;
}

double block_expected_rounds(const struct block *block, double round_ns)
{
    const struct limits *limits = &block->limits;

    return fmin(fmax(limits->budget_ns / fmax(round_ns, 1), block->discarded + limits->min_runs),
                block->discarded + limits->max_runs);
}
