#include "auditor/analysis/comparison/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/comparison/paired.h"
#include "auditor/analysis/comparison/together.h"
#include "auditor/analysis/comparison/witness.h"
#include "auditor/analysis/run/disturbance.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"
#include "core/base/units.h"

/* They explain a time, and are compared only on request. */
static const char *const diagnostic_metrics[] = {
    METRIC_USER,
    METRIC_SYSTEM,
    METRIC_CPU,
    METRIC_CPU_TOGETHER,
    METRIC_VOLUNTARY_SWITCHES,
    METRIC_INVOLUNTARY_SWITCHES,
    METRIC_MINOR_FAULTS,
    METRIC_MAJOR_FAULTS,
    METRIC_RUNQUEUE_WAIT,
    METRIC_MIGRATIONS,
};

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

/* The exit codes of its executions, as a set. False if it has none. */
static bool note_exits(const struct contender *contender, bool seen[static UINT8_MAX + 1])
{
    bool any = false;

    for (size_t i = 0; i < contender->count; i++) {
        const struct benchmark *benchmark = contender->items[i];

        for (size_t j = 0; j < benchmark->execution_count && !benchmark->failed; j++)
            if (benchmark->executions[j].exit_code >= 0)
                any = seen[(uint8_t)benchmark->executions[j].exit_code] = true;
    }
    return any;
}

bool matchup_ends_differently(const struct matchup *matchup)
{
    bool base[UINT8_MAX + 1] = {0}, candidate[UINT8_MAX + 1] = {0};

    return note_exits(&matchup->base, base) && note_exits(&matchup->candidate, candidate) &&
           memcmp(base, candidate, sizeof base) != 0;
}

