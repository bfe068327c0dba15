#include "auditor/analysis/paired.h"

struct metric *paired_metric(const struct run *run, const struct benchmark *benchmark,
                             const struct metric *metric)
{
    struct metric *paired = metric_new(metric->name, metric->unit, metric->higher_is_better);

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        const bool in_block =
            run->order == ORDER_BLOCKS && sample->process < benchmark->execution_count;

        metric_add(paired, sample->value,
                   in_block ? benchmark->executions[sample->process].block
                            : benchmark_round(benchmark, sample->process),
                   sample->flags);
    }
    return paired;
}

struct effect paired_effect(const struct contest *contest)
{
    const struct matchup *matchup = contest->matchup;
    const struct run *run = matchup->base.run;

    if (run->order == ORDER_NONE || run->order == ORDER_SEQUENTIAL)
        return EFFECT_UNKNOWN;

    SCOPED(metric) base = paired_metric(run, matchup->base.items[0], contest->base.metrics[0]);
    SCOPED(metric) candidate =
        paired_metric(run, matchup->candidate.items[0], contest->candidate.metrics[0]);
    struct effect effect = effect_of_rounds(base, candidate, &contest->question);
    if (run->order != ORDER_BLOCKS)
        return effect;
    if (effect.basis != BASIS_ROUNDS)
        return EFFECT_UNKNOWN;
    effect.basis = BASIS_BLOCKS;
    return effect;
}
