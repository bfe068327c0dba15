#include "auditor/analysis/comparison/geomean.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/evidence.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"

enum {
    ROUNDS_MIN = 3
};

struct term {
    const struct sides *sides;
    const struct comparison *comparison;
    double sign; /* -1 where its ratio goes in inverted */
};

/* How far the sum of some terms' logarithms may lie below and above its estimate. */
struct arms {
    double low, high;
};

/* The logarithms of the terms' ratios, summed for each round. */
struct round_sums {
    struct round_sum {
        double sum;
        size_t terms;
    } * items;
    size_t count;
};

/* However the errors depend on each other, that of a sum is at most the sum of theirs. */
static struct arms arms_added(const struct term *terms, size_t count)
{
    struct arms arms = {0};

    for (size_t i = 0; i < count; i++) {
        const struct comparison *one = terms[i].comparison;
        const double narrowing = normal_critical(ALPHA) / normal_critical(1 - one->confidence);
        const double below = narrowing * log(one->ratio.center / one->ratio.low);
        const double above = narrowing * log(one->ratio.high / one->ratio.center);

        arms.low += terms[i].sign > 0 ? below : above;
        arms.high += terms[i].sign > 0 ? above : below;
    }
    return arms;
}

/* Adds the logarithm of one side's median in each round. */
static void add_side(const struct term *term, const struct side *side, double sign,
                     struct round_sums *sums)
{
    const struct metric *metric = benchmark_find_metric(side->items[0], term->comparison->metric);

    if (!metric)
        return;

    SCOPED(metric) paired = metric_by_round(side, metric);
    AUTO(processes) struct processes rounds = processes_of(paired);
    AUTO_FREE double *medians = processes_reduce(&rounds, STATISTIC_MEDIAN);
    for (size_t i = 0; medians && i < rounds.count; i++) {
        if (rounds.items[i].number < sums->count && medians[i] > 0) {
            sums->items[rounds.items[i].number].sum += sign * log(medians[i]);
            sums->items[rounds.items[i].number].terms++;
        }
    }
}

/* Of the terms of one run, from the rounds in which all of them have a result. */
static struct arms arms_of_rounds(const struct term *terms, size_t count)
{
    struct round_sums sums = {.count = terms[0].sides->base.items[0]->execution_count};
    AUTO_FREE struct round_sum *items = sums.items = xcalloc(sums.count, sizeof *items);
    AUTO_FREE double *whole = xcalloc(sums.count, sizeof *whole);
    size_t rounds = 0;

    for (size_t i = 0;
         i < count && evidence_kind(terms[i].comparison->evidence) == EVIDENCE_ROUNDS &&
         !terms[i].comparison->layouts;
         i++) {
        add_side(&terms[i], &terms[i].sides->candidate, terms[i].sign, &sums);
        add_side(&terms[i], &terms[i].sides->base, -terms[i].sign, &sums);
    }
    for (size_t i = 0; i < sums.count; i++)
        if (items[i].terms == 2 * count)
            whole[rounds++] = items[i].sum;
    if (rounds < ROUNDS_MIN)
        return arms_added(terms, count);

    const struct interval sum = interval_paired(whole, rounds, ALPHA);
    return (struct arms){sum.center - sum.low, sum.high - sum.center};
}

/* What a comparison's candidate stands for. A mean over several such things would mean nothing. */
static const char *candidate_of(const struct run *run, const struct comparison *comparison,
                                const char *across)
{
    const struct variant *variant = run_find_benchmark(run, comparison->candidate)->variant;

    if (variant == run_find_benchmark(run, comparison->base)->variant)
        return comparison->benchmark;
    return across ? variant_value(variant, across) : variant->name;
}

bool geomean_has_one_candidate(const struct run *run, const struct comparisons *comparisons,
                               const char *across, const char **candidate)
{
    for (size_t i = 0; i < comparisons->count; i++) {
        const char *name = candidate_of(run, &comparisons->items[i], across);

        if (*candidate && !text_equal(*candidate, name))
            return false;
        *candidate = name;
    }
    return true;
}

/* From the sum of `count` logarithms. */
static struct geomean geomean_from(double sum, struct arms arms, size_t count,
                                   bool higher_is_better, double threshold)
{
    const double n = (double)count;
    const struct interval ratio = {exp(sum / n), exp((sum - arms.low) / n),
                                   exp((sum + arms.high) / n)};

    return (struct geomean){count, ratio, higher_is_better,
                            verdict_of(&ratio, threshold, higher_is_better)};
}

struct geomean geomean_of(const struct matching *matching, const struct comparisons *comparisons,
                          double threshold)
{
    AUTO_FREE struct term *terms = xcalloc(matching->count, sizeof *terms);
    const struct sides *next = matching->items;
    bool higher_is_better = true, bounded = true;
    size_t count = 0;
    double sum = 0;

    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *one = &comparisons->items[i];
        const struct sides *sides = one->primary ? next++ : NULL;

        if (sides && !one->ignored && one->ratio.center > 0) {
            terms[count++] = (struct term){sides, one, 1};
            higher_is_better &= one->higher_is_better;
            bounded &= one->ratio.low > 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        terms[i].sign = terms[i].comparison->higher_is_better == higher_is_better ? 1 : -1;
        sum += terms[i].sign * log(terms[i].comparison->ratio.center);
    }

    const struct arms arms = !bounded || !count              ? (struct arms){NAN, NAN}
                             : sides_share_run(terms->sides) ? arms_of_rounds(terms, count)
                                                             : arms_added(terms, count);
    return geomean_from(sum, arms, count, higher_is_better, threshold);
}

/* The rounds of separate runs have independent errors; comparisons between runs share the drift. */
struct geomean geomean_join(const struct judgement *const *parts, size_t count, double threshold)
{
    bool higher_is_better = true;
    struct arms arms = {0};
    size_t terms = 0;
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        higher_is_better &= !parts[i]->geomean.count || parts[i]->geomean.higher_is_better;
    for (size_t i = 0; i < count; i++) {
        const struct geomean *part = &parts[i]->geomean;
        const bool inverted = part->higher_is_better != higher_is_better;
        const double n = (double)part->count;
        const double below = n * log(part->ratio.center / part->ratio.low);
        const double above = n * log(part->ratio.high / part->ratio.center);
        const struct arms own = {inverted ? above : below, inverted ? below : above};

        if (!part->count)
            continue;
        terms += part->count;
        sum += (inverted ? -n : n) * log(part->ratio.center);
        arms = parts[i]->question == QUESTION_VARIANTS
                   ? (struct arms){hypot(arms.low, own.low), hypot(arms.high, own.high)}
                   : (struct arms){arms.low + own.low, arms.high + own.high};
    }
    return geomean_from(sum, arms, terms, higher_is_better, threshold);
}
