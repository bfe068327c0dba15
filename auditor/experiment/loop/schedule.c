#include "auditor/experiment/loop/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/together.h"
#include "auditor/experiment/loop/long_round.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/reason.h"

enum {
    ORDINARY_EVERY = 5,  /* of the rounds under ORDER_TOGETHER */
    SECOND_ORDINARY = 3, /* early, as the guards need two, except under --drive */
};

/* Under --drive, ordinary rounds can take far longer than those together. */
#define ORDINARY_SHARE_MAX 0.2 /* of the time, for any beyond the first */

/* What one variant has had so far. */
struct account {
    uint32_t warmups, measured;
};

/* A place in a round: for one variant, or for two together. */
struct slot {
    size_t variants[2], count;
    struct strlist own_names; /* borrowed: what {filter} selects; none is all */
};

/* Under ORDER_TOGETHER, a benchmark of two variants. */
struct partners {
    struct slot slot; /* the base first */
    bool fit;         /* to share a CPU */
};

/* Rounds take the build as it is, then the layouts of a set, and so on. */
struct rotation {
    uint32_t turns, set;
};

struct loop {
    const struct schedule *schedule;
    const struct executor *executor;
    struct run *run;
    struct random random;
    struct account *accounts; /* one a variant */
    uint32_t executions;
    size_t blocks, blocks_done;
    int64_t start_ns, block_start_ns;
    size_t block_rounds;   /* finished in the present block, warmup included */
    size_t earlier_rounds; /* in the blocks before it */
    size_t reported_discards;
    bool stopped;

    uint32_t sets;            /* of layouts */
    struct rotation deciding; /* of the rounds that the verdict rests on */
    struct rotation guarding; /* of the ordinary ones between rounds together */

    const struct strlist *listed; /* under --drive, once the present block has listed them */
    struct strset long_running;   /* those of them that short runs would misjudge */
    bool ordinary;                /* the present round */
    int64_t guarding_ns;          /* spent on the ordinary rounds between rounds together */

    struct partners *partners;
    size_t partner_count;
    uint32_t next_review; /* an iteration */
    uint32_t rounds_together;
    bool base_first;
    bool told; /* why something takes turns */
};

static bool has_failed(const struct loop *loop, size_t variant)
{
    return loop->run->benchmarks[variant]->failed;
}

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

/* `part` of the present round is done. */
static void report_progress(struct loop *loop, const struct block *block, double part)
{
    const int64_t now = now_ns(loop);
    const double rounds = (double)loop->block_rounds + part;
    const double expected = fmax(block->limits.warmups, 0) +
                            block_expected_rounds(block, (now - loop->block_start_ns) / rounds);
    const double fraction = (loop->blocks_done + fmin(rounds / expected, 1)) / loop->blocks;
    const size_t discards = block->discarded + loop->long_running.list.count;
    const struct progress progress = {
        .fraction = fraction,
        .remaining_ns = (int64_t)fmin((now - loop->start_ns) * (1 - fraction) / fraction, 1e18),
        .executions = loop->executions,
        .rounds = loop->earlier_rounds + (size_t)rounds,
        .rounds_planned = loop->earlier_rounds +
                          (size_t)ceil(fmax(expected, rounds)) * (loop->blocks - loop->blocks_done),
        .precision = block->precision,
        .layouts = loop->sets * LAYOUT_SET,
        .revised = discards != loop->reported_discards,
    };

    loop->reported_discards = discards;
    loop->executor->pause(loop->executor->context, &progress);
}

static void tell_obstacle(struct loop *loop, const char *name, const struct obstacle *obstacle)
{
    AUTO_FREE char *reason = obstacle_reason(obstacle);
    AUTO_FREE char *text = xasprintf("`%s` takes turns for now, as %s", name, reason);

    loop->executor->notice(loop->executor->context, text);
    loop->told = true;
}

