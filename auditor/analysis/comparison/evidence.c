#include "auditor/analysis/comparison/evidence.h"

#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/run/disturbance.h"
#include "core/base/text.h"

/* What the samples that belong together have in common. */
static uint32_t partner_of(const struct side *side, uint32_t process, bool simultaneous)
{
    const struct benchmark *benchmark = side->items[0];

    if (process >= benchmark->execution_count)
        return process;
    return simultaneous                       ? benchmark->executions[process].sequence
           : side->run->order == ORDER_BLOCKS ? benchmark->executions[process].block
                                              : benchmark->executions[process].round;
}

static struct metric *regrouped(const struct side *side, const struct metric *metric,
                                bool simultaneous)
{
    struct metric *paired = metric_new(metric->name, metric->unit, metric->higher_is_better);

    for (const struct sample *one = metric->samples; one < metric->samples + metric->count; one++)
        metric_add(paired, one->value, partner_of(side, one->process, simultaneous), one->flags);
    return paired;
}

struct metric *metric_by_round(const struct side *side, const struct metric *metric)
{
    return regrouped(side, metric, false);
}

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

static bool ran_together(const struct benchmark *benchmark, const struct metric *metric)
{
    return metric->count && metric->samples->process < benchmark->execution_count &&
           benchmark->executions[metric->samples->process].together;
}

/* For each round with a measured sample of the metric, its layout; NULL if there are no layouts. */
static uint32_t *layouts_of(const struct side *side, const struct metric *metric, bool simultaneous)
{
    const struct benchmark *benchmark = side->items[0];
    AUTO_FREE uint32_t *layouts = NULL;
    const struct sample *last = NULL;
    size_t count = 0;
    bool any = false;

    for (const struct sample *one = metric->samples; one < metric->samples + metric->count; one++) {
        if (!sample_is_measured(one) || (last && partner_of(side, one->process, simultaneous) ==
                                                     partner_of(side, last->process, simultaneous)))
            continue;
        last = one;
        *ARRAY_PUSH(layouts, count) = one->process < benchmark->execution_count
                                          ? benchmark->executions[one->process].layout
                                          : 0;
        any |= layouts[count - 1] != 0;
    }
    return any ? TAKE(layouts) : NULL;
}

static struct metric *moved_samples(const struct side *side, const struct metric *metric)
{
    const struct benchmark *benchmark = side->items[0];
    struct metric *moved = metric_new(metric->name, metric->unit, metric->higher_is_better);

    for (const struct sample *one = metric->samples; one < metric->samples + metric->count; one++)
        if (one->process < benchmark->execution_count && benchmark->executions[one->process].layout)
            metric_add(moved, one->value, one->process, one->flags);
    return moved;
}

/*
 * A mean or a percentile is taken over the samples of all layouts, without the builds as they are.
 * Those samples repeat their layouts, so the error of the median over layouts is added.
 */
static struct effect pooled_over_layouts(const struct sides *sides, const struct metric *base,
                                         const struct metric *candidate, const struct aim *aim,
                                         const struct effect *median)
{
    SCOPED(metric) before = moved_samples(&sides->base, base);
    SCOPED(metric) after = moved_samples(&sides->candidate, candidate);
    struct effect effect = effect_of_rounds(before, after, NULL, aim);
    struct interval *ratio = &effect.ratio;
    const double arm = (median->ratio.high - median->ratio.low) / 2;

    ratio->low = ratio->center - hypot(ratio->center - ratio->low, arm);
    ratio->high = ratio->center + hypot(ratio->high - ratio->center, arm);
    effect.layouts = effect.evidence ? median->layouts : 0;
    effect.as_built = INTERVAL_UNKNOWN;
    return effect;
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

    SCOPED(metric) before = regrouped(&sides->base, base, together);
    SCOPED(metric) after = regrouped(&sides->candidate, candidate, together);
    AUTO_FREE uint32_t *layouts = layouts_of(&sides->base, base, together);
    struct effect effect = effect_of_rounds(before, after, layouts, aim);
    if (layouts && effect.evidence == EVIDENCE_SAMPLES) {
        const struct effect median =
            effect_of_rounds(before, after, layouts, &(struct aim){STATISTIC_MEDIAN, aim->alpha});

        if (median.layouts)
            effect = pooled_over_layouts(sides, base, candidate, aim, &median);
    }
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
                                .iterated = is_iterated(side)};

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
    struct effect effect =
        one_run ? unrounded_pairs(sides, *base.metrics, *candidate.metrics, aim) : EFFECT_UNKNOWN;

    if (effect.evidence == EVIDENCE_NONE)
        effect = inquiry && !one_run
                     ? precedents_effect(inquiry, &sides->base, &base, &candidate, aim)
                     : effect_of_runs(&base, &candidate, NULL, aim);
    return rounded(effect, like->unit, steps[0], steps[1]);
}
