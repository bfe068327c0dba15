#include "reports/export/hyperfine_json2.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "reports/export/json.h"

const struct hyperfine_metric hyperfine_metrics[HYPERFINE_METRIC_COUNT] = {
    {"time_wall_clock", METRIC_WALL, UNIT_NS},
    {"time_cpu", METRIC_CPU, UNIT_NS},
    {"time_user", METRIC_USER, UNIT_NS},
    {"time_system", METRIC_SYSTEM, UNIT_NS},
    {"memory_peak_resident", METRIC_MAX_RSS, UNIT_BYTE},
    {"cpu_cycles", "cycles", UNIT_COUNT},
    {"instructions", "instructions", UNIT_COUNT},
    {"cache_references", "cache-references", UNIT_COUNT},
    {"cache_misses", "cache-misses", UNIT_COUNT},
    {"branch_misses", "branch-misses", UNIT_COUNT},
};

/* The file has no word for a simulated count, which would be read back as the hardware's. */
static const struct metric *find_metric(const struct benchmark *benchmark,
                                        const struct hyperfine_metric *wanted)
{
    const struct metric *metric = benchmark_find_metric(benchmark, wanted->own);

    return metric && !text_equal(metric->unit, UNIT_SIMULATED) ? metric : NULL;
}

json_t *hyperfine_json2_document(const struct run *run)
{
    const char *primary = hyperfine_metrics[0].name;

    for (size_t i = 0; i < HYPERFINE_METRIC_COUNT; i++) {
        const struct metric *metric = find_metric(run->benchmarks[0], &hyperfine_metrics[i]);

        if (metric && metric->summary.n && text_equal(run->by, metric->name))
            primary = hyperfine_metrics[i].name;
    }
    return json_pack("{si ss s{ss so s{ss so}}}", "schema_version", 2, "primary_metric", primary,
                     "metadata", "benchvet_version", BENCHVET_VERSION, "start_time",
                     json_from_time(run->started_ns), "platform", "os", "Linux", "architecture",
                     json_from_text(facts_text(run->facts, FACT_CPU_ARCH)));
}

/* A count has no unit. */
static json_t *quantity_new(const struct metric *metric)
{
    const char *unit = text_equal(metric->unit, UNIT_NS)     ? "second"
                       : text_equal(metric->unit, UNIT_BYTE) ? "byte"
                                                             : NULL;

    return json_pack("{ss*}", "unit", unit);
}

static void put_value(json_t *quantity, const char *key, const struct metric *metric, double value)
{
    json_put_number(quantity, key, text_equal(metric->unit, UNIT_NS) ? value / NS_PER_S : value);
}

static json_t *summary_json(const struct metric *metric)
{
    json_t *summary = quantity_new(metric);

    json_put_number(summary, "count", (double)metric->summary.n);
    put_value(summary, "mean", metric, metric->summary.mean);
    put_value(summary, "stddev", metric, metric->summary.stddev);
    put_value(summary, "median", metric, metric->summary.median);
    put_value(summary, "min", metric, metric->summary.min);
    put_value(summary, "max", metric, metric->summary.max);
    return summary;
}

/* `by_process` has an object for each execution. */
static void add_measurements(json_t *by_process, const char *key, const struct metric *metric)
{
    for (size_t i = 0; i < metric->count; i++) {
        json_t *measurement = json_array_get(by_process, metric->samples[i].process);

        if (!measurement || !sample_is_measured(&metric->samples[i]))
            continue;

        json_t *quantity = quantity_new(metric);
        put_value(quantity, "value", metric, metric->samples[i].value);
        json_put(measurement, key, quantity);
    }
}

json_t *hyperfine_json2_result(const struct benchmark *benchmark, const char *name)
{
    const struct pairs *given = &benchmark->parameters;
    json_t *result = json_object(), *measurements = json_array(), *summaries = json_object();
    json_auto_t *parameters = json_object();
    json_auto_t *by_process = json_array();
    json_t *measurement;
    size_t i;

    json_put_text(result, "command", benchmark->variant->command);
    if (!text_equal(name, benchmark->variant->command))
        json_put_text(result, "name", name);
    for (i = 0; i < given->count; i++)
        json_put(parameters, given->items[i].key,
                 json_pack("{so}", "value", json_from_text(given->items[i].value)));
    if (given->count)
        json_object_set(result, "parameters", parameters);

    for (i = 0; i < benchmark->execution_count; i++)
        json_array_append_new(by_process, json_object());
    for (i = 0; i < HYPERFINE_METRIC_COUNT; i++) {
        const struct metric *metric = find_metric(benchmark, &hyperfine_metrics[i]);

        if (!metric || !metric->summary.n)
            continue;
        add_measurements(by_process, hyperfine_metrics[i].name, metric);
        json_put(summaries, hyperfine_metrics[i].name, summary_json(metric));
    }
    json_array_foreach (by_process, i, measurement) {
        if (!json_object_get(measurement, hyperfine_metrics[0].name))
            continue;
        json_put_number(measurement, "exit_code", benchmark->executions[i].exit_code);
        json_array_append(measurements, measurement);
    }
    json_put(result, "measurements", measurements);
    json_put(result, "summary", summaries);
    return result;
}