static void review_partners(struct loop *loop, uint32_t iteration)
{
    const struct run *run = loop->run;
    /* Two whole suites drift apart, and each benchmark would share the CPU with another. */
    const bool singled_out =
        loop->schedule->selects || run->benchmark_count <= 2 * run->variant_count;
    AUTO(matching) struct matching matching = {0};

    loop->executor->settle(loop->executor->context);
    match_variants(run, &run->criteria, &matching);
    free(TAKE(loop->partners));
    loop->partner_count = 0;
    loop->next_review = (uint32_t)ceil(iteration * REVIEW_SPACING);
    for (const struct sides *sides = matching.items; sides < matching.items + matching.count;
         sides++) {
        const struct benchmark *base = sides->base.items[0], *candidate = sides->candidate.items[0];

        if (side_is_harness(&sides->base) || sides_share_variant(sides) || base->failed ||
            candidate->failed)
            continue;

        struct sharing sharing = together_review(sides);
        if (sharing.obstacle.kind == OBSTACLE_FEW_TOGETHER)
            sharing.obstacle.kind = OBSTACLE_NONE;
        if (!sharing.obstacle.kind && base->own_name && !singled_out)
            sharing.obstacle.kind = OBSTACLE_NO_FILTER;
        *ARRAY_PUSH(loop->partners, loop->partner_count) =
            (struct partners){{{base->variant->position, candidate->variant->position},
                               2,
                               {(char **)&base->own_name, base->own_name != NULL}},
                              !sharing.obstacle.kind && !sharing.wants_ordinary};
        /* One noisy round is often put right by the next. */
        if (sharing.obstacle.kind && !loop->told && iteration > ORDINARY_EVERY)
            tell_obstacle(loop, candidate->own_name ? candidate->own_name : candidate->name,
                          &sharing.obstacle);
    }
}

static bool is_ordinary(const struct loop *loop, const struct round *round)
{
    if (loop->run->order != ORDER_TOGETHER || round->warmup || !round->iteration ||
        (round->iteration == SECOND_ORDINARY && !loop->listed))
        return true;
    return round->iteration % ORDINARY_EVERY == 0 && round->iteration != ORDINARY_EVERY &&
           (!loop->listed ||
            (double)loop->guarding_ns <=
                ORDINARY_SHARE_MAX * (double)(now_ns(loop) - loop->block_start_ns));
}

/* Only another set narrows what layouts add to an interval, so old ones are the second choice. */
static uint32_t next_layout(struct loop *loop, const struct round *round)
{
    const bool guards = loop->run->order == ORDER_TOGETHER && loop->ordinary;
    struct rotation *rotation = guards ? &loop->guarding : &loop->deciding;
    const uint32_t place = round->warmup ? 0 : rotation->turns++ % (LAYOUT_SET + 1);
    const uint32_t known = loop->sets;

    if (place == 1 && !guards)
        loop->sets = loop->executor->add_layouts(loop->executor->context);
    if (place == 1 && loop->sets)
        rotation->set = loop->sets > known ? known : (rotation->set + 1) % loop->sets;
    return place && loop->sets ? rotation->set * LAYOUT_SET + place : 0;
}

/* The slots of one round. `{0}` is empty. */
struct slots {
    struct slot *items;
    size_t count;
    struct strlist in_turn; /* the own names of the benchmarks that cannot share a CPU */
};

static void slots_clear(struct slots *slots)
{
    free(slots->items);
    strlist_clear(&slots->in_turn);
}

/* Returns whether anything is left to take turns. */
static bool add_partners(struct loop *loop, const struct block *block, uint32_t iteration,
                         struct slots *out)
{
    bool left = false;

    if (iteration >= loop->next_review)
        review_partners(loop, iteration);
    /* In every two rounds each starts first once, in a random order. */
    loop->base_first =
        loop->rounds_together++ % 2 ? !loop->base_first : random_below(&loop->random, 2);

