#include "auditor/analysis/variants.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* A copy in which each block counts as one process: its executions share one build. */
static struct metric *by_block(const struct benchmark *benchmark, const struct metric *metric)
{
    struct metric *blocks = metric_new(metric->name, metric->unit, metric->higher_is_better);

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        bool known = sample->process < benchmark->execution_count;

        metric_add(blocks, sample->value, known ? benchmark->executions[sample->process].block : 0,
                   sample->flags);
    }
    return blocks;
}

static struct effect effect_of_blocks(const struct contest *contest)
{
    SCOPED(metric) base = by_block(contest->matchup->base.items[0], contest->base.metrics[0]);
    SCOPED(metric) candidate =
        by_block(contest->matchup->candidate.items[0], contest->candidate.metrics[0]);
    struct effect effect = effect_of_rounds(base, candidate, &contest->question);

    if (effect.basis != BASIS_ROUNDS)
        return EFFECT_UNKNOWN;
    effect.basis = BASIS_BLOCKS;
    return effect;
}

struct effect variants_effect(const struct run *run, const struct contest *contest)
{
    struct effect effect = EFFECT_UNKNOWN;

    if (run->order == ORDER_INTERLEAVED)
        effect = effect_of_rounds(contest->base.metrics[0], contest->candidate.metrics[0],
                                  &contest->question);
    else if (run->order == ORDER_BLOCKS)
        effect = effect_of_blocks(contest);
    if (effect.basis != BASIS_NONE)
        return effect;
    return effect_of_runs(&contest->base, &contest->candidate, NULL, &contest->question);
}

struct member {
    const char *group;
    size_t index;
};

static int by_group(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = a->group && b->group ? strcmp(a->group, b->group) : !b->group - !a->group;

    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* For each benchmark, the index of the first of its group. */
static size_t *group_leaders(const struct run *run)
{
    AUTO_FREE struct member *members = xcalloc(run->benchmark_count, sizeof *members);
    size_t *leaders = xcalloc(run->benchmark_count, sizeof *leaders);

    for (size_t i = 0; i < run->benchmark_count; i++)
        members[i] = (struct member){run->benchmarks[i]->group, i};
    qsort(members, run->benchmark_count, sizeof *members, by_group);
    for (size_t i = 0, first = 0; i < run->benchmark_count; i++) {
        if (!text_equal(members[i].group, members[first].group))
            first = i;
        leaders[members[i].index] = members[first].index;
    }
    return leaders;
}

static struct effect judge_variants(const struct contest *contest, void *run)
{
    return variants_effect(run, contest);
}

void variants_compare(struct run *run, const struct criteria *criteria)
{
    AUTO_FREE size_t *leaders = group_leaders(run);
    AUTO(matchups) struct matchups matchups = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *candidate = run->benchmarks[i];

        if (leaders[i] == i)
            continue;
        struct matchup *matchup =
            matchups_add(&matchups, candidate->group ? candidate->group : candidate->name);

        contender_add(&matchup->base, run, run->benchmarks[leaders[i]]);
        contender_add(&matchup->candidate, run, candidate);
    }
    matchups_judge(&matchups, criteria, judge_variants, run, &run->comparisons);
}
