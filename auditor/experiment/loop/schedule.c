#include "auditor/experiment/loop/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/experiment/loop/stretch.h"
#include "core/base/random.h"

struct tally {
    uint32_t warmups, measured;
    bool failed;
};

struct loop {
    const struct schedule *schedule;
    const struct executor *executor;
    struct random random;
    struct tally *tallies; /* one a variant */
    uint32_t sequence;
    size_t stretches, stretches_done;
    int64_t start_ns;
    bool stopped;
};

/* Some neighbouring variants, inside one setup. */
struct sitting {
    size_t first, count;
    uint32_t block;
    struct stretch stretch;
    int64_t start_ns;
    size_t turns; /* those that failed variants missed included */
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

static void report_progress(const struct loop *loop, const struct sitting *sitting)
{
    const int64_t now = now_ns(loop);
    const double rounds = (double)sitting->turns / sitting->count;
    const double expected =
        fmax(sitting->stretch.limits.warmups, 0) +
        stretch_expected_rounds(&sitting->stretch, (now - sitting->start_ns) / rounds);
    const double fraction = (loop->stretches_done + fmin(rounds / expected, 1)) / loop->stretches;
    const struct progress progress = {
        .fraction = fraction,
        .remaining_ns = (int64_t)fmin((now - loop->start_ns) * (1 - fraction) / fraction, 1e18),
        .executions = loop->sequence,
        .precision = sitting->stretch.precision,
    };

    loop->executor->pause(loop->executor->context, &progress);
}

static void take_turn(struct loop *loop, struct sitting *sitting, size_t member,
                      enum purpose purpose)
{
    struct tally *tally = &loop->tallies[sitting->first + member];
    struct lane *lane = &sitting->stretch.lanes[member];
    uint32_t *made = purpose == PURPOSE_WARMUP ? &tally->warmups : &tally->measured;
    const struct turn turn = {.variant = sitting->first + member,
                              .purpose = purpose,
                              .process = tally->warmups + tally->measured,
                              .iteration = *made,
                              .sequence = loop->sequence,
                              .block = sitting->block};
    double value = NAN;

