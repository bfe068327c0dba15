#include "auditor/analysis/comparison/together.h"

#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/comparison/evidence.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/processes.h"
#include "core/base/clock.h"
#include "core/base/text.h"

/* Time taken over CPU time, at its least, within which a variant keeps about one CPU busy. */
#define BUSY_LOW 0.9
#define BUSY_HIGH 1.15
#define DRIVEN_BUSY_HIGH 1.05 /* there the wait for a CPU is known, and left out */
/* Half the threshold, or this: the most by which the variants' waits may differ. */
#define ROOM_MIN 0.003

/* Sharing caches costs usual programs up to 15%, and a pointer chase several times its time. */
#define RISE_MAX 1.5
#define RISE_GAP_MAX 0.15

#define GUARD_ALPHA 0.01

/* The scheduler alternates them every few milliseconds, which a shorter command hardly sees. */
#define SUITED_NS (10 * NS_PER_MS)

enum {
    ORDINARY_ROUNDS_MIN = 2,
    TOGETHER_ROUNDS_MIN = 3,
    BUSIER_ROUNDS_MIN = 4, /* of one side, below all of the other's: under 1 in 16 by chance */
};

/* What the ordinary rounds and those together say of one side. NaN where they say nothing. */
struct usage {
    const struct metric *time, *cpu, *together;
    double *busy; /* in each ordinary round: time taken, less any wait for a CPU, over CPU time */
    size_t rounds;
    double least_busy;
    enum conduct conduct;
    double rounding; /* how far printing may have moved such a quotient */
};

static void usage_clear(struct usage *usage)
{
    free(usage->busy);
}

bool together_goes_with(const char *by)
{
    return !by ||
           (metric_has(by, TRAIT_ELAPSED | TRAIT_CPU_TIME) && !text_equal(by, METRIC_CPU_TOGETHER));
}

static double median_of(const struct metric *metric)
{
    size_t count = 0;
    AUTO_FREE double *values = metric ? metric_measured(metric, &count) : NULL;

    return count ? values_median(values, count) : NAN;
}

/* A process of its own shows a wait exactly. Without a CPU time, its time stands in. */
static struct usage usage_of_driven(const struct benchmark *benchmark, struct usage usage)
{
    usage.cpu = usage.cpu ? usage.cpu : usage.time;
    usage.busy = xcalloc(benchmark->execution_count, sizeof *usage.busy);
    for (size_t i = 0; i < benchmark->execution_count; i++)
        if (!benchmark->executions[i].together)
            usage.busy[usage.rounds++] = 1 + benchmark->executions[i].waited_ppm / 1e6;
    usage.least_busy = values_quantile(usage.busy, usage.rounds, 0);
    return usage;
}

/*
 * Google Benchmark divides the times of "/threads:N" by N, so its figures do not show them. Threads
 * show whenever there are CPUs for them, and a harness's own only now and then.
 */
static enum conduct conduct_of(const struct benchmark *benchmark)
{
    const char *named = benchmark->own_name ? strstr(benchmark->own_name, "/threads:") : NULL;
    enum conduct conduct = CONDUCT_UNKNOWN;
    ptrdiff_t lead = 0; /* of the ordinary executions with threads over those without */
    bool shown_together = false;

    if (named && strtol(named + strlen("/threads:"), NULL, 10) > 1)
        return CONDUCT_THREADS;
    for (size_t i = 0; i < benchmark->execution_count; i++) {
        const struct execution *one = &benchmark->executions[i];

        shown_together |= one->together && one->conduct == CONDUCT_THREADS;
        conduct = one->conduct > conduct ? one->conduct : conduct;
        lead += one->together ? 0 : one->conduct == CONDUCT_THREADS ? 1 : -1;
    }
    return conduct == CONDUCT_THREADS && lead < 0 && !shown_together ? CONDUCT_SERIAL : conduct;
}

static struct usage usage_of(const struct benchmark *benchmark)
{
    const struct metric *queued = benchmark_find_metric(benchmark, METRIC_RUNQUEUE_WAIT);
    struct usage usage = {
        .time = benchmark_find_metric(benchmark, benchmark->own_name ? METRIC_TIME : METRIC_WALL),
        .cpu = benchmark_find_metric(benchmark, benchmark->own_name ? METRIC_CPU_TIME : METRIC_CPU),
        .together = benchmark_find_metric(benchmark, METRIC_CPU_TOGETHER),
        .least_busy = NAN,
        .conduct = conduct_of(benchmark)};

