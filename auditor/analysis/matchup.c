#include "auditor/analysis/matchup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"

/* They explain a time, and are compared only on request. */
static const char *const diagnostic_metrics[] = {
    METRIC_USER,
    METRIC_SYSTEM,
    METRIC_VOLUNTARY_SWITCHES,
    METRIC_INVOLUNTARY_SWITCHES,
    METRIC_MINOR_FAULTS,
    METRIC_MAJOR_FAULTS,
    METRIC_RUNQUEUE_WAIT,
    METRIC_MIGRATIONS,
};

static bool is_spoilt(const struct run *run)
{
    for (size_t i = 0; i < run->findings.count; i++)
        if (run->findings.items[i].status == FINDING_FAIL &&
            text_starts(run->findings.items[i].id, "noise."))
            return true;
    return false;
}

void contender_add(struct contender *contender, const struct run *run,
                   const struct benchmark *benchmark)
{
    contender->spoilt |= is_spoilt(run);
    *ARRAY_PUSH(contender->items, contender->count) = benchmark;
}

struct matchup *matchups_add(struct matchups *list, const char *name)
{
    struct matchup *added = ARRAY_PUSH(list->items, list->count);

    added->name = xstrdup(name);
    return added;
}

void matchups_clear(struct matchups *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].base.items);
        free(list->items[i].candidate.items);
    }
    free(list->items);
    *list = (struct matchups){0};
}

/* What is compared. */
struct measure {
    const struct metric *metric; /* the base's; NULL if it has none such */
    struct statistic statistic;
    const char *statistic_name; /* NULL for the plain median */
};

/* A load test reports its percentiles as metrics of their own, such as "latency_p99". */
static const struct metric *find_by_ending(const struct benchmark *benchmark, const char *ending)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const char *name = benchmark->metrics[i]->name;

        if (text_ends(name, ending) && strchr("_.-", name[strlen(name) - strlen(ending) - 1]))
            return benchmark->metrics[i];
    }
    return NULL;
}

static struct measure measure_named(const struct benchmark *benchmark, const char *by)
{
    struct measure measure = {by ? benchmark_find_metric(benchmark, by)
                                 : benchmark_primary(benchmark),
                              STATISTIC_MEDIAN, NULL};

    if (measure.metric || !by)
        return measure;
    const char *colon = strrchr(by, ':');
    struct statistic statistic;

    if (!statistic_parse(colon ? colon + 1 : by, &statistic))
        return measure;
    if (colon) {
        AUTO_FREE char *name = xstrndup(by, (size_t)(colon - by));

        return (struct measure){benchmark_find_metric(benchmark, name), statistic, colon + 1};
    }
    measure.metric = *by == 'p' ? find_by_ending(benchmark, by) : NULL;
    return measure.metric ? measure : (struct measure){benchmark_primary(benchmark), statistic, by};
}

bool benchmark_offers(const struct benchmark *benchmark, const char *by)
{
    return measure_named(benchmark, by).metric != NULL;
}

/* The metric of `other` that is `like` of `base`. Tools name their main figure differently. */
static const struct metric *counterpart(const struct benchmark *other, const struct benchmark *base,
                                        const struct metric *like)
{
    const struct metric *named = benchmark_find_metric(other, like->name);
    const struct metric *primary = benchmark_primary(other);

    if (named || !primary || like != benchmark_primary(base))
        return named;
    return benchmark_find_metric(base, primary->name) ? NULL : primary;
}

/* Why one contender cannot be compared on a metric of the base, or NULL if it can. */
static const char *obstacle(const struct matchup *matchup, const struct contender *contender,
                            const struct metric *like)
{
    for (size_t i = 0; i < contender->count; i++) {
        if (contender->items[i]->failed)
            return "failed, and a failure is never ranked";
        if (!like)
            continue;
        const struct metric *metric =
            counterpart(contender->items[i], matchup->base.items[0], like);

        if (!metric || !metric->summary.n)
            return "has no samples of this metric";
        if (!text_equal(metric->unit, like->unit))
            return "is measured in another unit";
        if (metric->higher_is_better != like->higher_is_better)
            return "disagrees on whether higher is better";
    }
    return NULL;
}

static bool is_of_interest(const struct matchup *matchup, size_t index)
{
    const struct metric *metric = matchup->base.items[0]->metrics[index];

    return text_index(metric->name, diagnostic_metrics, ARRAY_LEN(diagnostic_metrics)) < 0 &&
           !obstacle(matchup, &matchup->base, metric) &&
           !obstacle(matchup, &matchup->candidate, metric);
}

