#include "auditor/analysis/comparison/paired.h"

#include "core/base/text.h"

/* What the samples that belong together have in common. */
static uint32_t partner_of(const struct run *run, const struct benchmark *benchmark,
                           uint32_t process, bool simultaneous)
{
    if (process >= benchmark->execution_count)
        return process;
    return simultaneous                 ? benchmark->executions[process].sequence
           : run->order == ORDER_BLOCKS ? benchmark->executions[process].block
                                        : benchmark->executions[process].round;
}

static struct metric *regrouped(const struct run *run, const struct benchmark *benchmark,
                                const struct metric *metric, bool simultaneous)
{
    struct metric *paired = metric_new(metric->name, metric->unit, metric->higher_is_better);

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];

        metric_add(paired, sample->value, partner_of(run, benchmark, sample->process, simultaneous),
                   sample->flags);
    }
    return paired;
}

struct metric *paired_metric(const struct run *run, const struct benchmark *benchmark,
                             const struct metric *metric)
{
    return regrouped(run, benchmark, metric, false);
}

struct effect paired_effect(const struct contest *contest)
{
    const struct matchup *matchup = contest->matchup;
    const struct run *run = matchup->base.run;

    /* A harness measures all of its benchmarks in each round, whatever order the variants took. */
    if ((run->order == ORDER_NONE || run->order == ORDER_SEQUENTIAL) &&
        !(run->kind == KIND_WRAP && matchup_is_within_variant(matchup)))
        return EFFECT_UNKNOWN;

    const bool together = text_equal(contest->base.metrics[0]->name, METRIC_CPU_TOGETHER);
    SCOPED(metric) base =
        regrouped(run, matchup->base.items[0], contest->base.metrics[0], together);
    SCOPED(metric) candidate =
        regrouped(run, matchup->candidate.items[0], contest->candidate.metrics[0], together);
    struct effect effect = effect_of_rounds(base, candidate, &contest->question);
    if (run->order != ORDER_BLOCKS && !together)
        return effect;
    if (effect.basis != BASIS_ROUNDS)
        return EFFECT_UNKNOWN;
    effect.basis = together ? BASIS_TOGETHER : BASIS_BLOCKS;
    return effect;
}