/* Why one contender cannot be compared on a metric of the base, or NULL if it can. */
static const char *obstacle(const struct matchup *matchup, const struct contender *contender,
                            const struct metric *like)
{
    for (size_t i = 0; i < contender->count; i++) {
        if (contender->items[i]->failed)
            return "failed, and a failure is never ranked";
        if (contender->items[i]->doubt)
            return contender->items[i]->doubt;
        if (!like)
            continue;
        const struct metric *metric =
            counterpart(contender->items[i], matchup->base.items[0], like);

        if (!metric || !metric_measured_count(metric))
            return "has no samples of this metric";
        if (contender_is_harness(contender) && metric->count == 1 &&
            !text_equal(metric->unit, UNIT_NS))
            return "is a harness, which picks how much work it does, and was counted only once";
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
           !matchup_ends_differently(matchup) && !obstacle(matchup, &matchup->base, metric) &&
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

static struct side side_of(const struct contender *contender, const struct metric *const *metrics)
{
    struct side side = {.metrics = metrics, .count = contender->count, .unrest = contender->unrest};

    for (size_t i = 0; i < side.count; i++)
        side.delay += metric_delay(contender->items[i], metrics[i]) / (double)side.count;
    return side;
}

struct judging {
    contest_judge *judge;
    void *context;
    struct comparisons *out;
};

static struct comparison *add_comparison(const struct judging *judging,
                                         const struct matchup *matchup,
                                         const struct measure *measure)
{
    const struct metric *metric = measure->metric;
    const char *asked = matchup->criteria.by ? matchup->criteria.by : METRIC_WALL;
    AUTO_FREE char *name = metric && measure->statistic_name
                               ? xasprintf("%s:%s", metric->name, measure->statistic_name)
                               : xstrdup(metric ? metric->name : asked);
    struct comparison *added =
        comparisons_add(judging->out, matchup->name, matchup->base.items[0]->name,
                        matchup->candidate.items[0]->name, name, metric ? metric->unit : "");

    added->higher_is_better = metric && metric->higher_is_better;
    added->ignored = matchup->ignored;
    added->threshold = matchup->criteria.threshold;
    added->tolerance = matchup->criteria.tolerance;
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
    comparison->ratio = comparison->ci_low = comparison->ci_high = comparison->loss_bound = NAN;
    text_set(&comparison->reason, "both are too small to be read exactly");
}

static double resolution_of(const struct side *side)
{
    double coarsest = 0;

    for (size_t i = 0; i < side->count; i++)
        coarsest = fmax(coarsest, side->metrics[i]->resolution);
    return coarsest;
}

/* On the best evidence that the design of the experiment allows. */
static struct effect effect_of(const struct judging *judging, const struct contest *contest)
{
    const bool within_run = matchup_is_within_run(contest->matchup);
    struct effect effect = within_run ? paired_effect(contest) : EFFECT_UNKNOWN;

    if (effect.basis == BASIS_NONE)
        effect = judging->judge && !within_run ? judging->judge(contest, judging->context)
                                               : effect_of_runs(&contest->base, &contest->candidate,
                                                                NULL, &contest->question);
    /* Any work takes some time, so two times of 0 were rounded, even if their resolution is
     * unknown. */
    const bool rounded_away = text_equal(contest->base.metrics[0]->unit, UNIT_NS) &&
                              effect.base_value == 0 && effect.candidate_value == 0;

    effect_allow_for_rounding(&effect, fmax(resolution_of(&contest->base), rounded_away),
                              fmax(resolution_of(&contest->candidate), rounded_away));
    return effect;
}

/* A pass needs every benchmark to clear, so this bound is not widened for their number. */
static double loss_bound(const struct judging *judging, struct contest contest, double alpha)
{
    contest.question.alpha = 2 * alpha;

    const struct interval ratio = effect_of(judging, &contest).ratio;
    const double loss = contest.base.metrics[0]->higher_is_better ? 1 - ratio.low : ratio.high - 1;
    return isfinite(loss) ? loss : loss < 0 ? -1 : NAN;
}

/* NULL if the matchup can be compared on that metric. */
static char *explain_obstacle(const struct matchup *matchup, const struct metric *metric)
{
    const char *base = obstacle(matchup, &matchup->base, metric);
    const char *candidate = obstacle(matchup, &matchup->candidate, metric);

    if (candidate)
        return xasprintf("the candidate %s", candidate);
    if (base || !metric)
        return xasprintf("the base %s", base ? base : "lacks this metric");
    return matchup_ends_differently(matchup)
               ? xstrdup("they ended with different exit statuses, so they did different work")
               : NULL;
}

/* The usual remedy is to interleave the sides, which those of one harness cannot be. */
static void advise_repeating(const struct matchup *matchup, struct comparison *comparison)
{
    if (!matchup_is_within_variant(matchup) || comparison->evidence != EVIDENCE_FLOOR)
        return;

    AUTO_FREE char *reason =
        xasprintf("%.*s; for a narrower interval, repeat the harness (`wrap -r %d`)",
                  (int)strcspn(comparison->reason, ";"), comparison->reason, RUN_PROCESSES_MAX);
    text_set(&comparison->reason, reason);
}

static void judge_measure(const struct judging *judging, const struct matchup *matchup,
                          const struct measure *measure, bool primary, size_t family)
{
    const double share = matchup->criteria.error_share;
    const double alpha = ALPHA * (share > 0 ? share : 1);
    const size_t sections = matchup->criteria.sections ? matchup->criteria.sections : 1;
    struct comparison *comparison = add_comparison(judging, matchup, measure);

    comparison->primary = primary;
    comparison->reason = explain_obstacle(matchup, measure->metric);
    if (comparison->reason || !measure->metric)
        return;

    AUTO_FREE const struct metric **base = counterparts(matchup, &matchup->base, measure->metric);
    AUTO_FREE const struct metric **candidate =
        counterparts(matchup, &matchup->candidate, measure->metric);
    const struct contest contest = {matchup,
                                    side_of(&matchup->base, base),
                                    side_of(&matchup->candidate, candidate),
                                    {measure->statistic, alpha / (double)(family * sections)}};
    const struct effect effect = effect_of(judging, &contest);

    verdict_record(&effect, comparison->threshold, comparison);
    advise_repeating(matchup, comparison);
    comparison->confidence = 1 - contest.question.alpha;
    if (primary)
        comparison->loss_bound = loss_bound(judging, contest, alpha);
    doubt_upper_bounds(&contest, comparison);
}

static void add_to_reason(struct comparison *comparison, const char *before, const char *after)
{
    AUTO_FREE char *reason = xasprintf("%s%s%s", before, comparison->reason, after);

    text_set(&comparison->reason, reason);
}

/* Returns whether it went by the rounds together, and not by `measure`. */
static bool judge_primary(const struct judging *judging, const struct matchup *matchup,
                          const struct measure *measure, size_t family)
{
    const enum run_order order =
        matchup_is_within_run(matchup) ? matchup->base.run->order : ORDER_NONE;
    const bool shared = order == ORDER_TOGETHER && together_answers(matchup->criteria.by);
    AUTO_FREE char *obstacle = shared ? together_obstacle(matchup, true) : NULL;
    const struct measure together = measure_named(matchup->base.items[0], METRIC_CPU_TOGETHER);

    judge_measure(judging, matchup, shared && !obstacle ? &together : measure, true, family);

    struct comparison *comparison = &judging->out->items[judging->out->count - 1];
    if (obstacle && !isnan(comparison->base_value)) {
        AUTO_FREE char *why = xasprintf("the ordinary rounds decide, as %s: ", obstacle);

        add_to_reason(comparison, why, "");
    } else if (order == ORDER_INTERLEAVED && comparison->verdict == VERDICT_INCONCLUSIVE &&
               !isnan(comparison->ci_high) && together_would_suit(matchup)) {
        add_to_reason(comparison, "", "; if they can run at once, `--order together` is quicker");
    }
    return shared && !obstacle;
}

void matchups_judge(const struct matchups *list, contest_judge *judge, void *context,
                    struct comparisons *out)
{
    const struct judging judging = {judge, context, out};
    size_t everything = list->count;

    /* The other metrics pay for their own number, and cost the primary ones no power. */
    for (size_t i = 0; i < list->count; i++)
        for (size_t j = 1; j < list->items[i].base.items[0]->metric_count; j++)
            everything += is_of_interest(&list->items[i], j);
    for (size_t i = 0; i < list->count; i++) {
        const struct matchup *matchup = &list->items[i];
        const struct benchmark *base = matchup->base.items[0];
        struct measure measure = measure_named(base, matchup->criteria.by);
        const size_t first = out->count;
        const bool together = judge_primary(&judging, matchup, &measure, list->count);

        for (size_t j = together ? 0 : 1; j < base->metric_count; j++) {
            const struct measure other = {base->metrics[j], STATISTIC_MEDIAN, NULL};
            const bool witness =
                other.metric != measure.metric && text_equal(other.metric->unit, UNIT_SIMULATED);

            if ((!matchup->criteria.by || witness) && is_of_interest(matchup, j))
                judge_measure(&judging, matchup, &other, false, everything);
        }
        witness_instructions(out, first);
    }
}

void judge_pair(const struct grid *grid, size_t base, size_t candidate,
                const struct criteria *criteria, struct comparisons *out)
{
    AUTO(matchups) struct matchups pair = {0};
    const struct measure measure = measure_named(grid->run->benchmarks[base], criteria->by);

    match_pair(grid, base, candidate, criteria, &pair);
    judge_primary(&(struct judging){.out = out}, pair.items, &measure, 1);
}
