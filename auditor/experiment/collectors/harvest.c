#include "auditor/experiment/collectors/harvest.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/mask.h"
#include "core/base/strset.h"
#include "core/base/text.h"

static char *full_name(const struct run *run, const char *own_name, const struct variant *variant)
{
    AUTO_FREE char *masked = mask_text(own_name);

    return run->variant_count > 1 || text_equal(masked, variant->name)
               ? xasprintf("%s [%s]", masked, variant->name)
               : TAKE(masked);
}

static struct benchmark *destination(struct run *run, const struct benchmark *reported,
                                     const struct benchmark *command)
{
    AUTO_FREE char *name = full_name(run, reported->name, command->variant);
    struct benchmark *benchmark = run_find_benchmark(run, name);

    if (benchmark)
        return benchmark;
    benchmark = run_benchmark(run, name);
    benchmark->own_name = xstrdup(reported->name);
    benchmark->variant = command->variant;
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
                           const char *name, uint32_t flags)
{
    struct metric *metric =
        benchmark_metric(benchmark, name, reported->unit, reported->higher_is_better);
    uint32_t processes = 0;

    if (!text_equal(metric->unit, reported->unit) ||
        metric->higher_is_better != reported->higher_is_better) {
        text_set(&benchmark->obstacle, "changed its unit from one round to another");
        return 0;
    }
    metric->summary_only |= reported->summary_only;
    metric->resolution = fmax(metric->resolution, reported->resolution);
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
                          const struct ended *ended)
{
    struct benchmark *benchmark = destination(run, reported, ended->command->benchmark);
    uint32_t processes = 1;

    for (size_t i = 0; i < reported->metric_count; i++) {
        const struct metric *metric = reported->metrics[i];

        if (ended->execution.together && !text_equal(metric->name, METRIC_CPU_TIME))
            continue;

        const uint32_t seen = add_metric(
            benchmark, metric, ended->execution.together ? METRIC_CPU_TOGETHER : metric->name,
            ended->flags & SAMPLE_WARMUP);
        processes = seen > processes ? seen : processes;
    }
    while (processes--)
        *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) = ended->execution;
    benchmark->failed += reported->failed;
    if (!benchmark->failure)
        benchmark->failure = xstrdup(reported->failure);
    if (!benchmark->obstacle)
        benchmark->obstacle = xstrdup(reported->obstacle);
}

/* Any round may be the first to show it, and each later one may repeat it. */
static void add_finding(struct run *run, struct finding finding, const struct benchmark *command)
{
    AUTO_FREE char *name =
        finding.benchmark ? full_name(run, finding.benchmark, command->variant) : NULL;

    finding.benchmark = name;
    for (size_t i = 0; i < run->findings.count; i++)
        if (text_equal(run->findings.items[i].id, finding.id) &&
            text_equal(run->findings.items[i].benchmark, name))
            return;
    findings_put(&run->findings, &finding);
}

void harvest_add(struct run *run, const struct run *reported, const struct ended *ended)
{
    if (!run->format)
        run->format = xstrdup(reported->format);
    for (size_t i = 0; i < reported->findings.count; i++)
        add_finding(run, reported->findings.items[i], ended->command->benchmark);
    for (size_t i = 0; i < reported->benchmark_count; i++)
        add_benchmark(run, reported->benchmarks[i], ended);
}

void harvest_expect(struct run *run, const struct strlist *names, const struct ended *ended)
{
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *name = full_name(run, names->items[i], ended->command->variant);
        struct benchmark *benchmark = run_find_benchmark(run, name);

        if (benchmark && benchmark->executions[benchmark->execution_count - 1].sequence !=
                             ended->execution.sequence)
            text_set(&benchmark->obstacle, "was asked for through {filter}, and is missing");
    }
}

static uint32_t rounds_of(const struct benchmark *benchmark)
{
    uint32_t rounds = 0;

    for (size_t i = 0; i < benchmark->execution_count; i++)
        rounds += !i || benchmark->executions[i].round != benchmark->executions[i - 1].round;
    return rounds;
}

void harvest_exclude_rare(struct run *run, const struct benchmark *command, uint32_t rounds_max)
{
    const uint32_t played = rounds_of(command),
                   expected = played < rounds_max ? played : rounds_max;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (benchmark->variant == command->variant && !benchmark->obstacle &&
            2 * rounds_of(benchmark) < expected)
            benchmark->obstacle =
                xasprintf("was reported in only %u of %u rounds", rounds_of(benchmark), played);
    }
}

void harvest_share_failures(struct run *run, struct benchmark *command)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (benchmark == command || benchmark->variant != command->variant)
            continue;
        if (benchmark->failed) {
            text_set(&command->obstacle, "reported failures, and a failure is never ranked");
        } else if (command->failed) {
            benchmark->failed = command->failed;
            text_set(&benchmark->failure, "the command that reported it failed");
        }
    }
}

struct ranked {
    struct benchmark *benchmark;
    size_t name, variant;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;

    if (x->name != y->name)
        return x->name < y->name ? -1 : 1;
    return (x->variant > y->variant) - (x->variant < y->variant);
}

void harvest_sort(struct run *run, bool commands_first)
{
    AUTO_FREE struct ranked *ranks = xcalloc(run->benchmark_count, sizeof *ranks);
    AUTO(strset) struct strset names = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        ranks[i] = (struct ranked){benchmark,
                                   benchmark->own_name ? 1 + strset_add(&names, benchmark->own_name)
                                   : commands_first    ? 0
                                                       : SIZE_MAX,
                                   benchmark->variant->position};
    }
    qsort(ranks, run->benchmark_count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < run->benchmark_count; i++)
        run->benchmarks[i] = ranks[i].benchmark;
}
