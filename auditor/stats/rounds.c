/* The effect between variants that took turns: whatever drifts hits both sides of a round alike. */
#include <math.h>
#include <stdlib.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"
#include "auditor/stats/transform.h"
#include "core/model/benchmark.h"

enum {
    TIED_ROUNDS_MIN = 3, /* two equal differences are too often the work of a coarse clock */
    FEW_ROUNDS_MAX = 3,
};

/* Noise often has two levels, so few rounds agree by chance more often than Student's t allows. */
#define FEW_ROUNDS_SHARE 0.75 /* of the error rate */

static enum transform transform_for(const double *base, size_t base_count, const double *candidate,
                                    size_t candidate_count)
{
    return values_positive(base, base_count) && values_positive(candidate, candidate_count)
               ? TRANSFORM_LOG
               : TRANSFORM_NONE;
}

struct interval ratio_of_pairs(const double *base, const double *candidate, size_t count,
                               double alpha)
{
    enum transform transform = transform_for(base, count, candidate, count);
    AUTO_FREE double *differences = xcalloc(count, sizeof *differences);

    for (size_t i = 0; i < count; i++)
        differences[i] =
            transform_apply(transform, candidate[i]) - transform_apply(transform, base[i]);
    return transform_ratio(transform, interval_paired(differences, count, alpha),
                           values_mean(base, count));
}

/* The rounds that both sides completed, with each side's statistic. */
struct paired {
    double *base, *candidate;
    uint32_t *layouts;
    size_t count;
    enum transform transform;
};

/* None if a process is too short for the statistic. */
static struct paired pair_up(const struct processes *base, const struct processes *candidate,
                             struct statistic statistic)
{
    struct paired all = {.base = processes_reduce(base, statistic),
                         .candidate = processes_reduce(candidate, statistic),
                         .layouts = xcalloc(base->count, sizeof *all.layouts)};

    for (size_t i = 0, j = 0;
         all.base && all.candidate && i < base->count && j < candidate->count;) {
        const uint32_t first = base->items[i].number, second = candidate->items[j].number;

        if (first == second) {
            all.layouts[all.count] = base->items[i].layout;
            all.base[all.count] = all.base[i];
            all.candidate[all.count++] = all.candidate[j];
        }
        i += first <= second;
        j += second <= first;
    }
    all.transform = transform_for(all.base, all.count, all.candidate, all.count);
    return all;
}

static void paired_clear(struct paired *all)
{
    free(all->base);
    free(all->candidate);
    free(all->layouts);
}

static bool has_layouts(const struct processes *rounds)
{
    for (size_t i = 0; i < rounds->count; i++)
        if (rounds->items[i].layout)
            return true;
    return false;
}

static double mean_level(enum transform transform, const double *values, size_t count, double near)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += transform_apply(transform, values[i]);
    return transform_undo(transform, sum / (double)count, near);
}

/* Fills two arrays with the values of that layout's rounds, and counts them. */
static size_t rounds_in(const struct paired *all, uint32_t layout, double *base, double *candidate)
{
    size_t count = 0;

    for (size_t i = 0; i < all->count; i++) {
        base[count] = all->base[i];
        candidate[count] = all->candidate[i];
        count += all->layouts[i] == layout;
    }
    return count;
}

/*
 * A layout counts once, as the median of its rounds, however many those are. Most of what layouts
 * do comes from the offset in a cache line, so each offset gets the same weight. Until all offsets
 * have been seen, the effect is left as it is.
 */
static void judge_layouts(const struct paired *all, double alpha, struct effect *effect)
{
    const enum transform transform = all->transform;
    AUTO_FREE double *base = xcalloc(all->count, sizeof *base);
    AUTO_FREE double *candidate = xcalloc(all->count, sizeof *candidate);
    AUTO_FREE double *changes = xcalloc(all->count, sizeof *changes);
    AUTO_FREE size_t *offsets = xcalloc(all->count, sizeof *offsets);
    AUTO_FREE bool *done = xcalloc(all->count, sizeof *done);
    size_t count = 0;
    unsigned seen = 0;

    for (size_t first = 0; first < all->count; first++) {
        const uint32_t layout = all->layouts[first];

        if (!layout || done[first])
            continue;
        for (size_t i = first; i < all->count; i++)
            done[i] |= all->layouts[i] == layout;

        const size_t rounds = rounds_in(all, layout, base, candidate);
        for (size_t i = 0; i < rounds; i++)
            candidate[i] =
                transform_apply(transform, candidate[i]) - transform_apply(transform, base[i]);
        changes[count] = values_median(candidate, rounds);
        seen |= 1U << (offsets[count++] = layout % LAYOUT_SET);
    }
    if (seen + 1 != 1U << LAYOUT_SET)
        return;

    const struct estimate change = estimate_stratified(changes, offsets, count, LAYOUT_SET);
    const size_t as_built = rounds_in(all, 0, base, candidate);
    effect->ratio = transform_ratio(transform, interval_student(&change, alpha),
                                    values_mean(all->base, all->count));
    effect->freedom = change.freedom;
    effect->layouts = count;
    effect->as_built = as_built > 1
                           ? ratio_of_pairs(base, candidate, as_built, ALPHA)
                           : (struct interval){as_built ? *candidate / *base : NAN, NAN, NAN};
}