    if (usage.time && usage.conduct == CONDUCT_SERIAL)
        return usage_of_driven(benchmark, usage);
    if (!usage.time || !usage.cpu || usage.time->count != usage.cpu->count)
        return usage;
    usage.busy = xcalloc(usage.time->count, sizeof *usage.busy);
    for (size_t i = 0; i < usage.time->count; i++) {
        const bool knows_wait = queued && queued->count == usage.time->count;
        const double taken =
            usage.time->samples[i].value - (knows_wait ? queued->samples[i].value : 0);

        if (sample_is_measured(&usage.time->samples[i]))
            usage.busy[usage.rounds++] = taken / fmax(usage.cpu->samples[i].value, 1e-9);
    }
    usage.least_busy = values_quantile(usage.busy, usage.rounds, 0);
    usage.rounding = usage.cpu->resolution / median_of(usage.cpu);
    return usage;
}

static enum obstacle_kind idleness_in(const struct usage *usage)
{
    static const enum obstacle_kind by_conduct[] = {[CONDUCT_THREADS] = OBSTACLE_THREADS,
                                                    [CONDUCT_NO_CLOCK] = OBSTACLE_NO_CPU_TIME,
                                                    [CONDUCT_CLASH] = OBSTACLE_CLASH};
    const double most = usage->conduct == CONDUCT_SERIAL ? DRIVEN_BUSY_HIGH : BUSY_HIGH;

    return by_conduct[usage->conduct]     ? by_conduct[usage->conduct]
           : !usage->time || !usage->cpu  ? OBSTACLE_NO_CPU_TIME
           : !usage->busy                 ? OBSTACLE_RARE_CPU_TIME
           : usage->least_busy > most     ? OBSTACLE_WAITS
           : usage->least_busy < BUSY_LOW ? OBSTACLE_PARALLEL
                                          : OBSTACLE_NONE;
}

static struct obstacle idleness_of(const struct usage *usage, bool of_base)
{
    return (struct obstacle){idleness_in(usage), of_base, 1 - 1 / usage->least_busy};
}

static double room_for(const struct sides *sides)
{
    return fmax(sides->criteria.threshold / 2, ROOM_MIN);
}

/* A wait in every execution shows in the least of the quotients, which noise does not reach. */
static struct sharing review_busy(const struct sides *sides, const struct usage *base,
                                  const struct usage *candidate)
{
    const double gap = log(candidate->least_busy / base->least_busy);
    const double room = room_for(sides) + base->rounding + candidate->rounding;
    const struct usage *busier = gap > 0 ? base : candidate, *idler = gap > 0 ? candidate : base;
    struct sharing sharing = {.obstacle = idleness_of(candidate, false)};
    size_t below = 0;

    if (sharing.obstacle.kind == OBSTACLE_NONE)
        sharing.obstacle = idleness_of(base, true);
    if (sharing.obstacle.kind != OBSTACLE_NONE || !(fabs(gap) > room))
        return sharing;
    for (size_t i = 0; i < busier->rounds; i++)
        below += log(idler->least_busy / busier->busy[i]) > room;
    if (below >= BUSIER_ROUNDS_MIN)
        sharing.obstacle = (struct obstacle){OBSTACLE_WAITS_MORE, gap < 0, 0};
    else
        sharing.waits = gap;
    sharing.wants_ordinary = busier->rounds < BUSIER_ROUNDS_MIN;
    return sharing;
}

/* The mean over its executions. In an ordinary round, a harness's other benchmarks wait too. */
static struct estimate waits_of(const struct benchmark *benchmark, const struct usage *usage)
{
    const struct metric *const metrics[] = {usage->together,
                                            benchmark->own_name ? NULL : usage->cpu};
    AUTO_FREE double *shares = NULL;
    size_t count = 0;

    for (size_t m = 0; m < ARRAY_LEN(metrics); m++) {
        for (size_t i = 0; metrics[m] && i < metrics[m]->count; i++) {
            const struct sample *sample = &metrics[m]->samples[i];

            if (sample_is_measured(sample) && sample->process < benchmark->execution_count &&
                (!i || sample[-1].process != sample->process))
                *ARRAY_PUSH(shares, count) =
                    benchmark->executions[sample->process].waited_ppm / 1e6;
        }
    }
    return estimate_mean(shares, count);
}

/* A wait that comes and goes moves no median, so the mean counts. */
static void review_waits(const struct sides *sides, const struct usage *base,
                         const struct usage *candidate, struct sharing *sharing)
{
    const struct estimate before = waits_of(sides->base.items[0], base);
    const struct estimate after = waits_of(sides->candidate.items[0], candidate);
    const struct estimate more = estimate_difference(&before, &after);

    if (!(fabs(more.center) > room_for(sides)))
        return;

    const struct interval bounds = interval_student(&more, GUARD_ALPHA);
    if (bounds.low > 0 || bounds.high < 0)
        sharing->obstacle = (struct obstacle){OBSTACLE_WAITS_MORE, more.center < 0, 0};

    /* One wait among few executions says little of how often they come. */
    const struct interval usual = interval_student(&more, ALPHA);
    const double most = more.center > 0 ? usual.high : usual.low;
    if (fabs(most) > fabs(sharing->waits))
        sharing->waits = most;
}

