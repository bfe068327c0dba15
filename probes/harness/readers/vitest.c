/* Vitest, `bench --outputJson`: files, their groups, and a summary in ms for each benchmark. */
#include <math.h>

#include "probes/harness/readers/readers.h"

static void read_group(struct reading *reading, const json_t *group)
{
    const json_t *entry;
    size_t i;

    json_array_foreach (member(group, "benchmarks"), i, entry) {
        AUTO_FREE char *name = xasprintf("%s > %s", member_text_or(group, "fullName", ""),
                                         member_text_or(entry, "name", ""));
        struct benchmark *benchmark = reading_distinct(reading, name);
        const double median = member_number(entry, "median");
        /* A median of 0 only says that most calls ended within one tick of the clock. */
        const double time = median > 0 ? median : member_number(entry, "mean");

        reading_summary(reading, benchmark, METRIC_TIME, time, "ms");
        if (isnan(time))
            benchmark_fail(benchmark, 1, "Vitest has no time for it, as when it throws");
    }
}

void read_vitest(struct reading *reading, json_t *document)
{
    const json_t *file, *group;
    size_t f, g;

    json_array_foreach (member(document, "files"), f, file)
        json_array_foreach (member(file, "groups"), g, group)
            read_group(reading, group);
}
