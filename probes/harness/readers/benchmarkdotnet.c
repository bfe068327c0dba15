/* BenchmarkDotNet, `--exporters json` or `fulljson`. Times are in ns. */
#include <string.h>

#include "probes/harness/readers/readers.h"

static char *full_name(const json_t *entry)
{
    const char *space = member_text_or(entry, "Namespace", "");
    const char *parameters = member_text_or(entry, "Parameters", "");

    if (member_text(entry, "FullName"))
        return xstrdup(member_text(entry, "FullName"));
    return xasprintf("%s%s%s.%s%s%s", space, *space ? "." : "", member_text_or(entry, "Type", ""),
                     member_text_or(entry, "Method", ""), *parameters ? "/" : "", parameters);
}

/* A method has an entry for each job, which only "TYPE.METHOD: JOB [PARAMETERS]" names. */
static struct benchmark *start(struct reading *reading, const json_t *entry, const json_t *counts)
{
    AUTO_FREE char *name = full_name(entry);
    const char *job = strstr(member_text_or(entry, "DisplayInfo", ""), ": ");
    const char *end = job ? strstr(job + 2, " [") : NULL;
    AUTO_FREE char *with_job = job && names_get(counts, name) > 1
                                   ? xasprintf("%s%.*s", name, end ? (int)(end - job) : -1, job)
                                   : NULL;
    AUTO_FREE char *plain = with_job ? benchmark_plain_name(with_job) : NULL;

    return reading_distinct(reading, plain ? plain : name);
}

/* The values are those of the measurements in the stage "Result", which know their process. */
static void add_times(struct reading *reading, struct benchmark *benchmark, const json_t *entry)
{
    const json_t *statistics = member(entry, "Statistics"), *value, *stage;
    const json_t *stages = member(entry, "Measurements");
    const uint32_t first = reading->process;
    size_t i, next = 0;

    json_array_foreach (member(statistics, "OriginalValues"), i, value) {
        do
            stage = json_array_get(stages, next++);
        while (stage && !text_equal(member_text(stage, "IterationStage"), "Result"));
        reading->process = first + (uint32_t)count_from(member_number(stage, "LaunchIndex"));
        reading_sample(reading, benchmark, METRIC_TIME, number_of(value), "ns");
    }
    if (!benchmark->metric_count)
        reading_summary(reading, benchmark, METRIC_TIME, member_number(statistics, "Median"), "ns");
    if (!benchmark->metric_count)
        benchmark_fail(benchmark, 1, "BenchmarkDotNet has no statistics for it");
    else
        reading_summary(reading, benchmark, METRIC_ALLOCATED_BYTES,
                        member_number(entry, "Memory/BytesAllocatedPerOperation"), UNIT_BYTE);
}

void read_benchmarkdotnet(struct reading *reading, json_t *document)
{
    const json_t *host = member(document, "HostEnvironmentInfo"), *entry;
    const json_t *entries = member(document, "Benchmarks");
    json_auto_t *counts = json_object();
    size_t i;

    reading_fact(reading, FACT_CPU_MODEL, member_text(host, "ProcessorName"));
    reading_cpu_count(reading, member_number(host, "LogicalCoreCount"));
    json_array_foreach (entries, i, entry) {
        AUTO_FREE char *name = full_name(entry);

        names_count(counts, name);
    }
    json_array_foreach (entries, i, entry) {
        struct benchmark *benchmark = start(reading, entry, counts);

        add_times(reading, benchmark, entry);
        benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "BenchmarkDotNet",
                       member_text(host, "BenchmarkDotNetVersion"));
    }
}
