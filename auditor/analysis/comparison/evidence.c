#include "auditor/analysis/comparison/evidence.h"

#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/run/disturbance.h"
#include "auditor/stats/drift.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    PEERS_MAX = 30 /* enough to know the spread, and recent enough to still hold */
};

/* A shared machine's speed changes within seconds and minutes. */
#define SPAN_ENOUGH_NS (600.0 * NS_PER_S)
#define SPAN_ENOUGH_GAPS 2

/* Tools name their main figure differently. */
const struct metric *metric_counterpart(const struct sides *sides, const struct benchmark *other,
                                        const struct metric *like)
{
    const struct benchmark *base = sides->base.items[0];
    const struct metric *named = metric_named(other, like->name);
    const struct metric *primary = benchmark_primary(other);

    if (named || !primary || like != benchmark_primary(base))
        return named;
    return benchmark_find_metric(base, primary->name) ? NULL : primary;
}

struct processes side_rounds(const struct side *side, const struct metric *metric,
                             bool simultaneous)
{
    const struct benchmark *benchmark = side->items[0];
    struct processes rounds = processes_of(metric);
    size_t count = 0;

    for (size_t i = 0; i < rounds.count; i++) {
        struct process one = rounds.items[i];

        if (one.number < benchmark->execution_count) {
            const struct execution *execution = &benchmark->executions[one.number];

            one.layout = execution->layout;
            one.number = simultaneous                       ? execution->sequence
                         : side->run->order == ORDER_BLOCKS ? execution->block
                                                            : execution->round;
        }
        if (count && rounds.items[count - 1].number == one.number)
            rounds.items[count - 1].count += one.count;
        else
            rounds.items[count++] = one;
    }
    rounds.count = count;
    return rounds;
}

static bool ran_together(const struct benchmark *benchmark, const struct metric *metric)
{
    return metric->count && metric->samples->process < benchmark->execution_count &&
           benchmark->executions[metric->samples->process].together;
}

static struct effect unrounded_pairs(const struct sides *sides, const struct metric *base,
                                     const struct metric *candidate, const struct aim *aim)
{
    const struct run *run = sides->base.run;
    const bool together = ran_together(sides->base.items[0], base);

    /* A harness measures all of its benchmarks in each round, whatever order the variants took. */
    if ((run->order == ORDER_NONE || run->order == ORDER_SEQUENTIAL) &&
        !(run->kind == KIND_WRAP && sides_share_variant(sides)))
        return EFFECT_UNKNOWN;

    AUTO(processes) struct processes before = side_rounds(&sides->base, base, together);
    AUTO(processes) struct processes after = side_rounds(&sides->candidate, candidate, together);
    struct effect effect = effect_of_rounds(&before, &after, aim);
    if (run->order != ORDER_BLOCKS && !together)
        return effect;
    if (effect.evidence != EVIDENCE_ROUNDS)
        return EFFECT_UNKNOWN;
    effect.evidence = together ? EVIDENCE_TOGETHER : EVIDENCE_BLOCKS;
    return effect;
}

static struct effect rounded(struct effect effect, const char *unit, double base_step,
                             double candidate_step)
{
    /* Any work takes some time, so two times of 0 were rounded, even if nothing says how. */
    const bool away = unit_quantity(unit) == QUANTITY_TIME && effect.base_value == 0 &&
                      effect.candidate_value == 0;

    effect_allow_for_rounding(&effect, fmax(base_step, away), fmax(candidate_step, away));
    return effect;
}

struct effect effect_of_pairs(const struct sides *sides, const struct metric *base,
                              const struct metric *candidate, const struct aim *aim)
{
    return rounded(unrounded_pairs(sides, base, candidate, aim), base->unit, base->resolution,
                   candidate->resolution);
}

#define PERIOD_EMPTY ((struct period){INT64_MAX, INT64_MIN})

