#include "auditor/analysis/run/round_series.h"

#include <stdlib.h>

#include "auditor/stats/processes.h"

struct round_series round_series_of(const struct run *run)
{
    struct round_series found = {0};

    if (run->order != ORDER_INTERLEAVED)
        return found;
    found.items = xcalloc(run->benchmark_count, sizeof *found.items);
    found.medians = xcalloc(run->benchmark_count, sizeof *found.medians);
    found.benchmarks = xcalloc(run->benchmark_count, sizeof *found.benchmarks);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *metric = benchmark_primary(run->benchmarks[i]);

        if (!metric)
            continue;
        AUTO(processes) struct processes processes = processes_of(metric);

        for (; processes.count > found.rounds && found.count; found.count--)
            free(found.medians[found.count - 1]);
        if (processes.count < found.rounds)
            continue;
        found.rounds = processes.count;
        found.benchmarks[found.count] = run->benchmarks[i];
        found.medians[found.count] = processes_reduce(&processes, STATISTIC_MEDIAN);
        found.items[found.count] =
            (struct series){found.medians[found.count], metric->higher_is_better};
        found.count++;
    }
    return found;
}

void round_series_clear(struct round_series *series)
{
    for (size_t i = 0; i < series->count; i++)
        free(series->medians[i]);
    free(series->medians);
    free(series->items);
    free(series->benchmarks);
}

bool round_series_share(const struct round_series *series, const struct benchmark *benchmark,
                        size_t cut)
{
    const struct lockstep all = {series->items, series->count, series->rounds};

    for (size_t i = 0; i < series->count; i++)
        if (series->benchmarks[i] == benchmark)
            return lockstep_shares(&all, i, cut);
    return false;
}
