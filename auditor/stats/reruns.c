/* The effect between runs that were made at different times, and so share none of their drift. */
#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/drift.h"
#include "auditor/stats/effect.h"
#include "auditor/stats/summary.h"
#include "core/base/units.h"

enum {
    SPREAD_RUNS_MIN = 3, /* for one side's spread to stand for both */
    CONSTANT_SAMPLES_MIN = 3,
    /* From these many on, recorded measurements of equal code differ in under 5% of trials. */
    FLOOR_SAMPLES_MIN = 3,  /* of a lone process, by more than the floor */
    DRIFT_TIMINGS_MIN = 30, /* of a run on a restless machine, without the floor */
};

/* A count whose error, in logarithms, is below this does not follow the machine's speed. */
#define STEADY_COUNT_ERROR 0.005

/* Of measured samples. */
struct extent {
    size_t count;
    double least, most;
};

/* One side's runs, taken together. */
struct side_level {
    size_t runs, processes;
    struct extent samples;
    bool iterated, driven; /* as in `struct observations` */
    double value;
    struct estimate by_process;
    double sampling_variance; /* of the centre */
    double run_variance;      /* between the runs; NaN for one */
    double range; /* of the samples in a run of one process, at its widest, in logarithms; or 0 */
};

static struct extent extent_of(const struct metric *const *metrics, size_t count)
{
    struct extent extent = {0, INFINITY, -INFINITY};

    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < metrics[i]->count; j++) {
            const struct sample *sample = &metrics[i]->samples[j];

            if (sample_is_measured(sample))
                extent = (struct extent){extent.count + 1, fmin(extent.least, sample->value),
                                         fmax(extent.most, sample->value)};
        }
    }
    return extent;
}

static bool side_suffices(const struct observations *side, struct statistic statistic)
{
    for (size_t i = 0; i < side->count; i++) {
        const size_t count = sample_counts_of(side->metrics[i]).measured;

        if (!count || (!statistic.mean && !quantile_is_reached(statistic.quantile, count)))
            return false;
    }
    return side->count > 0;
}

static struct side_level level_of(const struct observations *side, struct statistic statistic,
                                  enum transform transform)
{
    AUTO_FREE double *centers = xcalloc(side->count, sizeof *centers);
    AUTO_FREE double *values = xcalloc(side->count, sizeof *values);
    struct side_level level = {.runs = side->count,
                               .samples = extent_of(side->metrics, side->count),
                               .iterated = side->iterated,
                               .driven = side->driven,
                               .by_process.freedom = INFINITY};
    double runs = (double)side->count;

    for (size_t i = 0; i < side->count; i++) {
        struct run_estimate run = run_estimate_of(side->metrics[i], statistic, transform);
        const struct extent own = extent_of(&side->metrics[i], 1);

        centers[i] = run.estimate.center;
        values[i] = run.value;
        if (transform == TRANSFORM_LOG && run.processes == 1)
            level.range = fmax(level.range, log(own.most / own.least));
        level.processes += run.processes;
        level.iterated |= side->metrics[i]->summary_only;
        level.by_process.variance += run.estimate.variance / (runs * runs);
        level.by_process.freedom = fmin(level.by_process.freedom, run.estimate.freedom);
        level.sampling_variance += run.sampling_variance / (runs * runs);
    }
    level.value = values_median(values, side->count);
    level.by_process.center = values_mean(centers, side->count);
    level.run_variance = values_variance(centers, side->count);
    /* Two runs are too few to be the evidence, but their disagreement must not be hidden. */
    level.by_process.variance = fmax(level.by_process.variance, level.run_variance / runs);
    return level;
}

/* One timing can be several times the usual, and nothing beside it shows that. */
static bool is_single(const struct side_level *level)
{
    return level->processes < 2 * level->runs &&
           (level->driven || (!level->iterated && level->samples.count < FLOOR_SAMPLES_MIN));
}

/* A few timings in a row are over too soon to see a machine's drift, unlike forks that iterate. */
static bool is_brief(const struct side_level *level)
{
    return !level->iterated && level->samples.count < 2 * level->processes &&
           level->processes < DRIFT_TIMINGS_MIN * level->runs;
}

/* Runs that happen to agree cannot make a side more certain than its samples are. */
static struct estimate by_runs(const struct side_level *level, double run_variance, double freedom)
{
    return (struct estimate){level->by_process.center,
                             fmax(run_variance / (double)level->runs, level->sampling_variance),
                             freedom};
}

static struct estimate change_by_one_spread(const struct side_level *base,
                                            const struct side_level *candidate, double run_variance,
                                            double freedom)
{
    struct estimate from = by_runs(base, run_variance, freedom);
    struct estimate to = by_runs(candidate, run_variance, freedom);

    return (struct estimate){to.center - from.center, from.variance + to.variance, freedom};
}

