#include "auditor/analysis/comparison/geomean.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/paired.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"

enum {
    ROUNDS_MIN = 3
};

struct term {
    const struct matchup *matchup;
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
        const double below = narrowing * log(one->ratio / one->ci_low);
        const double above = narrowing * log(one->ci_high / one->ratio);

        arms.low += terms[i].sign > 0 ? below : above;
        arms.high += terms[i].sign > 0 ? above : below;
    }
    return arms;
}

/* Adds the logarithm of one side's median in each round. */
static void add_side(const struct term *term, const struct contender *side, double sign,
                     struct round_sums *sums)
{
    const struct metric *metric = benchmark_find_metric(side->items[0], term->comparison->metric);

    if (!metric)
        return;

    SCOPED(metric) paired = paired_metric(side->run, side->items[0], metric);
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
    struct round_sums sums = {.count = terms[0].matchup->base.items[0]->execution_count};
    AUTO_FREE struct round_sum *items = sums.items = xcalloc(sums.count, sizeof *items);
    AUTO_FREE double *whole = xcalloc(sums.count, sizeof *whole);
    size_t rounds = 0;

    for (size_t i = 0; i < count && terms[i].comparison->evidence == EVIDENCE_ROUNDS; i++) {
        add_side(&terms[i], &terms[i].matchup->candidate, terms[i].sign, &sums);
        add_side(&terms[i], &terms[i].matchup->base, -terms[i].sign, &sums);
    }
    for (size_t i = 0; i < sums.count; i++)
        if (items[i].terms == 2 * count)
            whole[rounds++] = items[i].sum;
    if (rounds < ROUNDS_MIN)
        return arms_added(terms, count);

    const struct interval sum = interval_paired(whole, rounds, ALPHA);
    return (struct arms){sum.center - sum.low, sum.high - sum.center};
}

/* Separate runs have independent errors, so their arms add in quadrature. */
static struct arms arms_of(const struct term *terms, size_t count)
{
    struct arms arms = {0};

    if (!matchup_is_within_run(terms[0].matchup))
        return arms_added(terms, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && terms[end].matchup->base.run == terms[first].matchup->base.run)
            end++;

        const struct arms part = arms_of_rounds(terms + first, end - first);
        arms = (struct arms){hypot(arms.low, part.low), hypot(arms.high, part.high)};
    }
    return arms;
}

/* What a matchup's candidate stands for. A mean over several such things would mean nothing. */
static const char *candidate_of(const struct matchup *matchup)
{
    const struct variant *variant = matchup->candidate.items[0]->variant;

    if (!matchup_is_within_run(matchup))
        return NULL;
    if (matchup_is_within_variant(matchup))
        return matchup->name;
    return matchup->criteria.across ? variant_value(variant, matchup->criteria.across)
                                    : variant->name;
}

struct geomean geomean_of(const struct matchups *matchups, const struct comparisons *comparisons,
                          double threshold)
{
    struct geomean mean = {.ratio = NAN, .ci_low = NAN, .ci_high = NAN, .higher_is_better = true};
    AUTO_FREE struct term *terms = xcalloc(matchups->count, sizeof *terms);
    const struct matchup *next = matchups->items;
    size_t count = 0;
    double sum = 0;
    bool bounded = true;

    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *one = &comparisons->items[i];
        const struct matchup *matchup = one->primary ? next++ : NULL;

        if (matchup && !text_equal(candidate_of(matchup), candidate_of(matchups->items)))
            return mean;
        if (matchup && !one->ignored && one->ratio > 0) {
            terms[count++] = (struct term){matchup, one, 1};
            mean.higher_is_better &= one->higher_is_better;
            bounded &= one->ci_low > 0;
        }
    }
    mean.count = count;
    if (count < 2)
        return mean;
    for (size_t i = 0; i < count; i++) {
        terms[i].sign = terms[i].comparison->higher_is_better == mean.higher_is_better ? 1 : -1;
        sum += terms[i].sign * log(terms[i].comparison->ratio);
    }
    mean.ratio = exp(sum / (double)count);
    if (bounded) {
        const struct arms arms = arms_of(terms, count);

        mean.ci_low = exp((sum - arms.low) / (double)count);
        mean.ci_high = exp((sum + arms.high) / (double)count);
    }
    mean.verdict = verdict_of(&(struct interval){mean.ratio, mean.ci_low, mean.ci_high}, threshold,
                              mean.higher_is_better);
    return mean;
}
