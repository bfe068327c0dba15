/*
 * Chains: the points of a trend that races join. Medians wander with the machine, and the ratio of
 * a race does not, so along a chain each value is the one before times that ratio.
 */
#include <string.h>

#include "auditor/analysis/history/trend.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/interval.h"
#include "db/lookup.h"

enum {
    REACH = 256 /* the points that a race may pass over, which keeps the cost linear */
};

#define ROUNDING 1e-12 /* of the logarithms, which must not change an exact count */
#define NO_CHANGE ((struct estimate){0, 0, INFINITY})

/* What is known of a point while the chains are made. */
struct link {
    struct estimate ratio; /* to its run's base, in logarithms */
    double variance;       /* summed along its chain; infinite at the start */
    size_t sibling;        /* the side of its run that comes before it */
    bool is_side;          /* of a race between commits */
    bool undated;          /* a revision that its run is not of, in a trend by date */
    bool has_sibling_after, continued, starts_chain, dropped;
};

static const struct run *run_at(const struct trend *trend, size_t index)
{
    return trend->runs.items[index].run;
}

/* Identical code has not changed, whatever was measured. */
static struct estimate ratio_of(const struct race_side *side)
{
    const struct comparison *one = &side->comparison;
    const double freedom = one->freedom > 0 ? one->freedom : INFINITY;

    if (side->is_base || one->remarks & REMARK_SAME_CODE)
        return NO_CHANGE;

    const double error =
        log(one->ratio.high / one->ratio.low) / 2 / student_critical(1 - one->confidence, freedom);
    return (struct estimate){log(one->ratio.center), error * error, freedom};
}

static int read_side(struct history *history, bool metric_given, const struct trend *trend,
                     size_t index, struct link *out, struct error *err)
{
    const struct run_entry *entry = &trend->runs.items[index];
    const struct run *run = entry->run;
    /* Runs together are decided by CPU time or by wall time, as each of them allows. */
    const bool either =
        !metric_given && !run->criteria.by && !trend->statistic &&
        (run->order == ORDER_TOGETHER || text_equal(trend->metric, METRIC_CPU_TOGETHER));
    AUTO_FREE char *metric = xasprintf("%s:%s", trend->metric ? trend->metric : "",
                                       trend->statistic ? trend->statistic : "median");
    struct race_side side;

    if (text_equal(entry->results->benchmark, trend->benchmark) || run->kind == KIND_IMPORT)
        return 0;

    const int rc = history_race_side(history, run->id, entry->results->benchmark,
                                     either ? NULL : metric, trend->unit, &side, err);
    out->undated = !trend->runs.by_commit && !side.is_last;
    out->is_side = text_equal(run->criteria.across, AXIS_REVISION) && run->commit &&
                   run->dirty == TRISTATE_NO && side.comparison.ratio.low > 0 &&
                   side.comparison.confidence > 0 && side.comparison.confidence < 1;
    out->dropped = out->undated && !(out->is_side && side.is_base);
    out->ratio = out->is_side ? ratio_of(&side) : NO_CHANGE;
    out->is_side &= !out->dropped && isfinite(out->ratio.center + out->ratio.variance);
    return rc;
}

/* A race that was cut short or failed says nothing of a commit that a whole one has measured. */
static bool is_superseded(const struct trend *trend, const struct link *links, size_t index)
{
    const struct run *run = run_at(trend, index);

    if (run->status == RUN_COMPLETE || !text_equal(run->criteria.across, AXIS_REVISION))
        return false;
    for (size_t i = index > REACH ? index - REACH : 0; i < trend->runs.count && i <= index + REACH;
         i++)
        if (links[i].is_side && run_at(trend, i)->status == RUN_COMPLETE &&
            text_equal(run_at(trend, i)->commit, run->commit))
            return true;
    return false;
}

static size_t find_sibling(const struct trend *trend, const struct link *links, size_t index)
{
    for (size_t i = index; links[index].is_side && i-- > 0 && index - i <= REACH;)
        if (links[i].is_side && text_equal(run_at(trend, i)->id, run_at(trend, index)->id))
            return text_equal(run_at(trend, i)->commit, run_at(trend, index)->commit) ? TREND_NONE
                                                                                      : i;
    return TREND_NONE;
}

/*
 * The point of its sibling's commit that a race continues: the surest one that ends a race, else
 * the first. With `anywhere`, only the open end of a chain, but on any machine, as CI's runners
 * change. There is none beyond a commit that was measured without a race: those are no neighbours.
 */
static size_t find_previous(const struct trend *trend, const struct link *links, size_t index,
                            bool anywhere)
{
    const struct run *run = run_at(trend, index);
    const char *commit = run_at(trend, links[index].sibling)->commit;
    size_t found = TREND_NONE;

    for (size_t i = index; i-- > 0 && index - i <= REACH;) {
        const struct run *other = run_at(trend, i);
        const bool is_raced = trend->points[i].previous != TREND_NONE;

        if (links[i].dropped || other->dirty == TRISTATE_YES ||
            (!links[i].is_side && isnan(trend->values[i])))
            continue;
        if (!text_equal(other->commit, commit)) {
            if (!links[i].is_side && other->status == RUN_COMPLETE &&
                !text_equal(other->commit, run->commit))
                break;
        } else if (anywhere ? is_raced && !links[i].continued
                            : text_equal(other->host, run->host) &&
                                  text_equal(other->hardware.hex, run->hardware.hex)) {
            found = found == TREND_NONE || links[i].variance <= links[found].variance ? i : found;
        }
    }
    return found;
}