static bool change_by_runs(const struct side_level *base, const struct side_level *candidate,
                           struct estimate *out)
{
    const struct side_level *larger = base->runs > candidate->runs ? base : candidate;

    if (base->runs > 1 && candidate->runs > 1) {
        struct estimate from = by_runs(base, base->run_variance, (double)base->runs - 1);
        struct estimate to =
            by_runs(candidate, candidate->run_variance, (double)candidate->runs - 1);

        if (from.variance + to.variance == 0 && larger->runs < SPREAD_RUNS_MIN)
            return false;
        *out = estimate_difference(&from, &to);
        return true;
    }
    if (larger->runs < SPREAD_RUNS_MIN)
        return false;
    *out = change_by_one_spread(base, candidate, larger->run_variance, (double)larger->runs - 1);
    return true;
}

static bool change_by_peers(const struct side_level *base, const struct side_level *candidate,
                            const struct precedents *peers, enum transform transform,
                            struct estimate *out)
{
    if (peers->count < PEERS_MIN ||
        (transform == TRANSFORM_LOG && !values_positive(peers->values, peers->count)))
        return false;
    struct estimate spread = drift_of_benchmark(peers->values, peers->count, transform);

    *out = change_by_one_spread(base, candidate, spread.variance, spread.freedom);
    return true;
}

/* Processes that all agree show nothing of their spread, unless they are several. */
static bool processes_suffice(const struct side_level *side, const struct estimate *change)
{
    return side->processes >= 2 * side->runs &&
           (change->variance > 0 || side->processes >= CONSTANT_SAMPLES_MIN);
}

/*
 * One count a side does not show that it is constant. But noise would hardly make the two equal,
 * and the machine has no say in how often a program allocates.
 */
static bool both_constant(const struct metric *metric, struct extent base, struct extent candidate)
{
    const bool exact = base.least == candidate.least || metric_has(metric->name, TRAIT_EXACT);
    const size_t needed = exact ? 1 : CONSTANT_SAMPLES_MIN;

    return unit_counts_things(metric->unit) && base.least == base.most &&
           candidate.least == candidate.most && base.count >= needed && candidate.count >= needed;
}

/* On the first evidence that applies. A program's own constant count needs none of the others. */
static enum evidence estimate_change(const struct metric *metric, const struct side_level *base,
                                     const struct side_level *candidate,
                                     const struct precedents *peers, enum transform transform,
                                     struct estimate *out)
{
    const bool constant = both_constant(metric, base->samples, candidate->samples);

    *out = estimate_difference(&base->by_process, &candidate->by_process);
    if (constant && metric_has(metric->name, TRAIT_OF_PROGRAM))
        return EVIDENCE_CONSTANT;
    if (change_by_runs(base, candidate, out))
        return EVIDENCE_RUNS;
    if (change_by_peers(base, candidate, peers, transform, out))
        return EVIDENCE_PEERS;
    if (processes_suffice(base, out) && processes_suffice(candidate, out))
        return EVIDENCE_PROCESSES;
    return constant ? EVIDENCE_CONSTANT : EVIDENCE_FLOOR;
}

/* The floor stands in for a 95% interval, and widens like one for several comparisons. */
static struct interval above_floor(const struct estimate *change, enum transform transform,
                                   double alpha, struct effect *effect)
{
    double reach = log1p(FLOOR_CHANGE) * normal_critical(alpha) / normal_critical(ALPHA);
    double size = effect->base_value != 0 ? effect->base_value : effect->candidate_value;
    double least = transform == TRANSFORM_LOG ? reach : expm1(reach) * fabs(size);
    double error = sqrt(change->variance);
    /* For lone processes it covers their noise too; else only the drift. */
    double half = effect->evidence == EVIDENCE_FLOOR
                      ? fmax(least, normal_critical(alpha) * error)
                      : hypot(least, student_critical(alpha, change->freedom) * error);

    effect->floor = expm1(reach);
    return (struct interval){change->center, change->center - half, change->center + half};
}

/* Whether the machine's drift moves the metric, and the evidence has not seen that. */
static bool misses_drift(const struct metric *metric, enum evidence evidence,
                         enum transform transform, const struct estimate *change,
                         const struct precedents *peers)
{
    if (evidence == EVIDENCE_CONSTANT || (evidence == EVIDENCE_RUNS && !peers->sides_bunched) ||
        (evidence == EVIDENCE_PEERS && !peers->bunched) ||
        unit_quantity(metric->unit) == QUANTITY_SIZE)
        return false;
    if (unit_counts_things(metric->unit))
        return transform == TRANSFORM_LOG && sqrt(change->variance) > STEADY_COUNT_ERROR;
    return unit_quantity(metric->unit) == QUANTITY_TIME || change->variance > 0 ||
           evidence == EVIDENCE_FLOOR;
}

