#include "probes/harness/readers/gbench.h"

#include <string.h>

struct figure gbench_counter(const char *name, double value, bool is_rate)
{
    struct figure figure = {.metric = name, .value = value, .unit = UNIT_COUNT};

    if (text_equal(name, "bytes_per_second"))
        figure.unit = UNIT_BYTE_RATE;
    else if (text_equal(name, "items_per_second"))
        figure.unit = UNIT_ITEM_RATE;
    else if (text_equal(name, "max_bytes_used") || text_equal(name, "total_allocated_bytes"))
        figure.unit = UNIT_BYTE;
    else if (is_rate || unit_normal(name).is_rate || text_ends(name, "/s"))
        figure.unit = "/s";
    if (text_equal(name, METRIC_TIME) || text_equal(name, METRIC_CPU_TIME))
        figure.metric = text_equal(name, METRIC_TIME) ? "counter.time" : "counter.cpu_time";
    return figure;
}

size_t gbench_aggregate_stem(const char *row)
{
    static const char *const endings[] = {"_mean", "_median", "_stddev"};

    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        if (text_ends(row, endings[i]))
            return strlen(row) - strlen(endings[i]);
    return 0;
}

size_t gbench_repetitions(const struct reading *reading, const struct benchmark *benchmark)
{
    const struct metric *time = benchmark_primary(benchmark);
    size_t count = 0;

    while (time && count < time->count &&
           time->samples[time->count - 1 - count].process == reading->process)
        count++;
    return count;
}