static void period_add(struct period *period, int64_t started_ns)
{
    period->first_ns = started_ns < period->first_ns ? started_ns : period->first_ns;
    period->last_ns = started_ns > period->last_ns ? started_ns : period->last_ns;
}

struct period period_of(const struct runs *runs)
{
    struct period period = PERIOD_EMPTY;

    for (size_t i = 0; i < runs->count; i++)
        period_add(&period, runs->items[i]->started_ns);
    return period;
}

/* Whether it is long enough for the time between the middles of the two sides. */
static bool saw_drift(const struct inquiry *inquiry, struct period period)
{
    const struct period base = period_of(inquiry->base), candidate = period_of(inquiry->candidate);
    const double gap_ns = fabs(((double)candidate.first_ns - (double)base.first_ns) +
                               ((double)candidate.last_ns - (double)base.last_ns)) /
                          2;

    return (double)period.last_ns - (double)period.first_ns >=
           fmin(SPAN_ENOUGH_GAPS * gap_ns, SPAN_ENOUGH_NS);
}

static bool sides_saw_drift(const struct inquiry *inquiry)
{
    const struct period base = period_of(inquiry->base), candidate = period_of(inquiry->candidate);
    const bool in_turns = base.first_ns < candidate.last_ns && candidate.first_ns < base.last_ns;

    return in_turns || saw_drift(inquiry, base) || saw_drift(inquiry, candidate);
}

static bool is_compared(const struct inquiry *inquiry, const char *id)
{
    return runs_hold(inquiry->base, id) || runs_hold(inquiry->candidate, id);
}

/*
 * Fingerprints miss a change to a script or its input. A run after the base that lands beside a
 * far-off candidate has most likely measured the same change, which must not pass for noise.
 */
static bool repeats_candidate(double base, double candidate, double value)
{
    const double gap = fabs(log(candidate / base));

    return gap > log1p(FLOOR_CHANGE) && fabs(log(value / candidate)) < gap / 5;
}

/* Fills `values`, oldest first, from the runs like the base that are on neither side. */
static struct precedents find_peers(struct inquiry *inquiry, const struct side *base,
                                    const struct metric *metric, const struct metric *candidate,
                                    struct statistic statistic, double values[static PEERS_MAX])
{
    const double before = statistic_in(statistic, &metric->summary);
    const double after = statistic_in(statistic, &candidate->summary);
    struct precedents found = {.values = values};
    struct period period = PERIOD_EMPTY;
    AUTO(peers) struct peers peers = {0};

    inquiry->rc = history_peers(inquiry->history, base->run, base->items[0], metric, PEERS_MAX,
                                &peers, inquiry->err);
    for (size_t i = peers.count; i-- > 0;) {
        const struct peer *peer = &peers.items[i];
        double value = statistic_in(statistic, &peer->summary);

        if (isfinite(value) && !is_compared(inquiry, peer->id) &&
            !(peer->started_ns > base->run->started_ns &&
              repeats_candidate(before, after, value))) {
            values[found.count++] = value;
            period_add(&period, peer->started_ns);
        }
    }
    found.bunched = !saw_drift(inquiry, period);
    return found;
}

static struct estimate drift_of_levels(const struct inquiry *inquiry, const struct peers *levels)
{
    AUTO_FREE struct estimate *drifts = xcalloc(levels->count, sizeof *drifts);
    AUTO_FREE double *values = xcalloc(levels->count, sizeof *values);
    AUTO(strlist) struct strlist runs = {0};
    size_t benchmarks = 0;

    for (size_t start = 0, end = 0; start < levels->count; start = end) {
        struct period period = PERIOD_EMPTY;
        size_t count = 0;

        for (; end < levels->count &&
               levels->items[end].conditions == levels->items[start].conditions;
             end++) {
            if (!is_compared(inquiry, levels->items[end].id)) {
                values[count++] = levels->items[end].summary.median;
                period_add(&period, levels->items[end].started_ns);
            }
        }
        if (count < 2 || !saw_drift(inquiry, period))
            continue;
        drifts[benchmarks++] = drift_of_benchmark(values, count, TRANSFORM_LOG);
        for (const struct peer *one = levels->items + start; one < levels->items + end; one++)
            if (!is_compared(inquiry, one->id))
                strlist_add_once(&runs, one->id);
    }
    return drift_of_machine(drifts, benchmarks, runs.count);
}