/* Adds the drift that the history shows or, on a restless machine, assumes the floor for it. */
static struct interval interval_with_drift(struct estimate change, const struct estimate *drift,
                                           enum unrest unrest, enum transform transform,
                                           double alpha, struct effect *effect)
{
    const bool learnt = drift->freedom > 0 && transform == TRANSFORM_LOG;
    /* The history says nothing of a run that noise spoilt. */
    const bool assumed = unrest >= (learnt ? UNREST_SPOILING : UNREST_LIKELY);

    if (learnt) {
        change = estimate_difference(&(struct estimate){0, 2 * drift->variance, drift->freedom},
                                     &change);
        effect->drift = expm1(sqrt(drift->variance));
    }
    effect->drifts = learnt || assumed;
    effect->freedom = effect->evidence == EVIDENCE_FLOOR ? INFINITY : change.freedom;
    return effect->evidence == EVIDENCE_FLOOR || assumed
               ? above_floor(&change, transform, alpha, effect)
               : interval_student(&change, alpha);
}

/* The floor is what a usual machine does to equal code. It covers no outlier or disturbance. */
static void limit_floor(const struct side_level *base, const struct side_level *candidate,
                        enum unrest unrest, struct effect *effect)
{
    const bool single = is_single(base) || is_single(candidate);

    if (effect->evidence != EVIDENCE_FLOOR || (!single && unrest != UNREST_SPOILING))
        return;
    /* A quiet machine would not settle a single timing, so that is named first. */
    effect->evidence = single ? EVIDENCE_SINGLE : EVIDENCE_SPOILT;
    effect->ratio.low = effect->ratio.high = NAN;
}

struct effect effect_of_runs(const struct observations *base, const struct observations *candidate,
                             const struct precedents *peers, const struct aim *aim)
{
    static const struct precedents none = {0};

    peers = peers ? peers : &none;
    if (!side_suffices(base, aim->statistic) || !side_suffices(candidate, aim->statistic))
        return EFFECT_UNKNOWN;

    const struct metric *metric = base->metrics[0];
    const double least = fmin(extent_of(base->metrics, base->count).least,
                              extent_of(candidate->metrics, candidate->count).least);
    const enum transform transform = least > 0 ? TRANSFORM_LOG : TRANSFORM_NONE;
    const struct side_level from = level_of(base, aim->statistic, transform);
    const struct side_level to = level_of(candidate, aim->statistic, transform);
    struct estimate change;
    const enum evidence evidence = estimate_change(metric, &from, &to, peers, transform, &change);
    struct effect effect = {.evidence = evidence,
                            .base_value = from.value,
                            .candidate_value = to.value,
                            .base_count = evidence == EVIDENCE_RUNS    ? from.runs
                                          : evidence == EVIDENCE_PEERS ? peers->count
                                                                       : from.processes,
                            .candidate_count =
                                evidence_kind(evidence) == EVIDENCE_RUNS ? to.runs : to.processes};
    enum unrest unrest = base->unrest > candidate->unrest ? base->unrest : candidate->unrest;
    if (unrest == UNREST_UNKNOWN && (is_brief(&from) || is_brief(&to)))
        unrest = UNREST_LIKELY;

    const bool unseen = misses_drift(metric, evidence, transform, &change, peers);
    struct interval difference =
        interval_with_drift(change, unseen ? &peers->drift : &none.drift,
                            unseen ? unrest : UNREST_NONE, transform, aim->alpha, &effect);
    /* Other work can double a time, far beyond any floor, but the kernel has counted that. */
    if (effect.drifts && transform == TRANSFORM_LOG) {
        difference.low -= fmax(0, candidate->delay - base->delay);
        difference.high += fmax(0, base->delay - candidate->delay);
    }
    effect.ratio = transform_ratio(transform, difference, from.by_process.center);
    if (!unit_counts_things(metric->unit)) {
        limit_floor(&from, &to, unrest, &effect);
        effect_allow_for_modes(
            &effect, effect.base_count + (evidence == EVIDENCE_PEERS ? from.runs : 0),
            effect.candidate_count, evidence == EVIDENCE_FLOOR ? fmax(from.range, to.range) : 0,
            aim->alpha);
    }
    effect.base_value = transform_undo(transform, from.by_process.center, from.value);
    effect.candidate_value = transform_undo(transform, to.by_process.center, to.value);
    effect.averaged = transform == TRANSFORM_LOG &&
                      (effect.base_value != from.value || effect.candidate_value != to.value);
    return effect;
}
