#include "auditor/analysis/comparison/precedents.h"

#include <math.h>

#include "auditor/stats/drift.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    PEERS_MAX = 30 /* enough to know the spread, and recent enough to still hold */
};

/* When some runs started, in nanoseconds. */
struct period {
    double first, last;
};

#define PERIOD_EMPTY ((struct period){INFINITY, -INFINITY})

static void period_add(struct period *period, int64_t started_ns)
{
    period->first = fmin(period->first, (double)started_ns);
    period->last = fmax(period->last, (double)started_ns);
}

static struct period period_of(const struct runs *runs)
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

    return drift_is_seen(period.last - period.first,
                         fabs(candidate.first - base.first + (candidate.last - base.last)) / 2);
}

static bool sides_saw_drift(const struct inquiry *inquiry)
{
    const struct period base = period_of(inquiry->base), candidate = period_of(inquiry->candidate);
    const bool in_turns = base.first < candidate.last && candidate.first < base.last;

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
                                    const struct metric *const metrics[static 2],
                                    struct statistic statistic, double values[static PEERS_MAX])
{
    const double before = statistic_in(statistic, &metrics[0]->summary);
    const double after = statistic_in(statistic, &metrics[1]->summary);
    struct precedents found = {.values = values};
    struct period period = PERIOD_EMPTY;
    AUTO(peers) struct peers peers = {0};

    inquiry->rc = history_peers(inquiry->history, base->run, base->items[0], metrics[0], PEERS_MAX,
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
            if (!is_compared(inquiry, one->id) && !strlist_contains(&runs, one->id))
                strlist_add(&runs, one->id);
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

struct effect precedents_effect(struct inquiry *inquiry, const struct side *side,
                                const struct observations *base,
                                const struct observations *candidate, const struct aim *aim)
{
    const struct metric *const firsts[] = {base->metrics[0], candidate->metrics[0]};
    struct precedents precedents = {0};
    double values[PEERS_MAX];

    if (inquiry->history && inquiry->rc == 0) {
        precedents = find_peers(inquiry, side, firsts, aim->statistic, values);
        precedents.drift = find_drift(inquiry, side);
    }
    precedents.sides_bunched = !sides_saw_drift(inquiry);
    return effect_of_runs(base, candidate, &precedents, aim);
}