/* By the same test as history_levels. */
static bool mostly_waits(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);
    const struct metric *user = benchmark_find_metric(benchmark, METRIC_USER);
    const struct metric *system = benchmark_find_metric(benchmark, METRIC_SYSTEM);

    return user && system && text_equal(primary->name, METRIC_WALL) &&
           2 * (user->summary.mean + system->summary.mean) < primary->summary.mean;
}

/* A sleep is steady on any machine, and so says nothing of work that needs the CPU. */
static struct estimate find_drift(struct inquiry *inquiry, const struct side *base)
{
    const bool waits = mostly_waits(base->items[0]);
    struct learnt_drift *learnt = waits ? &inquiry->waiting : &inquiry->busy;
    AUTO(peers) struct peers levels = {0};

    if (!learnt->asked && inquiry->rc == 0 && base->run->kind != KIND_IMPORT) {
        inquiry->rc = history_levels(inquiry->history, base->run, waits, &levels, inquiry->err);
        *learnt = (struct learnt_drift){true, drift_of_levels(inquiry, &levels)};
    }
    return learnt->drift;
}

/* Tables, lists and the tools that time whole commands hold single timings. */
static bool is_iterated(const struct side *side)
{
    return side->run->format && !side_is_harness(side) &&
           !TEXT_ANY(text_equal, side->run->format, "csv", "numbers", "hyperfine", "perf-stat");
}

/* Fills `metrics`, which has a place for each of the side's runs. */
static struct observations observe(const struct sides *sides, const struct side *side,
                                   const struct metric *like, const struct metric **metrics,
                                   double *out_coarsest)
{
    struct observations seen = {.metrics = metrics,
                                .count = side->count,
                                .unrest = side->unrest,
                                .iterated = is_iterated(side),
                                .driven = benchmark_was_driven(side->items[0])};

    for (size_t i = 0; i < side->count; i++) {
        metrics[i] = metric_counterpart(sides, side->items[i], like);
        seen.delay += metric_delay(side->items[i], metrics[i]) / (double)side->count;
        *out_coarsest = fmax(*out_coarsest, metrics[i]->resolution);
    }
    return seen;
}

struct effect effect_of_sides(const struct sides *sides, const struct metric *like,
                              const struct aim *aim, struct inquiry *inquiry)
{
    AUTO_FREE const struct metric **metrics =
        xcalloc(sides->base.count + sides->candidate.count, sizeof *metrics);
    double steps[2] = {0};
    const struct observations base = observe(sides, &sides->base, like, metrics, &steps[0]);
    const struct observations candidate =
        observe(sides, &sides->candidate, like, metrics + base.count, &steps[1]);
    const bool one_run = sides_share_run(sides);
    const bool informed = inquiry && !one_run;
    struct precedents precedents = {0};
    double values[PEERS_MAX];
    struct effect effect =
        one_run ? unrounded_pairs(sides, *base.metrics, *candidate.metrics, aim) : EFFECT_UNKNOWN;

    if (informed && inquiry->history && inquiry->rc == 0) {
        precedents = find_peers(inquiry, &sides->base, *base.metrics, *candidate.metrics,
                                aim->statistic, values);
        precedents.drift = find_drift(inquiry, &sides->base);
    }
    precedents.sides_bunched = informed && !sides_saw_drift(inquiry);
    if (effect.evidence == EVIDENCE_NONE)
        effect = effect_of_runs(&base, &candidate, &precedents, aim);
    return rounded(effect, like->unit, steps[0], steps[1]);
}
