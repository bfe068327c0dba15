/* pyperf: benchmarks made of runs, each a process. Metadata that they share is kept a level up. */
#include <math.h>
#include <string.h>

#include "probes/harness/readers/readers.h"

/* The metadata of a run, its benchmark and the file. */
struct levels {
    const json_t *of[3];
    bool early; /* before format 1.0, a warmup is the time of all its calls */
};

static const json_t *metadata_of(const json_t *object)
{
    const json_t *metadata = member(object, "metadata");

    return metadata ? metadata : member(object, "common_metadata"); /* before format 6 */
}

static const json_t *meta(const struct levels *levels, const char *key)
{
    const json_t *value = NULL;

    for (size_t i = 0; i < ARRAY_LEN(levels->of) && !value; i++)
        value = json_object_get(levels->of[i], key);
    return value;
}

static const char *meta_text(const struct levels *levels, const char *key)
{
    return json_string_value(meta(levels, key));
}

/* "0-7=driver:intel_pstate, intel_pstate:no turbo, governor:performance; idle:intel_idle" */
static void read_cpu_config(struct reading *reading, const char *config)
{
    AUTO(strlist) struct strlist settings = {0};
    AUTO(strlist) struct strlist governors = {0};

    strlist_split(&settings, config ? config : "", "=,;");
    for (size_t i = 0; i < settings.count; i++) {
        const char *governor = text_after(settings.items[i], "governor:");
        const char *turbo = text_after(settings.items[i], "intel_pstate:");

        reading_fact(reading, FACT_CPU_FREQ_DRIVER, text_after(settings.items[i], "driver:"));
        if (turbo)
            reading_fact(reading, FACT_CPU_TURBO, text_equal(turbo, "turbo") ? "on" : "off");
        if (governor)
            strlist_add(&governors, governor);
    }
    if (governors.count)
        facts_set_list(reading->run->facts, FACT_CPU_FREQ_GOVERNORS, &governors);
}

/* "Linux-6.1.0-18-amd64-x86_64-with-glibc2.36" */
static void read_platform(struct reading *reading, const char *platform)
{
    const char *start = platform ? text_after(platform, "Linux-") : NULL;
    const char *end = start ? strstr(start, "-with-") : NULL;
    AUTO_FREE char *release = end ? xstrndup(start, (size_t)(end - start)) : NULL;
    char *dash = release ? strrchr(release, '-') : NULL;

    if (!dash)
        return;
    *dash = '\0';
    reading_fact(reading, FACT_KERNEL_RELEASE, release);
    reading_fact(reading, FACT_CPU_ARCH, dash + 1);
}

static void read_conditions(struct reading *reading, const struct levels *levels)
{
    reading_date(reading, meta_text(levels, "date"));
    text_set(&reading->run->host, meta_text(levels, "hostname"));
    text_set(&reading->run->commit, meta_text(levels, "commit_id"));
    reading_fact(reading, FACT_CPU_MODEL, meta_text(levels, "cpu_model_name"));
    reading_cpu_count(reading, number_of(meta(levels, "cpu_count")));
    read_cpu_config(reading, meta_text(levels, "cpu_config"));
    read_platform(reading, meta_text(levels, "platform"));
}

static struct figure figure_for(const char *unit)
{
    if (text_equal(unit, "byte"))
        return (struct figure){.metric = "memory", .unit = UNIT_BYTE};
    if (text_equal(unit, "integer"))
        return (struct figure){.metric = "value", .unit = UNIT_COUNT};
    return (struct figure){.metric = unit_metric(unit ? unit : "s"), .unit = unit ? unit : "s"};
}

static void read_run(struct reading *reading, const json_t *run, const json_t *values,
                     const struct levels *levels)
{
    const char *name = meta_text(levels, "name");
    struct benchmark *benchmark = reading_benchmark(reading, name ? name : "pyperf");
    struct figure figure = figure_for(meta_text(levels, "unit"));
    const json_t *item, *rss = meta(levels, "command_max_rss");
    const double inner_loops = fmax(1, number_of(meta(levels, "inner_loops")));
    double calls = 0;
    size_t i;

    reading->process++;
    figure.flags = SAMPLE_WARMUP;
    json_array_foreach (member(run, "warmups"), i, item) {
        const double own_calls = number_of(json_array_get(item, 0)) * inner_loops;

        calls += own_calls;
        figure.value = number_of(json_array_get(item, 1)) / (levels->early ? own_calls : 1);
        reading_add(reading, benchmark, figure);
    }
    figure.flags = 0;
    json_array_foreach (values, i, item) {
        figure.value = number_of(item);
        reading_add(reading, benchmark, figure);
    }
    if (benchmark->metric_count)
        reading_sample(reading, benchmark, METRIC_MAX_RSS,
                       number_of(rss ? rss : meta(levels, "mem_max_rss")), UNIT_BYTE);
    if (text_equal(figure.metric, METRIC_TIME))
        benchmark_warmed(benchmark, calls);
    benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "pyperf", meta_text(levels, "perf_version"));
    benchmark_fact(benchmark, FACT_PROGRAM_RUNTIME, meta_text(levels, "python_implementation"),
                   meta_text(levels, "python_version"));
}

void read_pyperf(struct reading *reading, json_t *document)
{
    const json_t *benchmark, *run;
    size_t b, r;

    json_array_foreach (member(document, "benchmarks"), b, benchmark) {
        json_array_foreach (member(benchmark, "runs"), r, run) {
            const struct levels levels = {
                {metadata_of(run), metadata_of(benchmark), metadata_of(document)},
                json_is_number(member(document, "version"))};
            const json_t *values = member(run, "values");

            if (b == 0 && r == 0)
                read_conditions(reading, &levels);
            if (!values)
                values = member(run, "samples"); /* their name before format 6 */
            /* A run without values only calibrated the number of loops. */
            if (json_array_size(values))
                read_run(reading, run, values, &levels);
        }
    }
}