static struct estimate log_mean(const struct metric *metric)
{
    AUTO(processes) struct processes processes = processes_of(metric);
    AUTO_FREE double *values = processes_reduce(&processes, STATISTIC_MEDIAN);

    for (size_t i = 0; i < processes.count; i++)
        values[i] = log(fmax(values[i], 1e-9));
    return estimate_mean(values, processes.count);
}

/* Of its CPU time from sharing, in logarithms. The few ordinary rounds borrow a spread. */
static struct estimate rise_of(const struct usage *usage)
{
    const struct estimate alone = log_mean(usage->cpu), shared = log_mean(usage->together);
    const double m = alone.freedom + 1, n = shared.freedom + 1, freedom = m + n - 2;
    const double squares_alone = m > 1 ? alone.variance * m * (m - 1) : 0;
    const double pooled = (squares_alone + shared.variance * n * (n - 1)) / freedom;

    return (struct estimate){shared.center - alone.center, pooled * (1 / m + 1 / n), freedom};
}

static struct obstacle review_rises(const struct usage *base, const struct usage *candidate)
{
    const struct estimate rises[] = {rise_of(candidate), rise_of(base)};
    const struct estimate gap = estimate_difference(&rises[0], &rises[1]);
    const struct interval bounds = interval_student(&gap, GUARD_ALPHA);

    for (size_t i = 0; i < ARRAY_LEN(rises); i++)
        if (interval_student(&rises[i], GUARD_ALPHA).low > log(RISE_MAX))
            return (struct obstacle){OBSTACLE_SLOWED, i, exp(rises[i].center)};
    /* A wall time alone also holds whatever else ran just then. */
    return (struct obstacle){.kind = base->cpu != base->time && fabs(gap.center) > RISE_GAP_MAX &&
                                             (bounds.low > 0 || bounds.high < 0)
                                         ? OBSTACLE_SLOWED_MORE
                                         : OBSTACLE_NONE};
}

/* Beyond the errors of both. */
static bool lies_below(struct interval lower, struct interval upper)
{
    return upper.center - lower.center > hypot(lower.high - lower.center, upper.center - upper.low);
}

/* A driven benchmark's waits and threads are seen, not inferred, so one is enough there. */
static bool has_ordinary_rounds(const struct usage *usage)
{
    return usage->rounds >= (usage->conduct == CONDUCT_SERIAL ? 1 : ORDINARY_ROUNDS_MIN);
}

static struct obstacle review_times(const struct sides *sides, const struct usage *base,
                                    const struct usage *candidate)
{
    const struct aim aim = {STATISTIC_MEDIAN, GUARD_ALPHA};
    const struct effect together =
        base->together && candidate->together
            ? effect_of_pairs(sides, base->together, candidate->together, &aim)
            : EFFECT_UNKNOWN;

    if (together.base_count < TOGETHER_ROUNDS_MIN || !has_ordinary_rounds(base) ||
        !has_ordinary_rounds(candidate))
        return (struct obstacle){.kind = OBSTACLE_FEW_TOGETHER};

    const struct obstacle slowed = review_rises(base, candidate);
    const struct interval in_turn = effect_of_pairs(sides, base->time, candidate->time, &aim).ratio;
    if (slowed.kind == OBSTACLE_NONE &&
        (lies_below(together.ratio, in_turn) || lies_below(in_turn, together.ratio)))
        return (struct obstacle){OBSTACLE_CONTRADICTED, false, together.ratio.center};
    return slowed;
}

struct sharing together_review(const struct sides *sides)
{
    if (metric_has(sides->criteria.by, TRAIT_ELAPSED))
        return (struct sharing){.obstacle.kind = OBSTACLE_WALL_ASKED};

    AUTO(usage) struct usage base = usage_of(sides->base.items[0]);
    AUTO(usage) struct usage candidate = usage_of(sides->candidate.items[0]);
    struct sharing sharing = review_busy(sides, &base, &candidate);
    if (sharing.obstacle.kind == OBSTACLE_NONE)
        review_waits(sides, &base, &candidate, &sharing);
    if (sharing.obstacle.kind == OBSTACLE_NONE)
        sharing.obstacle = review_times(sides, &base, &candidate);
    return sharing;
}

bool together_would_suit(const struct sides *sides)
{
    const struct benchmark *benchmark = sides->base.items[0];
    AUTO(usage) struct usage base = usage_of(benchmark);
    AUTO(usage) struct usage candidate = usage_of(sides->candidate.items[0]);
    const char *by = sides->criteria.by;

    return review_busy(sides, &base, &candidate).obstacle.kind == OBSTACLE_NONE &&
           together_goes_with(by) && !metric_has(by, TRAIT_ELAPSED) &&
           benchmark_primary(benchmark) == base.time &&
           (benchmark->own_name || median_of(base.cpu) >= SUITED_NS);
}