static struct effect effect_by_pairs(const struct processes *base,
                                     const struct processes *candidate, const struct aim *aim)
{
    AUTO(paired) struct paired all = pair_up(base, candidate, aim->statistic);

    if (all.count < 2)
        return EFFECT_UNKNOWN;

    const double alpha = aim->alpha * (all.count <= FEW_ROUNDS_MAX ? FEW_ROUNDS_SHARE : 1);
    struct effect effect = {
        .evidence = EVIDENCE_ROUNDS,
        .base_count = all.count,
        .candidate_count = all.count,
        .base_value = statistic_of(aim->statistic, base->values, base->value_count),
        .candidate_value = statistic_of(aim->statistic, candidate->values, candidate->value_count),
        .ratio = ratio_of_pairs(all.base, all.candidate, all.count, alpha),
        .freedom = (double)all.count - 1};
    if (all.count < RANKED_MIN) {
        effect.base_value = mean_level(all.transform, all.base, all.count, effect.base_value);
        effect.candidate_value =
            mean_level(all.transform, all.candidate, all.count, effect.candidate_value);
    }
    if (has_layouts(base))
        judge_layouts(&all, aim->alpha, &effect);
    return all.count >= TIED_ROUNDS_MIN || effect.ratio.low < effect.ratio.high ? effect
                                                                                : EFFECT_UNKNOWN;
}

/* With `over_layouts`, those of the build as it is are left out. */
static double *samples_of(const struct processes *rounds, bool over_layouts, size_t *out_count)
{
    double *values = xcalloc(rounds->value_count, sizeof *values);

    *out_count = 0;
    for (const struct process *one = rounds->items; one < rounds->items + rounds->count; one++)
        for (size_t i = 0; i < one->count && (one->layout || !over_layouts); i++)
            values[(*out_count)++] = one->values[i];
    return values;
}

/*
 * A round of one sample has no tail of its own, so a percentile or mean is taken over them all.
 * Samples repeat their layouts, so the error of the median over layouts is added.
 */
static struct effect effect_by_samples(const struct processes *base,
                                       const struct processes *candidate, const struct aim *aim)
{
    const struct effect median =
        has_layouts(base)
            ? effect_by_pairs(base, candidate, &(struct aim){STATISTIC_MEDIAN, aim->alpha})
            : EFFECT_UNKNOWN;
    struct effect effect = {
        .evidence = EVIDENCE_SAMPLES, .layouts = median.layouts, .as_built = INTERVAL_UNKNOWN};
    AUTO_FREE double *before = samples_of(base, median.layouts, &effect.base_count);
    AUTO_FREE double *after = samples_of(candidate, median.layouts, &effect.candidate_count);
    const size_t m = effect.base_count, n = effect.candidate_count;

    effect.base_value = statistic_of(aim->statistic, before, m);
    effect.candidate_value = statistic_of(aim->statistic, after, n);
    if (m < TIED_ROUNDS_MIN || n < TIED_ROUNDS_MIN ||
        isnan(effect.base_value + effect.candidate_value))
        return EFFECT_UNKNOWN;

    const enum transform transform = transform_for(before, m, after, n);
    const struct estimate from = transform_estimate(transform, aim->statistic, before, m);
    const struct estimate to = transform_estimate(transform, aim->statistic, after, n);
    const struct estimate change = estimate_difference(&from, &to);
    struct interval *ratio = &effect.ratio;
    *ratio = transform_ratio(transform, interval_student(&change, aim->alpha), effect.base_value);
    effect.freedom = change.freedom;
    if (median.layouts) {
        const double arm = (median.ratio.high - median.ratio.low) / 2;

        ratio->low = ratio->center - hypot(ratio->center - ratio->low, arm);
        ratio->high = ratio->center + hypot(ratio->high - ratio->center, arm);
    }
    return effect;
}

struct effect effect_of_rounds(const struct processes *base, const struct processes *candidate,
                               const struct aim *aim)
{
    const bool pairs = statistic_is_median(aim->statistic) || processes_iterate(base) ||
                       base->value_count < TIED_ROUNDS_MIN;
    struct effect effect =
        pairs ? effect_by_pairs(base, candidate, aim) : effect_by_samples(base, candidate, aim);

    if (!unit_counts_things(base->unit))
        effect_allow_for_modes(&effect, base->count, candidate->count, 0, aim->alpha);
    return effect;
}
