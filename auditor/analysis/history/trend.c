#include "auditor/analysis/history/trend.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"

static bool has_value(const struct result_entry *result)
{
    return result->metric && result->unit && !result->failed && isfinite(result->summary.median);
}

static void adopt_newest_metric(struct trend *trend)
{
    for (size_t i = trend->runs.count; i-- > 0 && !trend->metric;) {
        const struct result_entry *result = trend->runs.items[i].results;

        if (has_value(result)) {
            trend->metric = xstrdup(result->metric);
            trend->unit = xstrdup(result->unit);
            trend->higher_is_better = result->higher_is_better;
        }
    }
}

/* A plain import calls its durations "time", whichever clock they are from. */
static bool fits(const struct trend *trend, const struct result_entry *result)
{
    return has_value(result) && text_equal(result->unit, trend->unit) &&
           (text_equal(result->metric, trend->metric) || text_equal(result->metric, METRIC_TIME) ||
            text_equal(trend->metric, METRIC_TIME));
}

int trend_load(struct history *history, const struct run_filter *filter, size_t limit,
               struct trend *out, struct error *err)
{
    struct trend trend = {0};
    int rc = history_list(history, filter, 0, limit, &trend.runs, err);

    if (rc < 0)
        return rc;

    struct run_entry *entries = trend.runs.items;
    size_t count = trend.runs.count;
    for (size_t i = 0; i < count / 2; i++) {
        struct run_entry newer = entries[i];

        entries[i] = entries[count - 1 - i];
        entries[count - 1 - i] = newer;
    }
    adopt_newest_metric(&trend);
    trend.benchmark = xstrdup(filter->benchmark);
    trend.values = xcalloc(count, sizeof *trend.values);
    for (size_t i = 0; i < count; i++) {
        const struct result_entry *result = entries[i].results;

        trend.values[i] = fits(&trend, result) ? result->summary.median : NAN;
    }
    *out = trend;
    return 0;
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

void trend_clear(struct trend *trend)
{
    for (size_t i = 0; i < trend->change_count; i++) {
        free(trend->changes[i].same_binary);
        free(trend->changes[i].bisect);
        fact_diff_clear(&trend->changes[i].environment);
        fact_diff_clear(&trend->changes[i].workload);
    }
    free(trend->changes);
    free(trend->values);
    run_list_clear(&trend->runs);
    free(trend->benchmark);
    free(trend->metric);
    free(trend->unit);
    *trend = (struct trend){0};
}
