#include "auditor/analysis/compare.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/conditions.h"
#include "auditor/analysis/select.h"
#include "auditor/analysis/variants.h"
#include "auditor/stats/verdict.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    PEERS_MAX = 30 /* enough to know the spread, and recent enough to still hold */
};

static struct contender gather(const struct runs *runs, const char *name)
{
    struct contender contender = {0};

    for (size_t i = 0; i < runs->count; i++) {
        const struct benchmark *benchmark = run_find_benchmark(runs->items[i], name);

        if (benchmark)
            contender_add(&contender, runs->items[i], benchmark);
    }
    return contender;
}

/* The first run that has a benchmark of that name, or NULL. */
static const struct run *first_with(const struct runs *runs, const char *name)
{
    for (size_t i = 0; i < runs->count; i++)
        if (run_find_benchmark(runs->items[i], name))
            return runs->items[i];
    return NULL;
}

/* Each once, in the order of their first appearance. */
static struct strlist benchmark_names(const struct runs *runs)
{
    struct strlist names = {0};

    for (size_t i = 0; i < runs->count; i++)
        for (size_t j = 0; j < runs->items[i]->benchmark_count; j++)
            if (first_with(runs, runs->items[i]->benchmarks[j]->name) == runs->items[i])
                strlist_add(&names, runs->items[i]->benchmarks[j]->name);
    return names;
}

static void add_matchup(const struct run_comparison *comparison, const char *base,
                        const char *candidate, struct matchups *out)
{
    struct matchup *matchup = matchups_add(out, candidate);

    matchup->base = gather(&comparison->base, base);
    matchup->candidate = gather(&comparison->candidate, candidate);
}

static void match_benchmarks(struct run_comparison *comparison, struct matchups *out)
{
    AUTO(strlist) struct strlist base = benchmark_names(&comparison->base);
    AUTO(strlist) struct strlist candidate = benchmark_names(&comparison->candidate);

    if (base.count == 1 && candidate.count == 1) {
        add_matchup(comparison, base.items[0], candidate.items[0], out);
        return;
    }
    for (size_t i = 0; i < base.count; i++) {
        if (first_with(&comparison->candidate, base.items[i]))
            add_matchup(comparison, base.items[i], base.items[i], out);
        else
            strlist_add(&comparison->only_base, base.items[i]);
    }
    for (size_t i = 0; i < candidate.count; i++)
        if (!first_with(&comparison->base, candidate.items[i]))
            strlist_add(&comparison->only_candidate, candidate.items[i]);
}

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
    return error_set(err, EINVAL,
                     "no benchmark has the metric '%s'; --by takes %smean, a percentile such as "
                     "p99, or METRIC:p99",
                     by, strbuf_text(&offered));
}

struct inquiry {
    struct history *history;
    const struct run_comparison *comparison;
    struct error *err;
    int rc; /* of the first failure to read the history */
};

/* NaN for a statistic that summaries do not keep. */
static double summary_value(const struct summary *summary, struct statistic statistic)
{
    if (statistic.mean)
        return summary->mean;
    if (statistic_is_median(statistic))
        return summary->median;
    return statistic.quantile == 0.95   ? summary->p95
           : statistic.quantile == 0.99 ? summary->p99
                                        : NAN;
}

/*
 * Fingerprints miss a change to a script or its input. A run after the base that lands beside a
 * far-off candidate has most likely measured the same change, which must not pass for noise.
 */
static bool repeats_candidate(const struct contest *contest, double value)
{
    double base = summary_value(&contest->base.metrics[0]->summary, contest->question.statistic);
    double candidate =
        summary_value(&contest->candidate.metrics[0]->summary, contest->question.statistic);
    double gap = fabs(log(candidate / base));

    return gap > log1p(FLOOR_CHANGE) && fabs(log(value / candidate)) < gap / 5;
}

/* Fills `values`, oldest first, from the runs like the base that are on neither side. */
static size_t find_precedents(struct inquiry *inquiry, const struct contest *contest,
                              double values[static PEERS_MAX])
{
    const struct run_comparison *comparison = inquiry->comparison;
    const struct benchmark *base = contest->matchup->base.items[0];
    const struct run *run = first_with(&comparison->base, base->name);
    AUTO(peers) struct peers peers = {0};
    size_t count = 0;

    if (!inquiry->history || inquiry->rc < 0)
        return 0;
    inquiry->rc = history_peers(inquiry->history, run, base, contest->base.metrics[0], PEERS_MAX,
                                &peers, inquiry->err);
    for (size_t i = peers.count; i-- > 0;) {
        const struct peer *peer = &peers.items[i];
        double value = summary_value(&peer->summary, contest->question.statistic);

        if (isfinite(value) && !runs_hold(&comparison->base, peer->id) &&
            !runs_hold(&comparison->candidate, peer->id) &&
            !(peer->started_ns > run->started_ns && repeats_candidate(contest, value)))
            values[count++] = value;
    }
    return count;
}

