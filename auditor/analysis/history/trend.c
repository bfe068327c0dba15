#include "auditor/analysis/history/trend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/processes.h"
#include "core/base/text.h"

static bool has_value(const struct result_entry *result)
{
    return result->metric && result->unit && !result->failed && !result->rejected &&
           isfinite(result->summary.median);
}

/*
 * The newest run that has a value. Where the ordinary rounds had to decide in a run together, the
 * others that were made so say whether that is the rule.
 */
static const struct run_entry *leading_entry(const struct run_list *runs)
{
    const struct run_entry *newest = NULL, *together = NULL;
    ptrdiff_t lead = 0;

    for (const struct run_entry *one = runs->items; one < runs->items + runs->count; one++) {
        if (!has_value(one->results))
            continue;
        newest = newest ? newest : one;
        if (one->run->order != ORDER_TOGETHER || one->run->criteria.by)
            continue;

        const bool decided = text_equal(one->results->metric, METRIC_CPU_TOGETHER);
        together = together || !decided ? together : one;
        lead += decided ? 1 : -1;
    }
    return lead > 0 && newest->run->order == ORDER_TOGETHER && !newest->run->criteria.by ? together
                                                                                         : newest;
}

/* A plain import calls its durations "time", whichever clock they are from. */
static bool fits(const struct trend *trend, const struct result_entry *result)
{
    return has_value(result) && text_equal(result->unit, trend->unit) &&
           (text_equal(result->metric, trend->metric) ||
            ((text_equal(result->metric, METRIC_TIME) || text_equal(trend->metric, METRIC_TIME)) &&
             !metric_has(result->metric, TRAIT_CPU_TIME) &&
             !metric_has(trend->metric, TRAIT_CPU_TIME)));
}

/* A run that was judged by another metric may have measured the trend's too. */
static int fill_gaps(struct history *history, struct run_filter filter, size_t limit,
                     struct trend *trend, struct error *err)
{
    AUTO(run_list) struct run_list named = {0};
    int rc = 0;

    filter.metric = trend->metric;
    for (size_t i = 0; rc == 0 && i < trend->runs.count; i++) {
        struct run_entry *entry = &trend->runs.items[i];

        if (!has_value(entry->results) || fits(trend, entry->results))
            continue;
        if (!named.count)
            rc = history_list(history, &filter, 0, limit, &named, err);
        if (i < named.count && text_equal(named.items[i].run->id, entry->run->id) &&
            fits(trend, named.items[i].results)) {
            struct result_entry *other = entry->results;

            entry->results = named.items[i].results;
            named.items[i].results = other;
        }
    }
    return rc;
}

/* That of a --by such as "p99" or "user:mean", if the summaries keep it; else the median. */
static struct statistic adopt_statistic(struct trend *trend, const struct run_entry *leading)
{
    const char *by = leading->run->criteria.by, *colon = by ? strrchr(by, ':') : NULL;
    const char *name = colon ? colon + 1 : by;
    struct statistic statistic;

    if (!name || text_ends(trend->metric, name) || !statistic_parse(name, &statistic) ||
        statistic_is_median(statistic) ||
        isnan(statistic_in(statistic, &leading->results->summary)))
        return STATISTIC_MEDIAN;
    trend->statistic = xstrdup(name);
    return statistic;
}

static void add_points(struct trend *trend, struct statistic statistic)
{
    trend->values = xcalloc(trend->runs.count, sizeof *trend->values);
    trend->points = xcalloc(trend->runs.count, sizeof *trend->points);
    for (size_t i = 0; i < trend->runs.count; i++) {
        const struct result_entry *result = trend->runs.items[i].results;
        const struct summary *summary = &result->summary;
        const double value = fits(trend, result) ? statistic_in(statistic, summary) : NAN;

        trend->values[i] = value;
        trend->points[i] = (struct trend_point){.measured = value,
                                                .own = INTERVAL_UNKNOWN,
                                                .previous = TREND_NONE,
                                                .first = i,
                                                .band = INTERVAL_UNKNOWN};
        if (!isnan(value) && !trend->statistic)
            trend->points[i].own =
                (struct interval){value, summary->median_low, summary->median_high};
    }
}

