#include "auditor/stats/processes.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/describe.h"
#include "core/base/parse.h"
#include "core/base/text.h"

struct processes processes_of(const struct metric *metric)
{
    struct processes found = {.unit = metric->unit};
    size_t used = 0;

    found.values = metric_measured(metric, &found.value_count);
    for (size_t i = 0; i < metric->count;) {
        struct process process = {.number = metric->samples[i].process,
                                  .values = found.values + used};

        for (; i < metric->count && metric->samples[i].process == process.number; i++) {
            process.count += sample_is_measured(&metric->samples[i]);
            process.warmups += (metric->samples[i].flags & SAMPLE_WARMUP) != 0;
        }
        used += process.count;
        if (process.count)
            *ARRAY_PUSH(found.items, found.count) = process;
    }
    return found;
}

void processes_clear(struct processes *processes)
{
    free(processes->items);
    free(processes->values);
    *processes = (struct processes){0};
}

bool processes_iterate(const struct processes *processes)
{
    return processes->count && processes->value_count >= 2 * processes->count;
}

bool statistic_parse(const char *text, struct statistic *out)
{
    double percent;

    if (text_equal(text, "median"))
        *out = STATISTIC_MEDIAN;
    else if (text_equal(text, "mean"))
        *out = (struct statistic){.mean = true};
    else if (text_equal(text, "min"))
        *out = STATISTIC_MIN;
    else if (*text == 'p' && parse_double(text + 1, &percent) && percent > 0 && percent < 100)
        *out = (struct statistic){.quantile = percent / 100};
    else
        return false;
    return true;
}

bool statistic_is_median(struct statistic statistic)
{
    return !statistic.mean && statistic.quantile == 0.5;
}

bool statistic_is_min(struct statistic statistic)
{
    return !statistic.mean && statistic.quantile == 0;
}

double statistic_of(struct statistic statistic, const double *values, size_t count)
{
    if (statistic.mean)
        return values_mean(values, count);
    if (!quantile_is_reached(statistic.quantile, count))
        return NAN;
    return values_quantile(values, count, statistic.quantile);
}

double statistic_in(struct statistic statistic, const struct summary *summary)
{
    if (statistic.mean)
        return summary->mean;
    if (statistic_is_min(statistic))
        return summary->min;
    if (statistic_is_median(statistic))
        return summary->median;
    return statistic.quantile == 0.95   ? summary->p95
           : statistic.quantile == 0.99 ? summary->p99
                                        : NAN;
}

double *processes_reduce(const struct processes *processes, struct statistic statistic)
{
    AUTO_FREE double *reduced = xcalloc(processes->count, sizeof *reduced);

    for (size_t i = 0; i < processes->count; i++) {
        reduced[i] = statistic_of(statistic, processes->items[i].values, processes->items[i].count);
        if (isnan(reduced[i]))
            return NULL;
    }
    return TAKE(reduced);
}
