#include "core/model/benchmark.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"

const char *const warmup_verdict_names[] = {"unknown", "adequate", "inadequate", "unsteady"};

struct benchmark *benchmark_new(const char *name)
{
    struct benchmark *benchmark = xmalloc(sizeof *benchmark);

    *benchmark = (struct benchmark){
        .name = xstrdup(name),
        .workload = facts_new(),
        .warmup = {.steady_from = -1, .needed = -1, .bias = NAN, .declared_iterations = -1},
    };
    return benchmark;
}

void benchmark_free(struct benchmark *benchmark)
{
    if (!benchmark)
        return;
    for (size_t i = 0; i < benchmark->metric_count; i++)
        metric_free(benchmark->metrics[i]);
    free(benchmark->metrics);
    free(benchmark->executions);
    facts_free(benchmark->workload);
    pairs_clear(&benchmark->parameters);
    free(benchmark->name);
    free(benchmark->own_name);
    free(benchmark->failure);
    free(benchmark->obstacle);
    free(benchmark->judged_by);
    free(benchmark);
}

struct metric *benchmark_primary(const struct benchmark *benchmark)
{
    return benchmark->metric_count ? benchmark->metrics[0] : NULL;
}

struct metric *benchmark_find_metric(const struct benchmark *benchmark, const char *name)
{
    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (text_equal(benchmark->metrics[i]->name, name))
            return benchmark->metrics[i];
    return NULL;
}

struct metric *benchmark_metric(struct benchmark *benchmark, const char *name, const char *unit,
                                bool higher_is_better)
{
    struct metric *metric = benchmark_find_metric(benchmark, name);

    if (!metric) {
        metric = metric_new(name, unit, higher_is_better);
        *ARRAY_PUSH(benchmark->metrics, benchmark->metric_count) = metric;
    }
    return metric;
}

uint32_t benchmark_round(const struct benchmark *benchmark, uint32_t process)
{
    return process < benchmark->execution_count ? benchmark->executions[process].round : process;
}

void benchmark_flag_rounds(struct benchmark *benchmark, uint32_t first, uint32_t end,
                           enum sample_flag flag)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        struct metric *metric = benchmark->metrics[i];

        for (size_t at = metric->count; at-- > 0;) {
            const uint32_t round = benchmark_round(benchmark, metric->samples[at].process);

            if (round < first)
                break;
            metric->samples[at].flags |= round < end ? flag : 0;
        }
    }
}