static const struct metric **counterparts(const struct matchup *matchup,
                                          const struct contender *contender,
                                          const struct metric *like)
{
    const struct metric **metrics = xcalloc(contender->count, sizeof *metrics);

    for (size_t i = 0; i < contender->count; i++)
        metrics[i] = counterpart(contender->items[i], matchup->base.items[0], like);
    return metrics;
}

struct judging {
    const struct criteria *criteria;
    contest_judge *judge;
    void *context;
    struct comparisons *out;
};

static struct comparison *add_comparison(const struct judging *judging,
                                         const struct matchup *matchup,
                                         const struct measure *measure)
{
    const struct metric *metric = measure->metric;
    const char *asked = judging->criteria->by ? judging->criteria->by : METRIC_WALL;
    AUTO_FREE char *name = metric && measure->statistic_name
                               ? xasprintf("%s:%s", metric->name, measure->statistic_name)
                               : xstrdup(metric ? metric->name : asked);
    struct comparison *added =
        comparisons_add(judging->out, matchup->name, matchup->base.items[0]->name,
                        matchup->candidate.items[0]->name, name, metric ? metric->unit : "");

    added->higher_is_better = metric && metric->higher_is_better;
    return added;
}

static bool is_upper_bound(const struct side *side)
{
    size_t bounds = 0, samples = 0;

    for (size_t i = 0; i < side->count; i++) {
        samples += side->metrics[i]->count;
        for (size_t j = 0; j < side->metrics[i]->count; j++)
            bounds += (side->metrics[i]->samples[j].flags & SAMPLE_UPPER_BOUND) != 0;
    }
    return 2 * bounds > samples;
}

/* If the larger value is only an upper bound, the truth may lie on either side of the other. */
static void doubt_upper_bounds(const struct contest *contest, struct comparison *comparison)
{
    const bool base_larger = comparison->base_value >= comparison->candidate_value;

    if (!is_upper_bound(base_larger ? &contest->base : &contest->candidate))
        return;
    comparison->verdict = VERDICT_INCONCLUSIVE;
    comparison->evidence = EVIDENCE_NONE;
    comparison->ratio = comparison->ci_low = comparison->ci_high = NAN;
    text_set(&comparison->reason, "both are too small to be read exactly");
}

static struct comparison *judge_measure(const struct judging *judging,
                                        const struct matchup *matchup,
                                        const struct measure *measure, size_t family)
{
    struct comparison *comparison = add_comparison(judging, matchup, measure);
    const char *base_obstacle = obstacle(matchup, &matchup->base, measure->metric);
    const char *candidate_obstacle = obstacle(matchup, &matchup->candidate, measure->metric);

    if (base_obstacle || candidate_obstacle || !measure->metric) {
        comparison->reason =
            candidate_obstacle
                ? xasprintf("the candidate %s", candidate_obstacle)
                : xasprintf("the base %s", base_obstacle ? base_obstacle : "lacks this metric");
        return comparison;
    }
    AUTO_FREE const struct metric **base = counterparts(matchup, &matchup->base, measure->metric);
    AUTO_FREE const struct metric **candidate =
        counterparts(matchup, &matchup->candidate, measure->metric);
    const struct contest contest = {
        matchup,
        {base, matchup->base.count, matchup->base.spoilt},
        {candidate, matchup->candidate.count, matchup->candidate.spoilt},
        {measure->statistic, ALPHA / (double)family}};
    struct effect effect = judging->judge(&contest, judging->context);

    verdict_record(&effect, judging->criteria->threshold, comparison);
    doubt_upper_bounds(&contest, comparison);
    return comparison;
}

static size_t count_all_comparisons(const struct matchups *list)
{
    size_t count = list->count;

    for (size_t i = 0; i < list->count; i++)
        for (size_t j = 1; j < list->items[i].base.items[0]->metric_count; j++)
            count += is_of_interest(&list->items[i], j);
    return count;
}

void matchups_judge(const struct matchups *list, const struct criteria *criteria,
                    contest_judge *judge, void *context, struct comparisons *out)
{
    const struct judging judging = {criteria, judge, context, out};
    /* The other metrics pay for their own number, and cost the primary ones no power. */
    size_t everything = count_all_comparisons(list);

    for (size_t i = 0; i < list->count; i++) {
        const struct matchup *matchup = &list->items[i];
        const struct benchmark *base = matchup->base.items[0];
        struct measure measure = measure_named(base, criteria->by);

        judge_measure(&judging, matchup, &measure, list->count)->primary = true;
        for (size_t j = 1; j < base->metric_count && !criteria->by; j++) {
            measure.metric = base->metrics[j];
            if (is_of_interest(matchup, j))
                judge_measure(&judging, matchup, &measure, everything);
        }
    }
}
