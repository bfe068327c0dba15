#include "auditor/analysis/comparison/geomean.h"

#include <math.h>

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
};

/* The logarithms of `count` ratios, summed, and how far that may be off in each direction. */
struct log_sum {
    size_t count;
    double center, below, above;
};

/* The logarithms of the terms' ratios, summed for each round. */
struct round_sums {
    struct round_sum {
        double sum;
        size_t terms;
    } * items;
    size_t count;
};

/* Of `count` ratios whose geometric mean is `ratio`. Its arms are multiplied by `narrowing`. */
static struct log_sum log_sum_of(struct interval ratio, size_t count, double narrowing,
                                 bool inverted)
{
    const double n = (double)count, center = n * log(ratio.center);
    const double below = narrowing * n * log(ratio.center / ratio.low);
    const double above = narrowing * n * log(ratio.high / ratio.center);

    return inverted ? (struct log_sum){count, -center, above, below}
                    : (struct log_sum){count, center, below, above};
}

/* However two errors depend on each other, that of their sum is at most the sum of theirs. */
static void log_sum_add(struct log_sum *sum, struct log_sum part, bool independent)
{
    sum->count += part.count;
    sum->center += part.center;
    sum->below = independent ? hypot(sum->below, part.below) : sum->below + part.below;
    sum->above = independent ? hypot(sum->above, part.above) : sum->above + part.above;
}

/* Adds the logarithm of one side's median in each round. */
static void add_side(const struct side *side, const char *name, double sign,
                     struct round_sums *sums)
{
    const struct metric *metric = benchmark_find_metric(side->items[0], name);

    if (!metric)
        return;

    AUTO(processes) struct processes rounds = side_rounds(side, metric, false);
    AUTO_FREE double *medians = processes_reduce(&rounds, STATISTIC_MEDIAN);
    for (size_t i = 0; i < rounds.count; i++) {
        if (rounds.items[i].number < sums->count && medians[i] > 0) {
            sums->items[rounds.items[i].number].sum += sign * log(medians[i]);
            sums->items[rounds.items[i].number].terms++;
        }
    }
}

/*
 * Takes the arms from the rounds in which all terms of one run have a result. Rounds show nothing
 * of an error that comes from layouts or from printing too few digits.
 */
static void narrow_by_rounds(const struct term *terms, bool higher_is_better, struct log_sum *sum)
{
    struct round_sums sums = {.count = terms->sides->base.items[0]->execution_count};
    AUTO_FREE struct round_sum *items = sums.items = xcalloc(sums.count, sizeof *items);
    AUTO_FREE double *whole = xcalloc(sums.count, sizeof *whole);
    size_t rounds = 0;

    for (const struct term *term = terms; term < terms + sum->count; term++) {
        const struct comparison *one = term->comparison;
        const double sign = one->higher_is_better == higher_is_better ? 1 : -1;

        if (evidence_kind(one->evidence) != EVIDENCE_ROUNDS || one->layouts ||
            one->remedy.kind == REMEDY_DIGITS)
            return;
        add_side(&term->sides->candidate, one->metric, sign, &sums);
        add_side(&term->sides->base, one->metric, -sign, &sums);
    }
    for (size_t i = 0; i < sums.count; i++)
        if (items[i].terms == 2 * sum->count)
            whole[rounds++] = items[i].sum;
    if (rounds < ROUNDS_MIN)
        return;

    const struct interval paired = interval_paired(whole, rounds, ALPHA);
    sum->below = paired.center - paired.low;
    sum->above = paired.high - paired.center;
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

static struct geomean geomean_from(struct log_sum sum, bool higher_is_better, double threshold)
{
    const double n = (double)sum.count;
    const struct interval ratio = {exp(sum.center / n), exp((sum.center - sum.below) / n),
                                   exp((sum.center + sum.above) / n)};

    return (struct geomean){sum.count, ratio, higher_is_better,
                            verdict_of(&ratio, threshold, higher_is_better)};
}

struct geomean geomean_of(const struct matching *matching, const struct comparisons *comparisons,
                          double threshold)
{
    AUTO_FREE struct term *terms = xcalloc(matching->count, sizeof *terms);
    const struct sides *next = matching->items;
    bool higher_is_better = true, bounded = true;
    struct log_sum sum = {0};
    size_t count = 0;

    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *one = &comparisons->items[i];
        const struct sides *sides = one->primary ? next++ : NULL;

        if (sides && !one->ignored && one->ratio.center > 0) {
            terms[count++] = (struct term){sides, one};
            higher_is_better &= one->higher_is_better;
            bounded &= one->ratio.low > 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct comparison *one = terms[i].comparison;
        const double narrowing = normal_critical(ALPHA) / normal_critical(1 - one->confidence);

        log_sum_add(&sum,
                    log_sum_of(one->ratio, 1, narrowing, one->higher_is_better != higher_is_better),
                    false);
    }
    if (!bounded)
        sum.below = sum.above = NAN;
    else if (count && sides_share_run(terms->sides))
        narrow_by_rounds(terms, higher_is_better, &sum);
    return geomean_from(sum, higher_is_better, threshold);
}

/* The rounds of separate runs have independent errors; comparisons between runs share the drift. */
struct geomean geomean_join(const struct judgement *const *parts, size_t count, double threshold)
{
    bool higher_is_better = true;
    struct log_sum sum = {0};

    for (size_t i = 0; i < count; i++)
        higher_is_better &= !parts[i]->geomean.count || parts[i]->geomean.higher_is_better;
    for (size_t i = 0; i < count; i++) {
        const struct geomean *part = &parts[i]->geomean;
        const bool inverted = part->higher_is_better != higher_is_better;

        if (part->count)
            log_sum_add(&sum, log_sum_of(part->ratio, part->count, 1, inverted),
                        parts[i]->question == QUESTION_VARIANTS);
    }
    return geomean_from(sum, higher_is_better, threshold);
}
