#include "auditor/analysis/comparison/together.h"

#include <math.h>

#include "auditor/analysis/comparison/paired.h"
#include "auditor/stats/describe.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* Time taken over CPU time, at its least, within which a variant keeps about one CPU busy. */
#define BUSY_LOW 0.9
#define BUSY_HIGH 1.15
/* Half the threshold, or this: the most by which that may differ between the variants. */
#define BUSY_GAP_MIN 0.003
/* The same for its median, which has all the machine's noise, and sees a wait that comes and goes.
 */
#define BUSY_GAP_TYPICAL 0.15

/* Sharing caches costs usual programs up to 15%, and a pointer chase several times its time. */
#define RISE_MAX 1.5
#define RISE_GAP_MAX 0.15
#define DISAGREEMENT_ALPHA 0.01

/* The scheduler alternates them every few milliseconds, which a shorter command hardly sees. */
#define SUITED_NS (10 * NS_PER_MS)

enum {
    ORDINARY_ROUNDS_MIN = 2,
    TOGETHER_ROUNDS_MIN = 3,
};

/* What the ordinary rounds and those together say of one side. NaN where they say nothing. */
struct usage {
    const struct metric *time, *cpu, *together;
    double least_busy, typical_busy; /* time taken, less any wait for a CPU, over CPU time */
    double rise;                     /* of the CPU time, from sharing */
    double rounding;                 /* how far printing may have moved a quotient of the two */
};

bool together_answers(const char *by)
{
    static const char *const times[] = {METRIC_WALL, METRIC_CPU, METRIC_TIME, METRIC_CPU_TIME};

    return !by || text_index(by, times, ARRAY_LEN(times)) >= 0;
}

static double median_of(const struct metric *metric)
{
    size_t count = 0;
    AUTO_FREE double *values = metric ? metric_measured(metric, &count) : NULL;

    return count ? values_median(values, count) : NAN;
}

static struct usage usage_of(const struct benchmark *benchmark)
{
    const struct metric *queued = benchmark_find_metric(benchmark, METRIC_RUNQUEUE_WAIT);
    struct usage usage = {
        .time = benchmark_find_metric(benchmark, benchmark->own_name ? METRIC_TIME : METRIC_WALL),
        .cpu = benchmark_find_metric(benchmark, benchmark->own_name ? METRIC_CPU_TIME : METRIC_CPU),
        .together = benchmark_find_metric(benchmark, METRIC_CPU_TOGETHER),
        .least_busy = NAN,
        .typical_busy = NAN};

    usage.rise = median_of(usage.together) / median_of(usage.cpu);
    if (!usage.time || !usage.cpu || usage.time->count != usage.cpu->count)
        return usage;

    AUTO_FREE double *quotients = xcalloc(usage.time->count, sizeof *quotients);
    size_t count = 0;
    for (size_t i = 0; i < usage.time->count; i++) {
        const bool knows_wait = queued && queued->count == usage.time->count;
        const double taken =
            usage.time->samples[i].value - (knows_wait ? queued->samples[i].value : 0);

        if (sample_is_measured(&usage.time->samples[i]))
            quotients[count++] = taken / fmax(usage.cpu->samples[i].value, 1e-9);
    }
    usage.least_busy = count ? values_quantile(quotients, count, 0) : NAN;
    usage.typical_busy = count ? values_median(quotients, count) : NAN;
    usage.rounding = usage.cpu->resolution / median_of(usage.cpu);
    return usage;
}

static char *side_obstacle(const char *side, const struct usage *usage)
{
    if (!usage->time || !usage->cpu)
        return xasprintf("the %s reports no CPU time", side);
    if (usage->time->count != usage->cpu->count)
        return xasprintf("the %s reports its CPU time only now and then", side);
    if (usage->least_busy > BUSY_HIGH)
        return xasprintf("the %s waits for %.0f%% of its time", side,
                         100 * (1 - 1 / usage->least_busy));
    if (usage->least_busy < BUSY_LOW)
        return xasprintf("the %s uses more than one CPU", side);
    if (usage->rise > RISE_MAX)
        return xasprintf("sharing a CPU makes the %s %.1f times slower", side, usage->rise);
    return NULL;
}

static char *busy_obstacle(const struct usage *base, const struct usage *candidate,
                           double threshold)
{
    const double gap = log(candidate->least_busy / base->least_busy);
    const double typical_gap = log(candidate->typical_busy / base->typical_busy);
    const double room = fmax(threshold / 2, BUSY_GAP_MIN) + base->rounding + candidate->rounding;
    char *obstacle = side_obstacle("candidate", candidate);

    obstacle = obstacle ? obstacle : side_obstacle("base", base);
    if (obstacle || !(fabs(gap) > room || fabs(typical_gap) > BUSY_GAP_TYPICAL))
        return obstacle;
    return xasprintf("the %s spends more of its time off the CPU",
                     (fabs(gap) > room ? gap : typical_gap) > 0 ? "candidate" : "base");
}

static struct effect effect_on(const struct matchup *matchup, const struct metric *base,
                               const struct metric *candidate)
{
    const struct contest contest = {matchup,
                                    {.metrics = &base, .count = 1},
                                    {.metrics = &candidate, .count = 1},
                                    {STATISTIC_MEDIAN, DISAGREEMENT_ALPHA}};
    struct effect effect = base && candidate ? paired_effect(&contest) : EFFECT_UNKNOWN;

    if (base && candidate)
        effect_allow_for_rounding(&effect, base->resolution, candidate->resolution);
    return effect;
}

char *together_obstacle(const struct matchup *matchup, bool to_judge)
{
    const struct usage base = usage_of(matchup->base.items[0]);
    const struct usage candidate = usage_of(matchup->candidate.items[0]);
    char *obstacle = busy_obstacle(&base, &candidate, matchup->criteria.threshold);

    if (obstacle)
        return obstacle;

    const struct effect together = effect_on(matchup, base.together, candidate.together);
    const struct effect in_turn = effect_on(matchup, base.time, candidate.time);
    const struct effect alone = effect_on(matchup, base.cpu, candidate.cpu);
    const double rise_gap = alone.basis == BASIS_NONE ? base.rise / candidate.rise
                                                      : alone.ratio.center / together.ratio.center;
    if (together.base_count < TOGETHER_ROUNDS_MIN ||
        metric_measured_count(base.time) < ORDINARY_ROUNDS_MIN ||
        metric_measured_count(candidate.time) < ORDINARY_ROUNDS_MIN)
        return to_judge ? xstrdup("too few were together") : NULL;
    if (fabs(log(rise_gap)) > RISE_GAP_MAX)
        return xstrdup("sharing a CPU slows one more than the other");
    if (together.ratio.center < in_turn.ratio.low || together.ratio.center > in_turn.ratio.high)
        return xasprintf("the times in turn contradict the %s that was measured together",
                         format_change(together.ratio.center).text);
    return NULL;
}

bool together_would_suit(const struct matchup *matchup)
{
    const struct benchmark *benchmark = matchup->base.items[0];
    const struct usage base = usage_of(benchmark);
    const struct usage candidate = usage_of(matchup->candidate.items[0]);
    AUTO_FREE char *obstacle = busy_obstacle(&base, &candidate, matchup->criteria.threshold);

    return !obstacle && together_answers(matchup->criteria.by) &&
           benchmark_primary(benchmark) == base.time &&
           (benchmark->own_name || median_of(base.cpu) >= SUITED_NS);
}
