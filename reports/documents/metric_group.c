#include "reports/documents/metric_group.h"

#include "core/base/text.h"
#include "core/model/metric.h"
#include "probes/counters/counters.h"

static const struct known_metric {
    const char *name;
    enum metric_group group;
    const char *words; /* NULL where the name says it */
} known_metrics[] = {
    {METRIC_WALL, GROUP_USAGE, NULL},
    {METRIC_USER, GROUP_USAGE, NULL},
    {METRIC_SYSTEM, GROUP_USAGE, NULL},
    {METRIC_CPU, GROUP_USAGE, "CPU time"},
    {METRIC_CPU_TOGETHER, GROUP_USAGE, "CPU time together"},
    {METRIC_MAX_RSS, GROUP_USAGE, "peak memory"},
    {METRIC_SERVER_MAX_RSS, GROUP_USAGE, "server's peak memory"},
    {METRIC_SERVER_CPU, GROUP_USAGE, "server's CPU time"},
    {METRIC_VOLUNTARY_SWITCHES, GROUP_KERNEL, NULL},
    {METRIC_INVOLUNTARY_SWITCHES, GROUP_KERNEL, NULL},
    {METRIC_MINOR_FAULTS, GROUP_KERNEL, NULL},
    {METRIC_MAJOR_FAULTS, GROUP_KERNEL, NULL},
    {METRIC_RUNQUEUE_WAIT, GROUP_KERNEL, NULL},
    {METRIC_MIGRATIONS, GROUP_KERNEL, NULL},
    {METRIC_ALLOCATIONS, GROUP_HEAP, NULL},
    {METRIC_ALLOCATED_BYTES, GROUP_HEAP, "allocated"},
    {METRIC_PEAK_LIVE_BYTES, GROUP_HEAP, "peak live"},
    {METRIC_IPC, GROUP_RATES, "IPC"},
    {METRIC_CACHE_MISS_RATIO, GROUP_RATES, "cache miss ratio"},
    {METRIC_MISPREDICT_RATE, GROUP_RATES, "mispredict rate"},
};

static const struct known_metric *find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(known_metrics); i++)
        if (text_equal(known_metrics[i].name, name))
            return &known_metrics[i];
    return NULL;
}

enum metric_group metric_group(const char *name)
{
    const struct known_metric *known = find(name);

    return known ? known->group : GROUP_OTHER;
}

const char *metric_words(const char *name)
{
    const struct known_metric *known = find(name);

    return known && known->words ? known->words : name;
}

bool metric_is_time(const char *name)
{
    return text_equal(name, METRIC_WALL) || text_equal(name, "time");
}
