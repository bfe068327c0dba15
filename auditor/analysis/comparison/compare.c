#include "auditor/analysis/comparison/compare.h"

#include <stdlib.h>

#include "auditor/analysis/comparison/conditions.h"
#include "auditor/analysis/comparison/geomean.h"
#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/comparison/precedents.h"
#include "auditor/analysis/history/select.h"
#include "core/base/strbuf.h"

static int check_measure(const struct matchups *matchups, const char *by, struct error *err)
{
    AUTO(strbuf) struct strbuf offered = {0};

    if (!by || !matchups->count)
        return 0;
    for (size_t i = 0; i < matchups->count; i++)
        if (benchmark_offers(matchups->items[i].base.items[0], by) ||
            benchmark_offers(matchups->items[i].candidate.items[0], by))
            return 0;
    const struct benchmark *first = matchups->items[0].base.items[0];

    for (size_t i = 0; i < first->metric_count; i++)
        strbuf_printf(&offered, "%s, ", first->metrics[i]->name);
    return error_set(
        err, EINVAL,
        "no benchmark has the metric '%s'; --by takes %smean, min, a percentile such as "
        "p99, or METRIC:p99",
        by, strbuf_text(&offered));
}

static struct runs borrow(const struct runs *runs)
{
    struct runs copy = {0};

    for (size_t i = 0; i < runs->count; i++)
        runs_add(&copy, runs->items[i]);
    return copy;
}

static struct run_comparison *comparison_new(const struct runs *base, const struct runs *candidate,
                                             double threshold)
{
    struct run_comparison *comparison = xmalloc(sizeof *comparison);

    *comparison = (struct run_comparison){
        .base = borrow(base), .candidate = borrow(candidate), .threshold = threshold};
    return comparison;
}

/* A section has its own part of the error rate, so its verdicts do not depend on the others. */
static size_t family_end(const struct matchups *matchups, size_t first)
{
    const struct matchup *items = matchups->items;
    const struct run *section = items[first].criteria.sections ? items[first].base.run : NULL;
    size_t end = first + 1;

    while (end < matchups->count &&
           (items[end].criteria.sections ? items[end].base.run : NULL) == section)
        end++;
    return end;
}

static void judge(const struct matchups *matchups, struct inquiry *inquiry,
                  struct run_comparison *comparison)
{
    for (size_t first = 0, end; first < matchups->count; first = end) {
        end = inquiry ? matchups->count : family_end(matchups, first);
        matchups_judge(&(struct matchups){.items = matchups->items + first, .count = end - first},
                       inquiry ? precedents_judge : NULL, inquiry, &comparison->comparisons);
    }
    comparison->geomean = geomean_of(matchups, &comparison->comparisons, comparison->threshold);
    strlist_extend(&comparison->only_base, &matchups->only_base);
    strlist_extend(&comparison->only_candidate, &matchups->only_candidate);
    strlist_extend(&comparison->missing, &matchups->missing);
}

int compare_runs(struct history *history, const struct runs *base, const struct runs *candidate,
                 const struct criteria *criteria, struct run_comparison **out, struct error *err)
{
    SCOPED(run_comparison) comparison = comparison_new(base, candidate, criteria->threshold);
    AUTO(matchups) struct matchups matchups = {0};
    struct inquiry inquiry = {.history = history, .base = base, .candidate = candidate, .err = err};

    if (!base->count || !candidate->count)
        return error_set(err, EINVAL, "a comparison needs a run on each side");
    match_runs(base, candidate, criteria, &matchups);

    int rc = check_measure(&matchups, criteria->by, err);
    if (rc < 0)
        return rc;
    judge(&matchups, &inquiry, comparison);
    rc = inquiry.rc < 0 ? inquiry.rc
                        : conditions_compare(comparison, &matchups, &criteria->allow, history, err);
    if (rc == 0)
        *out = TAKE(comparison);
    return rc;
}

static struct matchups match_each(const struct runs *runs, const struct gate_options *given)
{
    struct matchups matchups = {0};

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const struct criteria criteria = criteria_of_run(run, given);

        if (run->suite.base == SECTION_BASE_VARIANT)
            match_variants(run, &criteria, &matchups);
        else if (run->suite.base == SECTION_BASE_NONE)
            strlist_add(&matchups.only_candidate, run->suite.section);
    }
    return matchups;
}

struct run_comparison *compare_variants(const struct runs *runs, const struct gate_options *given)
{
    struct run_comparison *comparison = comparison_new(
        runs, runs, runs->count ? criteria_of_run(runs->items[0], given).threshold : 0);
    AUTO(matchups) struct matchups matchups = match_each(runs, given);

    comparison->of_variants = true;
    comparison->comparable = TRISTATE_YES;
    judge(&matchups, NULL, comparison);
    return comparison;
}

int compare_variants_check(const struct runs *runs, const struct gate_options *given,
                           struct error *err)
{
    AUTO(matchups) struct matchups matchups = match_each(runs, given);
    int rc = check_measure(&matchups, given->by, err);

    for (size_t i = 0; rc == 0 && i < runs->count; i++)
        rc = match_check_axis(runs->items[i], given->across, err);
    return rc;
}

const struct comparisons *run_comparison_judged(const struct run_comparison *comparison)
{
    return comparison->ratios.count ? &comparison->ratios : &comparison->comparisons;
}

int compare_selected(struct history *history, const char *project, const char *base,
                     const char *candidate, const struct criteria *criteria,
                     struct run_comparison **out, struct error *err)
{
    AUTO(runs) struct runs before = {0};
    AUTO(runs) struct runs after = {0};
    int rc = select_runs(history, project, base, &before, err);

    if (rc == 0)
        rc = select_runs(history, project, candidate, &after, err);
    if (rc == 0)
        rc = compare_runs(history, &before, &after, criteria, out, err);
    if (rc < 0)
        return rc;
    (*out)->owns_runs = true;
    before.count = after.count = 0;
    return 0;
}

void run_comparison_free(struct run_comparison *comparison)
{
    if (!comparison)
        return;
    if (!comparison->owns_runs)
        comparison->base.count = comparison->candidate.count = 0;
    runs_clear(&comparison->base);
    runs_clear(&comparison->candidate);
    comparisons_clear(&comparison->comparisons);
    comparisons_clear(&comparison->ratios);
    strlist_clear(&comparison->missing);
    strlist_clear(&comparison->only_base);
    strlist_clear(&comparison->only_candidate);
    fact_diff_clear(&comparison->environment);
    fact_diff_clear(&comparison->workload);
    strlist_clear(&comparison->cautions);
    free(comparison);
}