static struct effect judge_runs(const struct contest *contest, void *context)
{
    struct inquiry *inquiry = context;
    const struct runs *base = &inquiry->comparison->base;
    const struct runs *candidate = &inquiry->comparison->candidate;
    double values[PEERS_MAX];

    /* Two benchmarks that were picked from one run keep the evidence of its rounds. */
    if (base->count == 1 && candidate->count == 1 && runs_hold(candidate, base->items[0]->id) &&
        !text_equal(contest->matchup->base.items[0]->name, contest->matchup->name))
        return variants_effect(base->items[0], contest);
    const struct precedents precedents = {values, find_precedents(inquiry, contest, values)};

    return effect_of_runs(&contest->base, &contest->candidate, &precedents, &contest->question);
}

static bool is_in_geomean(const struct comparison *comparison)
{
    return comparison->primary && comparison->ratio > 0;
}

/*
 * The benchmarks of one run share its drift, so their errors do not average out. But the intervals
 * hold together, by Bonferroni, and so the means of their ends enclose the mean however they
 * depend.
 */
static struct geomean geomean_of(const struct comparisons *list, double threshold)
{
    struct geomean mean = {.ratio = NAN, .ci_low = NAN, .ci_high = NAN, .higher_is_better = true};
    struct interval sum = {0};

    for (size_t i = 0; i < list->count; i++) {
        if (is_in_geomean(&list->items[i])) {
            mean.count++;
            mean.higher_is_better &= list->items[i].higher_is_better;
        }
    }
    if (mean.count < 2)
        return mean;
    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[i];
        bool inverted = one->higher_is_better != mean.higher_is_better;

        if (!is_in_geomean(one))
            continue;
        sum.center += inverted ? -log(one->ratio) : log(one->ratio);
        sum.low += inverted ? -log(one->ci_high) : log(one->ci_low);
        sum.high += inverted ? -log(one->ci_low) : log(one->ci_high);
    }
    mean.ratio = exp(sum.center / (double)mean.count);
    if (isfinite(sum.low + sum.high)) {
        mean.ci_low = exp(sum.low / (double)mean.count);
        mean.ci_high = exp(sum.high / (double)mean.count);
    }
    mean.verdict = verdict_of(&(struct interval){mean.ratio, mean.ci_low, mean.ci_high}, threshold,
                              mean.higher_is_better);
    return mean;
}

static struct runs borrow(const struct runs *runs)
{
    struct runs copy = {0};

    for (size_t i = 0; i < runs->count; i++)
        runs_add(&copy, runs->items[i]);
    return copy;
}

int compare_runs(struct history *history, const struct runs *base, const struct runs *candidate,
                 const struct criteria *criteria, struct run_comparison **out, struct error *err)
{
    SCOPED(run_comparison) comparison = xcalloc(1, sizeof *comparison);
    AUTO(matchups) struct matchups matchups = {0};
    struct inquiry inquiry = {history, comparison, err, 0};

    if (!base->count || !candidate->count)
        return error_set(err, EINVAL, "a comparison needs a run on each side");
    comparison->base = borrow(base);
    comparison->candidate = borrow(candidate);
    comparison->threshold = criteria->threshold;
    match_benchmarks(comparison, &matchups);
    int rc = check_measure(&matchups, criteria->by, err);

    if (rc < 0)
        return rc;
    matchups_judge(&matchups, criteria, judge_runs, &inquiry, &comparison->comparisons);
    if (inquiry.rc < 0)
        return inquiry.rc;
    comparison->geomean = geomean_of(&comparison->comparisons, criteria->threshold);
    rc = conditions_compare(comparison, &matchups, &criteria->allow, history, err);
    if (rc < 0)
        return rc;
    *out = TAKE(comparison);
    return 0;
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
    strlist_clear(&comparison->only_base);
    strlist_clear(&comparison->only_candidate);
    fact_diff_clear(&comparison->environment);
    fact_diff_clear(&comparison->workload);
    strlist_clear(&comparison->cautions);
    free(comparison);
}
