#include "auditor/experiment/record/harvest.h"

#include <stdlib.h>

#include "core/base/text.h"

static struct benchmark *destination(struct run *run, const struct benchmark *reported,
                                     const struct harvest_source *source)
{
    const struct benchmark *command = source->command;
    AUTO_FREE char *name = source->has_rivals || text_equal(reported->name, command->name)
                               ? xasprintf("%s [%s]", reported->name, command->name)
                               : xstrdup(reported->name);
    struct benchmark *benchmark = run_find_benchmark(run, name);

    if (benchmark)
        return benchmark;
    benchmark = run_benchmark(run, name);
    if (source->has_rivals) {
        benchmark->group = xstrdup(reported->name);
        benchmark->variant = xstrdup(command->name);
    }
    benchmark->warmup.declared_iterations = reported->warmup.declared_iterations;
    pairs_extend(&benchmark->parameters, &reported->parameters);
    pairs_extend(&benchmark->parameters, &command->parameters);
    facts_extend(benchmark->workload, reported->workload);
    for (size_t i = 0; i < command->workload->count; i++) {
        const struct fact *fact = &command->workload->items[i];

        /* The harness knows its runtime better than a look at `cargo` or `java` does. */
        if (!facts_find(reported->workload, fact->key) ||
            text_equal(fact->key, fact_catalogue[FACT_PROGRAM_COMMAND].key))
            facts_put(benchmark->workload, fact);
    }
    return benchmark;
}

/* Returns how many processes the samples came from. */
static uint32_t add_metric(struct benchmark *benchmark, const struct metric *reported,
                           uint32_t flags)
{
    struct metric *metric =
        benchmark_metric(benchmark, reported->name, reported->unit, reported->higher_is_better);
    uint32_t processes = 0;

    metric->summary_only |= reported->summary_only;
    if (!metric->note)
        metric->note = xstrdup(reported->note);
    for (size_t i = 0; i < reported->count; i++) {
        const struct sample *sample = &reported->samples[i];

        metric_add(metric, sample->value, (uint32_t)benchmark->execution_count + sample->process,
                   sample->flags | flags);
        processes = sample->process >= processes ? sample->process + 1 : processes;
    }
    return processes;
}

static void add_benchmark(struct run *run, const struct benchmark *reported,
                          const struct harvest_source *source)
{
    struct benchmark *benchmark = destination(run, reported, source);
    uint32_t processes = 1;

    for (size_t i = 0; i < reported->metric_count; i++) {
        const uint32_t seen = add_metric(benchmark, reported->metrics[i], source->flags);

        processes = seen > processes ? seen : processes;
    }
    while (processes--)
        *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) = source->execution;
    benchmark->failed += reported->failed;
    if (!benchmark->failure)
        benchmark->failure = xstrdup(reported->failure);
}

void harvest_add(struct run *run, const struct run *reported, const struct harvest_source *source)
{
    if (!run->format) {
        run->format = xstrdup(reported->format);
        findings_extend(&run->findings, &reported->findings);
    }
    for (size_t i = 0; i < reported->benchmark_count; i++)
        add_benchmark(run, reported->benchmarks[i], source);
}

void harvest_spoil(struct run *run, const struct benchmark *command)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (!benchmark->failed &&
            (run->order == ORDER_NONE || text_equal(benchmark->variant, command->name))) {
            benchmark->failed = command->failed;
            text_set(&benchmark->failure, "the command that reported it failed");
        }
    }
}

struct ranked {
    struct benchmark *benchmark;
    size_t group, variant;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;

    if (x->group != y->group)
        return x->group < y->group ? -1 : 1;
    return (x->variant > y->variant) - (x->variant < y->variant);
}

/* The variants ran in a random order, and the first of a group is its baseline. */
void harvest_sort(struct run *run, const struct strlist *commands)
{
    AUTO_FREE struct ranked *ranks = xcalloc(run->benchmark_count, sizeof *ranks);
    AUTO(pairs) struct pairs first_seen = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        ranks[i] = (struct ranked){benchmark, run->benchmark_count, i};
        if (!benchmark->variant)
            continue;
        if (!pairs_get(&first_seen, benchmark->group)) {
            AUTO_FREE char *place = xasprintf("%zu", i);

            pairs_set(&first_seen, benchmark->group, place);
        }
        ranks[i].group = strtoul(pairs_get(&first_seen, benchmark->group), NULL, 10);
        ranks[i].variant = (size_t)text_index(
            benchmark->variant, (const char *const *)commands->items, commands->count);
    }
    qsort(ranks, run->benchmark_count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < run->benchmark_count; i++)
        run->benchmarks[i] = ranks[i].benchmark;
}