    sitting->turns++;
    if (loop->stopped || tally->failed)
        return;
    const enum step step = loop->executor->execute(loop->executor->context, &turn, &value);
    loop->stopped = step == STEP_STOP;
    tally->failed = step == STEP_FAILED;
    if (loop->stopped || purpose == PURPOSE_COUNT_ALLOCATIONS)
        return;
    (*made)++;
    loop->sequence++;
    if (step == STEP_DONE && purpose == PURPOSE_MEASURE)
        *ARRAY_PUSH(lane->values, lane->count) = value;
    report_progress(loop, sitting);
}

/* Returns whether another round could follow. */
static bool play_round(struct loop *loop, struct sitting *sitting, enum purpose purpose)
{
    AUTO_FREE size_t *order = shuffled(&loop->random, sitting->count);
    bool any_left = false;

    for (size_t i = 0; i < sitting->count; i++) {
        take_turn(loop, sitting, order[i], purpose);
        any_left |= !loop->tallies[sitting->first + order[i]].failed;
    }
    return any_left && !loop->stopped;
}

/* Draws from a copy of the generator, so these are the orders that the rounds will have. */
static void foretell(const struct loop *loop, const struct sitting *sitting, size_t rounds)
{
    struct random random = loop->random;
    struct turn turns[BURST_TURNS_MAX];
    size_t count = 0;

    for (uint32_t round = 0; round < rounds; round++) {
        AUTO_FREE size_t *order = shuffled(&random, sitting->count);

        for (size_t i = 0; i < sitting->count; i++) {
            const size_t variant = sitting->first + order[i];

            if (!loop->tallies[variant].failed)
                turns[count++] =
                    (struct turn){.variant = variant,
                                  .purpose = PURPOSE_MEASURE,
                                  .iteration = loop->tallies[variant].measured + round};
        }
    }
    loop->executor->foresee(loop->executor->context, turns, count);
}

/* Returns whether another could follow. */
static bool play_burst(struct loop *loop, struct sitting *sitting, int64_t start_ns)
{
    size_t rounds = stretch_burst(&sitting->stretch);

    if (rounds > 1)
        foretell(loop, sitting, rounds);
    for (; rounds && play_round(loop, sitting, PURPOSE_MEASURE); rounds--)
        stretch_end_round(&sitting->stretch, now_ns(loop) - start_ns);
    return rounds == 0;
}

static void measure(struct loop *loop, struct sitting *sitting)
{
    struct stretch *stretch = &sitting->stretch;
    const struct tally *tallies = loop->tallies + sitting->first;
    const int64_t start_ns = now_ns(loop);

    for (bool enough = false; !enough && play_burst(loop, sitting, start_ns);) {
        const size_t before = stretch->discarded;

        enough = stretch_is_enough(stretch);
        for (size_t i = 0; i < sitting->count && stretch->discarded > before; i++) {
            const uint32_t first = tallies[i].warmups + tallies[i].measured - stretch->rounds;

            if (!tallies[i].failed)
                loop->executor->discard(loop->executor->context, sitting->first + i, first + before,
                                        first + stretch->discarded);
        }
    }
}

static void sit(struct loop *loop, size_t first, size_t count, uint32_t block,
                const struct limits *limits)
{
    const struct executor *executor = loop->executor;

    if (loop->stopped || (count == 1 && loop->tallies[first].failed))
        return;
    const enum step step = executor->set_up(executor->context, first, count);
    struct sitting sitting = {first, count, block, stretch_make(limits, count), now_ns(loop), 0};

    loop->stopped = step == STEP_STOP;
    for (size_t i = 0; i < count; i++)
        loop->tallies[first + i].failed = step == STEP_FAILED;
    for (int64_t left = limits->warmups; left > 0 && play_round(loop, &sitting, PURPOSE_WARMUP);)
        left--;
    measure(loop, &sitting);
    if (loop->schedule->count_allocations && block == 0)
        play_round(loop, &sitting, PURPOSE_COUNT_ALLOCATIONS);
    executor->clean_up(executor->context, first);
    stretch_clear(&sitting.stretch);
}

/* Block `index`'s part of `runs`: the parts differ by one at most, and add up exactly. */
static int64_t share(int64_t runs, int64_t index, int64_t blocks)
{
    const int64_t part = runs / blocks + (index < runs % blocks);

    return part ? part : 1;
}

static void sit_apart(struct loop *loop, int64_t blocks)
{
    const struct schedule *schedule = loop->schedule;

    loop->stretches = schedule->variants * blocks;
    for (int64_t block = 0; block < blocks; block++) {
        AUTO_FREE size_t *order = shuffled(&loop->random, schedule->variants);
        struct limits limits = schedule->limits;

        limits.min_runs = share(limits.min_runs, block, blocks);
        limits.max_runs = share(limits.max_runs, block, blocks);
        limits.budget_ns /= (int64_t)loop->stretches;
        for (size_t i = 0; i < schedule->variants; i++, loop->stretches_done++)
            sit(loop, schedule->order == ORDER_BLOCKS ? order[i] : i, 1, (uint32_t)block, &limits);
    }
}

void schedule_follow(const struct schedule *schedule, const struct executor *executor)
{
    AUTO_FREE struct tally *tallies = xcalloc(schedule->variants, sizeof *tallies);
    struct loop loop = {.schedule = schedule,
                        .executor = executor,
                        .random = {schedule->seed},
                        .tallies = tallies,
                        .stretches = 1,
                        .start_ns = executor->now_ns(executor->context)};
    const int64_t max_runs = schedule->limits.max_runs;

    if (schedule->order == ORDER_BLOCKS)
        sit_apart(&loop, max_runs < BLOCKS_MAX ? max_runs : BLOCKS_MAX);
    else if (schedule->order == ORDER_SEQUENTIAL)
        sit_apart(&loop, 1);
    else
        sit(&loop, 0, schedule->variants, 0, &schedule->limits);
}
