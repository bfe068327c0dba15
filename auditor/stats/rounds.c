/* The effect between variants that took turns: whatever drifts hits both sides of a round alike. */
#include <math.h>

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
    struct interval difference = interval_paired(differences, count, alpha);

    return transform_ratio(transform, &difference,
                           transform == TRANSFORM_LOG ? 1 : values_mean(base, count));
}

/* Moves the values of the rounds that both sides completed to the front, and counts them. */
static size_t pair_up(const struct processes *base, double *base_values,
                      const struct processes *candidate, double *candidate_values,
                      uint32_t *layouts)
{
    size_t rounds = 0;

    for (size_t i = 0, j = 0; i < base->count && j < candidate->count;) {
        if (base->items[i].number < candidate->items[j].number) {
            i++;
        } else if (base->items[i].number > candidate->items[j].number) {
            j++;
        } else {
            if (layouts)
                layouts[rounds] = layouts[i];
            base_values[rounds] = base_values[i++];
            candidate_values[rounds++] = candidate_values[j++];
        }
    }
    return rounds;
}

static double mean_level(enum transform transform, const double *values, size_t count, double near)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += transform_apply(transform, values[i]);
    return transform_undo(transform, sum / (double)count, near);
}

/* The rounds that both sides completed. */
struct pairs_seen {
    const double *base, *candidate;
    const uint32_t *layouts; /* of each */
    size_t count;
};

/* Fills two arrays with the values of that layout's rounds, and counts them. */
static size_t rounds_in(const struct pairs_seen *all, uint32_t layout, double *base,
                        double *candidate)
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
static void judge_layouts(const struct pairs_seen *all, double alpha, struct effect *effect)
{
    const enum transform transform =
        transform_for(all->base, all->count, all->candidate, all->count);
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
    const struct interval difference = interval_student(&change, alpha);
    const size_t as_built = rounds_in(all, 0, base, candidate);
    effect->ratio = transform_ratio(transform, &difference, values_mean(all->base, all->count));
    effect->freedom = change.freedom;
    effect->layouts = count;
    effect->as_built = as_built > 1
                           ? ratio_of_pairs(base, candidate, as_built, ALPHA)
                           : (struct interval){as_built ? *candidate / *base : NAN, NAN, NAN};
}

static bool judge_paired(const struct processes *base, const struct processes *candidate,
                         uint32_t *layouts, const struct aim *aim, struct effect *effect)
{
    AUTO_FREE double *before = processes_reduce(base, aim->statistic);
    AUTO_FREE double *after = processes_reduce(candidate, aim->statistic);
    size_t rounds = before && after ? pair_up(base, before, candidate, after, layouts) : 0;

    if (rounds < 2)
        return false;
    effect->ratio = ratio_of_pairs(before, after, rounds,
                                   aim->alpha * (rounds <= FEW_ROUNDS_MAX ? FEW_ROUNDS_SHARE : 1));
    if (rounds < RANKED_MIN) {
        enum transform transform = transform_for(before, rounds, after, rounds);

        effect->base_value = mean_level(transform, before, rounds, effect->base_value);
        effect->candidate_value = mean_level(transform, after, rounds, effect->candidate_value);
    }
    effect->evidence = EVIDENCE_ROUNDS;
    effect->base_count = effect->candidate_count = rounds;
    effect->freedom = (double)rounds - 1;
    if (layouts)
        judge_layouts(&(struct pairs_seen){before, after, layouts, rounds}, aim->alpha, effect);
    return rounds >= TIED_ROUNDS_MIN || effect->ratio.low < effect->ratio.high;
}

/* A round of one sample has no tail of its own, so a percentile or mean is taken over them all. */
static bool judge_unpaired(const struct processes *base, const struct processes *candidate,
                           const struct aim *aim, struct effect *effect)
{
    if (base->value_count < TIED_ROUNDS_MIN || candidate->value_count < TIED_ROUNDS_MIN)
        return false;
    enum transform transform =
        transform_for(base->values, base->value_count, candidate->values, candidate->value_count);
    struct estimate from =
        transform_estimate(transform, aim->statistic, base->values, base->value_count);
    struct estimate to =
        transform_estimate(transform, aim->statistic, candidate->values, candidate->value_count);
    struct estimate change = estimate_difference(&from, &to);
    struct interval difference = interval_student(&change, aim->alpha);

    effect->ratio = transform_ratio(transform, &difference, effect->base_value);
    effect->evidence = EVIDENCE_SAMPLES;
    effect->freedom = change.freedom;
    effect->base_count = base->value_count;
    effect->candidate_count = candidate->value_count;
    return true;
}

struct effect effect_of_rounds(const struct metric *base, const struct metric *candidate,
                               uint32_t *layouts, const struct aim *aim)
{
    AUTO(processes) struct processes before = processes_of(base);
    AUTO(processes) struct processes after = processes_of(candidate);
    struct effect effect = {
        .base_value = statistic_of(aim->statistic, before.values, before.value_count),
        .candidate_value = statistic_of(aim->statistic, after.values, after.value_count),
    };
    bool pairs = statistic_is_median(aim->statistic) || processes_iterate(&before) ||
                 before.value_count < TIED_ROUNDS_MIN;

    if (isnan(effect.base_value) || isnan(effect.candidate_value) ||
        !(pairs ? judge_paired(&before, &after, layouts, aim, &effect)
                : judge_unpaired(&before, &after, aim, &effect)))
        return EFFECT_UNKNOWN;
    if (!unit_counts_things(base->unit))
        effect_allow_for_modes(&effect, before.count, after.count, 0, aim->alpha);
    return effect;
}
