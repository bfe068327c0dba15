/* The effect between runs that were made at different times, and so share none of their drift. */
#include <math.h>
#include <stdlib.h>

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

/* The readings of one side's runs, taken together. */
struct side_level {
    size_t runs, processes, samples;
    bool iterated; /* as in `struct observations` */
    double value;
    struct estimate by_process;
    double sampling_variance; /* of the centre */
    double run_variance;      /* between the runs; NaN for one */
    double range;             /* the widest of its runs' */
};

static bool side_suffices(const struct observations *side, struct statistic statistic,
                          enum transform *transform)
{
    for (size_t i = 0; i < side->count; i++) {
        size_t count;
        AUTO_FREE double *values = metric_measured(side->metrics[i], &count);

        if (!count || (!statistic.mean && !quantile_is_reached(statistic.quantile, count)))
            return false;
        if (!values_positive(values, count))
            *transform = TRANSFORM_NONE;
    }
    return side->count > 0;
}

static struct side_level level_of(const struct observations *side, struct statistic statistic,
                                  enum transform transform)
{
    AUTO_FREE double *centers = xcalloc(side->count, sizeof *centers);
    AUTO_FREE double *values = xcalloc(side->count, sizeof *values);
    struct side_level level = {
        .runs = side->count, .iterated = side->iterated, .by_process.freedom = INFINITY};
    double runs = (double)side->count;

    for (size_t i = 0; i < side->count; i++) {
        struct run_estimate run = run_estimate_of(side->metrics[i], statistic, transform);

        centers[i] = run.estimate.center;
        values[i] = run.value;
        level.range = fmax(level.range, run.range);
        level.processes += run.processes;
        level.samples += sample_counts_of(side->metrics[i]).measured;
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
    return !level->iterated && level->processes < 2 * level->runs &&
           level->samples < FLOOR_SAMPLES_MIN;
}

/* A few timings in a row are over too soon to see a machine's drift, unlike forks that iterate. */
static bool is_brief(const struct side_level *level)
{
    return !level->iterated && level->samples < 2 * level->processes &&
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

        *out = estimate_difference(&from, &to);
        return out->variance > 0 || larger->runs >= SPREAD_RUNS_MIN;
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

static bool change_by_processes(const struct side_level *base, const struct side_level *candidate,
                                struct estimate *out)
{
    if (base->processes < 2 * base->runs || candidate->processes < 2 * candidate->runs)
        return false;
    *out = estimate_difference(&base->by_process, &candidate->by_process);
    return out->variance > 0 || (base->processes >= CONSTANT_SAMPLES_MIN &&
                                 candidate->processes >= CONSTANT_SAMPLES_MIN);
}

/* How many samples a side has if they are counts, and all equal; else 0. */
static size_t constant_counts(const struct observations *side, double value)
{
    size_t samples = 0;

    for (size_t i = 0; i < side->count; i++) {
        const struct metric *metric = side->metrics[i];

        if (!unit_counts_things(metric->unit))
            return 0;
        for (size_t j = 0; j < metric->count; j++) {
            if (!sample_is_measured(&metric->samples[j]))
                continue;
            if (metric->samples[j].value != value)
                return 0;
            samples++;
        }
    }
    return samples;
}

/*
 * One count a side does not show that it is constant. But noise would hardly make the two equal,
 * and the machine has no say in how often a program allocates.
 */
static bool both_constant(const struct observations *base, const struct observations *candidate,
                          const struct effect *effect)
{
    bool exact = effect->base_value == effect->candidate_value ||
                 metric_has(base->metrics[0]->name, TRAIT_EXACT);
    size_t needed = exact ? 1 : CONSTANT_SAMPLES_MIN;

    return constant_counts(base, effect->base_value) >= needed &&
           constant_counts(candidate, effect->candidate_value) >= needed;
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

struct effect effect_of_runs(const struct observations *base, const struct observations *candidate,
                             const struct precedents *peers, const struct aim *aim)
{
    static const struct precedents none = {0};
    enum unrest unrest = base->unrest > candidate->unrest ? base->unrest : candidate->unrest;
    enum transform transform = TRANSFORM_LOG;

    peers = peers ? peers : &none;
    if (!side_suffices(base, aim->statistic, &transform) ||
        !side_suffices(candidate, aim->statistic, &transform))
        return EFFECT_UNKNOWN;
    struct side_level from = level_of(base, aim->statistic, transform);
    struct side_level to = level_of(candidate, aim->statistic, transform);
    struct effect effect = {.base_value = from.value,
                            .candidate_value = to.value,
                            .base_count = from.processes,
                            .candidate_count = to.processes};
    struct estimate change;

    if (unrest == UNREST_UNKNOWN && (is_brief(&from) || is_brief(&to)))
        unrest = UNREST_LIKELY;
    if (metric_has(base->metrics[0]->name, TRAIT_OF_PROGRAM) &&
        both_constant(base, candidate, &effect)) {
        effect.evidence = EVIDENCE_CONSTANT;
        change = estimate_difference(&from.by_process, &to.by_process);
    } else if (change_by_runs(&from, &to, &change)) {
        effect.evidence = EVIDENCE_RUNS;
        effect.base_count = from.runs;
        effect.candidate_count = to.runs;
    } else if (change_by_peers(&from, &to, peers, transform, &change)) {
        effect.evidence = EVIDENCE_PEERS;
        effect.base_count = peers->count;
        effect.candidate_count = to.runs;
    } else if (change_by_processes(&from, &to, &change)) {
        effect.evidence = EVIDENCE_PROCESSES;
    } else {
        effect.evidence =
            both_constant(base, candidate, &effect) ? EVIDENCE_CONSTANT : EVIDENCE_FLOOR;
        change = estimate_difference(&from.by_process, &to.by_process);
    }
    const bool unseen = misses_drift(base->metrics[0], effect.evidence, transform, &change, peers);
    struct interval difference =
        interval_with_drift(change, unseen ? &peers->drift : &none.drift,
                            unseen ? unrest : UNREST_NONE, transform, aim->alpha, &effect);

    /* Other work can double a time, far beyond any floor, but the kernel has counted that. */
    if (effect.drifts && transform == TRANSFORM_LOG) {
        difference.low -= fmax(0, candidate->delay - base->delay);
        difference.high += fmax(0, base->delay - candidate->delay);
    }
    effect.ratio = transform_ratio(transform, &difference, from.by_process.center);
    /* The floor is what a usual machine does to equal code. Of a disturbed one it says nothing. */
    if (effect.evidence == EVIDENCE_FLOOR &&
        (unrest == UNREST_SPOILING || is_single(&from) || is_single(&to)) &&
        !unit_counts_things(base->metrics[0]->unit)) {
        effect.evidence = unrest == UNREST_SPOILING ? EVIDENCE_SPOILT : EVIDENCE_SINGLE;
        effect.ratio.low = effect.ratio.high = NAN;
    }
    if (!unit_counts_things(base->metrics[0]->unit))
        effect_allow_for_modes(
            &effect, effect.base_count + (effect.evidence == EVIDENCE_PEERS ? from.runs : 0),
            effect.candidate_count,
            effect.evidence == EVIDENCE_FLOOR ? fmax(from.range, to.range) : 0, aim->alpha);
    effect.base_value = transform_undo(transform, from.by_process.center, from.value);
    effect.candidate_value = transform_undo(transform, to.by_process.center, to.value);
    effect.averaged = transform == TRANSFORM_LOG &&
                      (effect.base_value != from.value || effect.candidate_value != to.value);
    return effect;
}