static int load_entries(struct history *history, const struct run_filter *filter, size_t limit,
                        struct trend *out, struct error *err)
{
    struct statistic statistic = STATISTIC_MEDIAN;
    int rc = history_list(history, filter, 0, limit, &out->runs, err);
    const struct run_entry *leading = leading_entry(&out->runs);

    out->benchmark = xstrdup(filter->benchmark);
    if (leading) {
        out->metric = xstrdup(leading->results->metric);
        out->unit = xstrdup(leading->results->unit);
        out->higher_is_better = leading->results->higher_is_better;
    }
    if (leading && !filter->metric) {
        statistic = adopt_statistic(out, leading);
        rc = fill_gaps(history, *filter, limit, out, err);
    }

    struct run_entry *entries = out->runs.items;
    const size_t count = out->runs.count;
    for (size_t i = 0; i < count / 2; i++) {
        const struct run_entry newer = entries[i];

        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = newer;
    }
    add_points(out, statistic);
    return rc;
}

int trend_load(struct history *history, const struct run_filter *filter, size_t limit,
               struct trend *out, struct error *err)
{
    struct run_filter all = *filter;

    all.all_revisions = true;
    /* A race has an entry for each side, and often gives one point. */
    for (size_t entries = limit;; entries *= 2) {
        int rc = load_entries(history, &all, entries, out, err);

        if (rc == 0)
            rc = trend_build_chains(history, filter->metric != NULL, limit, out, err);
        if (rc < 0 || !out->runs.more || out->runs.count == limit)
            return rc;
        trend_clear(out);
    }
}

int trend_load_named(struct history *history, const struct run_filter *filter, size_t limit,
                     struct trend *out, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    struct run_filter exact = *filter;
    int rc = trend_load(history, filter, limit, out, err);

    if (rc == 0 && out->runs.count == 0)
        rc = history_benchmark_names(history, filter->project, filter->benchmark, 2, &names, err);
    if (rc < 0 || names.count != 1)
        return rc;
    trend_clear(out);
    exact.benchmark = names.items[0];
    return trend_load(history, &exact, limit, out, err);
}

struct trend trend_take(struct trend *whole, const bool *chosen)
{
    const size_t count = whole->runs.count;
    AUTO_FREE size_t *places = xcalloc(count, sizeof *places);
    struct trend part = {.benchmark = xstrdup(whole->benchmark),
                         .metric = xstrdup(whole->metric),
                         .unit = xstrdup(whole->unit),
                         .statistic = xstrdup(whole->statistic),
                         .higher_is_better = whole->higher_is_better,
                         .runs = whole->runs,
                         .values = xcalloc(count, sizeof *part.values),
                         .points = xcalloc(count, sizeof *part.points)};

    part.runs.items = xcalloc(count, sizeof *part.runs.items);
    part.runs.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct trend_point point = whole->points[i];

        if ((places[i] = chosen[i] ? part.runs.count++ : TREND_NONE) == TREND_NONE)
            continue;
        point.first = places[point.first];
        point.previous = point.previous == TREND_NONE ? TREND_NONE : places[point.previous];
        part.points[places[i]] = point;
        part.values[places[i]] = whole->values[i];
        part.runs.items[places[i]] = whole->runs.items[i];
        whole->runs.items[i] = (struct run_entry){0};
    }
    return part;
}

bool trend_is_raced(const struct trend *trend)
{
    for (size_t i = 0; i < trend->runs.count; i++)
        if (trend->points[i].chained)
            return true;
    return false;
}

void trend_clear(struct trend *trend)
{
    for (size_t i = 0; i < trend->runs.count; i++) {
        free(trend->points[i].tag);
        free(trend->points[i].subject);
    }
    for (size_t i = 0; i < trend->change_count; i++) {
        free(trend->changes[i].same_binary);
        free(trend->changes[i].bisect);
        fact_diff_clear(&trend->changes[i].environment);
        fact_diff_clear(&trend->changes[i].workload);
    }
    free(trend->changes);
    free(trend->values);
    free(trend->points);
    run_list_clear(&trend->runs);
    free(trend->benchmark);
    free(trend->metric);
    free(trend->unit);
    free(trend->statistic);
    *trend = (struct trend){0};
}