static void link_points(struct trend *trend, struct link *links)
{
    struct trend_point *points = trend->points;

    for (size_t i = 0; i < trend->runs.count; i++) {
        links[i].variance = INFINITY;
        links[i].sibling = find_sibling(trend, links, i);
        if (links[i].sibling != TREND_NONE)
            points[i].previous = find_previous(trend, links, i, false);
        if (points[i].previous == TREND_NONE)
            continue;
        points[i].step = estimate_difference(&links[links[i].sibling].ratio, &links[i].ratio);
        links[i].variance =
            points[i].step.variance +
            (isinf(links[points[i].previous].variance) ? 0 : links[points[i].previous].variance);
        links[links[i].sibling].has_sibling_after = links[points[i].previous].continued = true;
    }
    for (size_t i = 0; i < trend->runs.count; i++) {
        const size_t own = points[i].previous;
        const size_t end = own != TREND_NONE && points[own].previous == TREND_NONE
                               ? find_previous(trend, links, i, true)
                               : TREND_NONE;

        if (end != TREND_NONE) {
            points[i].previous = end;
            links[end].continued = true;
        }
    }
}

/*
 * By date, a base has a place only at the start of a chain: a lone race's may be of any age, unless
 * that race was held for the history.
 */
static void choose_points(struct trend *trend, struct link *links)
{
    for (size_t i = 0; i < trend->runs.count; i++)
        links[i].continued = false;
    for (size_t i = trend->runs.count; i-- > 0;) {
        const size_t previous = trend->points[i].previous;
        const bool is_repeat =
            links[i].has_sibling_after && previous == TREND_NONE && !links[i].continued;

        links[i].dropped |= is_repeat || (links[i].undated && !links[i].starts_chain);
        trend->runs.astray += links[i].dropped && links[i].undated && !is_repeat;
        if (previous != TREND_NONE) {
            links[previous].continued = true;
            links[previous].starts_chain |=
                links[i].continued || pairs_get(&run_at(trend, i)->tags, TAG_EACH);
        }
    }
}

static void drop_points(struct trend *trend, const struct link *links, size_t limit)
{
    AUTO(trend) struct trend whole = *trend;
    AUTO_FREE bool *kept = xcalloc(whole.runs.count, sizeof *kept);
    size_t count = 0;

    for (size_t i = whole.runs.count; i-- > 0;)
        kept[i] = !links[i].dropped && count++ < limit;
    *trend = trend_take(&whole, kept);
    trend->runs.more |= count > limit;
}

static struct interval levels_around(const struct estimate *ratio, double value)
{
    const struct interval logs = interval_student(ratio, ALPHA);

    return (struct interval){value, value * exp(logs.low - logs.center),
                             value * exp(logs.high - logs.center)};
}

/* The ratios give a chain its shape, and the median of what was measured along it its height. */
static void place_chains(struct trend *trend)
{
    const size_t count = trend->runs.count;
    AUTO_FREE struct estimate *sums = xcalloc(count, sizeof *sums);
    AUTO_FREE struct {
        double *logs, height;
        size_t count;
    } *fits = xcalloc(count, sizeof *fits);

    for (size_t i = 0; i < count; i++) {
        struct trend_point *point = &trend->points[i];

        sums[i] = NO_CHANGE;
        if (point->previous != TREND_NONE) {
            struct estimate back = sums[point->previous];

            back.center = -back.center;
            sums[i] = estimate_difference(&back, &point->step);
            point->first = trend->points[point->previous].first;
            point->chained = trend->points[point->previous].chained = true;
        }
        if (point->measured > 0)
            *ARRAY_PUSH(fits[point->first].logs, fits[point->first].count) =
                log(point->measured) - sums[i].center;
    }
    for (size_t i = 0; i < count; i++) {
        struct trend_point *point = &trend->points[i];
        AUTO_FREE double *logs = fits[i].logs;

        if (!point->chained)
            continue;
        fits[i].height = values_median(logs, fits[i].count);
        trend->values[i] = exp(fits[point->first].height + sums[i].center);
        if (fabs(trend->values[i] / point->measured - 1) < ROUNDING)
            trend->values[i] = point->measured;
        point->own = INTERVAL_UNKNOWN;
        if (point->previous != TREND_NONE) {
            point->own = levels_around(&point->step, trend->values[i]);
            point->band = levels_around(&sums[i], trend->values[i]);
        }
    }
}

int trend_build_chains(struct history *history, bool metric_given, size_t limit,
                       struct trend *trend, struct error *err)
{
    AUTO_FREE struct link *links = xcalloc(trend->runs.count, sizeof *links);
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < trend->runs.count; i++)
        rc = read_side(history, metric_given, trend, i, &links[i], err);
    if (rc < 0)
        return rc;
    for (size_t i = 0; i < trend->runs.count; i++)
        if (is_superseded(trend, links, i))
            links[i] = (struct link){.dropped = true};
    link_points(trend, links);
    choose_points(trend, links);
    drop_points(trend, links, limit);
    place_chains(trend);
    return 0;
}
