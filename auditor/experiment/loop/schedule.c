#include "auditor/experiment/loop/schedule.h"

#include <math.h>

#include "core/base/random.h"

/* What one variant has had so far. */
struct account {
    uint32_t warmups, measured;
    bool failed;
};

struct loop {
    const struct schedule *schedule;
    const struct executor *executor;
    struct random random;
    struct account *accounts; /* one a variant */
    uint32_t executions;
    size_t blocks, blocks_done;
    int64_t start_ns, block_start_ns;
    size_t block_places; /* in the present block's rounds, those of failed variants included */
    bool stopped;
};

static int64_t now_ns(const struct loop *loop)
{
    return loop->executor->now_ns(loop->executor->context);
}

static size_t *shuffled(struct random *random, size_t count)
{
    size_t *order = xreallocarray(NULL, count, sizeof *order);

    for (size_t i = 0; i < count; i++)
        order[i] = i;
    random_shuffle(random, order, count);
    return order;
}

static void report_progress(const struct loop *loop, const struct block *block)
{
    const int64_t now = now_ns(loop);
    const double rounds = (double)loop->block_places / block->count;
    const double expected = fmax(block->limits.warmups, 0) +
                            block_expected_rounds(block, (now - loop->block_start_ns) / rounds);
    const double fraction = (loop->blocks_done + fmin(rounds / expected, 1)) / loop->blocks;
    const struct progress progress = {
        .fraction = fraction,
        .remaining_ns = (int64_t)fmin((now - loop->start_ns) * (1 - fraction) / fraction, 1e18),
        .executions = loop->executions,
        .precision = block->precision,
    };

    loop->executor->pause(loop->executor->context, &progress);
}

/* Returns whether another round could follow. */
static bool play_round(struct loop *loop, const struct block *block, bool warmup)
{
    AUTO_FREE size_t *order = shuffled(&loop->random, block->count);
    const struct account before = loop->accounts[block->first];
    const struct round round = {.number = before.warmups + before.measured,
                                .iteration = warmup ? before.warmups : before.measured,
                                .block = block->number,
                                .warmup = warmup};
    bool any_left = false, in_turn = true;

    if (loop->schedule->order == ORDER_TOGETHER && !warmup && !loop->stopped)
        loop->stopped =
            loop->executor->share(loop->executor->context, &round, &in_turn) == STEP_STOP;
    for (size_t i = 0; i < block->count && !loop->stopped; i++) {
        const size_t variant = block->first + order[i];
        struct account *account = &loop->accounts[variant];

        ++*(warmup ? &account->warmups : &account->measured);
        loop->block_places++;
        if (account->failed)
            continue;

        const enum step step =
            in_turn ? loop->executor->execute(loop->executor->context, variant, &round) : STEP_DONE;
        loop->executions++;
        loop->stopped = step == STEP_STOP;
        account->failed = step == STEP_FAILED;
        any_left |= step == STEP_DONE;
        if (!loop->stopped)
            report_progress(loop, block);
    }
    return any_left && !loop->stopped;
}

static void play_block(struct loop *loop, size_t first, size_t count, uint32_t number,
                       const struct limits *limits)
{
    const struct executor *executor = loop->executor;
    AUTO(block)
    struct block block = {
        .limits = *limits, .first = first, .count = count, .number = number, .precision = INFINITY};

    if (loop->stopped || (count == 1 && loop->accounts[first].failed))
        return;

    const enum step step = executor->set_up(executor->context, first, count);
    loop->stopped = step == STEP_STOP;
    loop->block_start_ns = now_ns(loop);
    loop->block_places = 0;
    for (size_t i = 0; i < count; i++)
        loop->accounts[first + i].failed = step == STEP_FAILED;
    for (int64_t left = limits->warmups; left > 0 && play_round(loop, &block, true);)
        left--;

    /* With --order together the one warmup counts against the budget, as an automatic one does. */
    const int64_t start_ns =
        loop->schedule->order == ORDER_TOGETHER ? loop->block_start_ns : now_ns(loop);
    block.first_round = loop->accounts[first].warmups + loop->accounts[first].measured;
    while (play_round(loop, &block, false) &&
           !block_is_enough(&block, now_ns(loop) - start_ns, executor))
        continue;
    if (number == 0 && !loop->stopped)
        loop->stopped = executor->collect_untimed(executor->context, first, count,
                                                  loop->accounts[first].measured) == STEP_STOP;
    executor->clean_up(executor->context, first);
}

/* Block `index`'s part of `runs`: the parts differ by one at most, and add up exactly. */
static int64_t share(int64_t runs, int64_t index, int64_t blocks)
{
    const int64_t part = runs / blocks + (index < runs % blocks);

    return part ? part : 1;
}

static void play_apart(struct loop *loop, int64_t blocks)
{
    const struct schedule *schedule = loop->schedule;

    loop->blocks = schedule->variants * blocks;
    for (int64_t block = 0; block < blocks; block++) {
        AUTO_FREE size_t *order = shuffled(&loop->random, schedule->variants);
        struct limits limits = schedule->limits;

        limits.min_runs = share(limits.min_runs, block, blocks);
        limits.max_runs = share(limits.max_runs, block, blocks);
        limits.max_warmups = share(limits.max_warmups, block, blocks);
        limits.budget_ns /= (int64_t)loop->blocks;
        for (size_t i = 0; i < schedule->variants; i++, loop->blocks_done++)
            play_block(loop, schedule->order == ORDER_BLOCKS ? order[i] : i, 1, (uint32_t)block,
                       &limits);
    }
}

void schedule_follow(const struct schedule *schedule, const struct executor *executor)
{
    AUTO_FREE struct account *accounts = xcalloc(schedule->variants, sizeof *accounts);
    struct loop loop = {.schedule = schedule,
                        .executor = executor,
                        .random = {schedule->seed},
                        .accounts = accounts,
                        .blocks = 1,
                        .start_ns = executor->now_ns(executor->context)};
    const int64_t max_runs = schedule->limits.max_runs;

    if (schedule->order == ORDER_BLOCKS)
        play_apart(&loop, max_runs < BLOCKS_MAX ? max_runs : BLOCKS_MAX);
    else if (schedule->order == ORDER_SEQUENTIAL)
        play_apart(&loop, 1);
    else
        play_block(&loop, 0, schedule->variants, 0, &schedule->limits);
}