    AUTO_FREE size_t *order = loop->listed ? shuffled(&loop->random, loop->partner_count) : NULL;
    for (size_t i = 0; i < loop->partner_count; i++) {
        const struct partners *partners = &loop->partners[order ? order[i] : i];
        const struct slot *slot = &partners->slot;
        const char *name = *slot->own_names.items;

        if ((name && block->wanted.list.count && !strset_find(&block->wanted, name, NULL)) ||
            has_failed(loop, slot->variants[0]) || has_failed(loop, slot->variants[1]))
            continue;
        if (partners->fit)
            *ARRAY_PUSH(out->items, out->count) =
                (struct slot){{slot->variants[!loop->base_first], slot->variants[loop->base_first]},
                              2,
                              slot->own_names};
        else if (name)
            strlist_add_once(&out->in_turn, name);
        left |= !partners->fit;
    }
    return left || !out->count;
}

static void add_turns(struct loop *loop, const struct block *block, struct strlist own_names,
                      struct slots *out)
{
    AUTO_FREE size_t *order = shuffled(&loop->random, block->count);

    for (size_t i = 0; i < block->count; i++)
        *ARRAY_PUSH(out->items, out->count) =
            (struct slot){{block->first + order[i]}, 1, own_names};
}

static struct slots plan_round(struct loop *loop, const struct block *block,
                               const struct round *round)
{
    struct slots slots = {0};

    loop->ordinary = is_ordinary(loop, round);
    if (!loop->ordinary && !add_partners(loop, block, round->iteration, &slots))
        return slots;

    const struct strlist asked = slots.count ? slots.in_turn : block->wanted.list;
    if (!loop->listed) {
        add_turns(loop, block, asked, &slots);
        return slots;
    }

    const struct strlist *names = asked.count ? &asked : loop->listed;
    AUTO_FREE size_t *order = shuffled(&loop->random, names->count);
    for (size_t i = 0; i < names->count; i++)
        add_turns(loop, block, (struct strlist){names->items + order[i], 1}, &slots);
    return slots;
}

/* A variant that is alone in its block has no ratio that could show whether short runs will do. */
static bool runs_long(const struct loop *loop, const struct block *block, const struct round *round,
                      const struct slot *slot)
{
    return loop->listed && (block->count == 1 || round->iteration == LONG_ROUND ||
                            strset_find(&loop->long_running, *slot->own_names.items, NULL));
}

static void review_long_round(struct loop *loop, const struct round *round)
{
    const struct strlist *names = &loop->long_running.list;

    loop->executor->settle(loop->executor->context);
    long_round_review(loop->run, round->number, &loop->long_running);
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *text = xasprintf(
            "`%s` changed otherwise in a long run than in short ones, so it runs long from now on",
            names->items[i]);

        loop->executor->notice(loop->executor->context, text);
    }
}

/* Returns whether another round could follow. */
static bool play_round(struct loop *loop, struct block *block, bool warmup)
{
    const struct executor *executor = loop->executor;
    const struct account before = loop->accounts[block->first];
    struct round round = {.number = before.warmups + before.measured,
                          .iteration = warmup ? before.warmups : before.measured,
                          .block = block->number,
                          .warmup = warmup};
    AUTO(slots) struct slots slots = plan_round(loop, block, &round);
    const int64_t start_ns = now_ns(loop);
    bool any_left = false;

    if (loop->schedule->relinks)
        round.layout = executor->place_layout(executor->context, next_layout(loop, &round));
    for (size_t i = 0; i < slots.count && !loop->stopped; i++) {
        const struct slot *slot = &slots.items[i];

        if (has_failed(loop, slot->variants[0]))
            continue;
        if (loop->schedule->selects)
            executor->select(executor->context, &slot->own_names,
                             runs_long(loop, block, &round, slot));
        loop->stopped =
            executor->execute(executor->context, slot->variants, slot->count, &round) == STEP_STOP;
        loop->executions += slot->count;
        if (!loop->stopped)
            report_progress(loop, block, (double)(i + 1) / (double)slots.count);
    }
    for (size_t i = block->first; i < block->first + block->count; i++) {
        ++*(warmup ? &loop->accounts[i].warmups : &loop->accounts[i].measured);
        any_left |= !has_failed(loop, i);
    }

    const int64_t spent_ns = warmup ? 0 : now_ns(loop) - start_ns;
    const bool was_long =
        loop->listed && block->count > 1 && !warmup && round.iteration == LONG_ROUND;
    if (loop->run->order == ORDER_TOGETHER && loop->ordinary)
        loop->guarding_ns += spent_ns;
    if (block->limits.per_benchmark && (round.iteration == 0 || was_long))
        block->limits.budget_ns += spent_ns;
    if (was_long)
        review_long_round(loop, &round);
    loop->block_rounds++;
    return any_left && !loop->stopped;
}

static void list_benchmarks(struct loop *loop, struct block *block)
{
    loop->listed = NULL;
    play_round(loop, block, true);
    loop->listed = loop->executor->list(loop->executor->context);
    loop->block_start_ns = now_ns(loop);
    loop->block_rounds = 0;

    const size_t count = loop->listed->count;
    if (!block->limits.per_benchmark || !count)
        return;
    block->limits.budget_ns *= (int64_t)count;

    AUTO_FREE char *text =
        xasprintf("%zu benchmark%s, for %s or more unless all are decided sooner", count,
                  text_plural(count), format_duration(block->limits.budget_ns).text);
    if (block->limits.looks)
        loop->executor->notice(loop->executor->context, text);
}

static void play_block(struct loop *loop, size_t first, size_t count, uint32_t number,
                       const struct limits *limits)
{
    const struct executor *executor = loop->executor;
    AUTO(block)
    struct block block = {.run = loop->run,
                          .executor = executor,
                          .limits = *limits,
                          .first = first,
                          .count = count,
                          .number = number,
                          .precision = INFINITY};

    if (loop->stopped || (count == 1 && has_failed(loop, first)))
        return;

    loop->stopped = executor->set_up(executor->context, first, count) == STEP_STOP;
    loop->block_start_ns = now_ns(loop);
    loop->earlier_rounds += loop->block_rounds;
    loop->block_rounds = 0;
    if (limits->drives)
        list_benchmarks(loop, &block);
    for (int64_t left = limits->warmups; left > 0 && play_round(loop, &block, true);)
        left--;

    /* With --order together the one warmup counts against the budget, as an automatic one does. */
    const int64_t start_ns =
        loop->run->order == ORDER_TOGETHER ? loop->block_start_ns : now_ns(loop);
    block.first_round = loop->accounts[first].warmups + loop->accounts[first].measured;
    while (play_round(loop, &block, false) && !block_is_enough(&block, now_ns(loop) - start_ns))
        continue;
    if (loop->schedule->relinks)
        executor->place_layout(executor->context, 0);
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
    const struct run *run = loop->run;

    loop->blocks = run->variant_count * blocks;
    for (int64_t block = 0; block < blocks; block++) {
        AUTO_FREE size_t *order = shuffled(&loop->random, run->variant_count);
        struct limits limits = loop->schedule->limits;

        limits.min_runs = share(limits.min_runs, block, blocks);
        limits.max_runs = share(limits.max_runs, block, blocks);
        limits.max_warmups = share(limits.max_warmups, block, blocks);
        limits.budget_ns /= (int64_t)loop->blocks;
        for (size_t i = 0; i < run->variant_count; i++, loop->blocks_done++)
            play_block(loop, run->order == ORDER_BLOCKS ? order[i] : i, 1, (uint32_t)block,
                       &limits);
    }
}

void schedule_follow(const struct schedule *schedule, const struct executor *executor)
{
    struct run *run = schedule->run;
    AUTO_FREE struct account *accounts = xcalloc(run->variant_count, sizeof *accounts);
    struct loop loop = {.schedule = schedule,
                        .executor = executor,
                        .run = run,
                        .random = {run->seed},
                        .accounts = accounts,
                        .blocks = 1,
                        .start_ns = executor->now_ns(executor->context)};
    const int64_t max_runs = schedule->limits.max_runs;

    if (run->order == ORDER_BLOCKS)
        play_apart(&loop, max_runs < BLOCKS_MAX ? max_runs : BLOCKS_MAX);
    else if (run->order == ORDER_SEQUENTIAL)
        play_apart(&loop, 1);
    else
        play_block(&loop, 0, run->variant_count, 0, &schedule->limits);
    free(loop.partners);
    strset_clear(&loop.long_running);
}
