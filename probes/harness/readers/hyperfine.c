/* hyperfine, --export-json: version 1 has an array for each quantity, version 2 an object a run. */
#include "probes/harness/readers/readers.h"

/* A failed run keeps its sample, as in hyperfine; the count bars the benchmark from any verdict. */
static void note_exit(struct benchmark *benchmark, const json_t *code)
{
    if (json_is_null(code))
        benchmark_fail(benchmark, 1, "killed by a signal");
    else if (code && number_of(code) != 0)
        benchmark_fail(benchmark, 1, "exit status %.0f", number_of(code));
}

static void read_arrays(struct reading *reading, struct benchmark *benchmark, const json_t *result)
{
    const json_t *times = member(result, "times"), *time;
    size_t i;

    json_array_foreach (times, i, time) {
        reading->process++;
        reading_sample(reading, benchmark, METRIC_WALL, number_of(time), "s");
        if (benchmark->metric_count)
            reading_sample(reading, benchmark, METRIC_MAX_RSS,
                           number_of(json_array_get(member(result, "memory_usage_byte"), i)),
                           UNIT_BYTE);
        note_exit(benchmark, json_array_get(member(result, "exit_codes"), i));
    }
    reading_check_claim(reading, benchmark, json_array_size(times),
                        (struct claim){(double)json_array_size(member(result, "exit_codes")),
                                       member_number(result, "median"), "s"});
    if (!times)
        reading_summary(reading, benchmark, METRIC_WALL, member_number(result, "median"), "s");
    if (!benchmark->metric_count)
        return;
    reading_summary(reading, benchmark, METRIC_USER, member_number(result, "user"), "s");
    reading_summary(reading, benchmark, METRIC_SYSTEM, member_number(result, "system"), "s");

    struct metric *memory = benchmark_find_metric(benchmark, METRIC_MAX_RSS);
    if (memory)
        text_set(&memory->note, "hyperfine 1 reports the peak of all commands up to this one");
}

/* `field` is "value" in a measurement, and "median" in a summary. */
static void add_quantity(struct reading *reading, struct benchmark *benchmark, const json_t *all,
                         const char *key, const char *field)
{
    const json_t *quantity = json_object_get(all, key);
    const char *base_unit = TERM_FOR(text_starts, key, "", {"time_", "s"}, {"memory_", UNIT_BYTE});

    reading_add(reading, benchmark,
                (struct figure){.metric = metric_own_name(key),
                                .value = member_number(quantity, field),
                                .unit = member_text_or(quantity, "unit", base_unit),
                                .summary = !text_equal(field, "value")});
}

static void read_quantities(struct reading *reading, struct benchmark *benchmark, json_t *all,
                            const char *primary, const char *field)
{
    const json_t *quantity;
    const char *key;

    reading->process++;
    add_quantity(reading, benchmark, all, primary, field);
    json_object_foreach (all, key, quantity)
        if (benchmark->metric_count && !text_equal(key, primary))
            add_quantity(reading, benchmark, all, key, field);
    note_exit(benchmark, member(all, "exit_code"));
}

static const char *given_name(const json_t *result)
{
    return member_text_or(result, "name", member_text(result, "command"));
}

static void read_result(struct reading *reading, const json_t *result, const char *primary,
                        bool repeats)
{
    AUTO(pairs) struct pairs parameters = {0};
    const json_t *measurements = member(result, "measurements");
    json_t *summary = member(result, "summary"), *run;
    size_t i;

    members_to_pairs(member(result, "parameters"), &parameters);

    AUTO_FREE char *name =
        name_with_parameters(given_name(result), repeats ? &parameters : &(struct pairs){0});
    struct benchmark *benchmark = reading_distinct(reading, name);
    pairs_extend(&benchmark->parameters, &parameters);
    json_array_foreach (measurements, i, run)
        read_quantities(reading, benchmark, run, primary, "value");
    if (!json_array_size(measurements) && summary)
        read_quantities(reading, benchmark, summary, primary, "median");
    else if (!measurements)
        read_arrays(reading, benchmark, result);
}

void read_hyperfine(struct reading *reading, json_t *document)
{
    const json_t *results = member(document, "results"), *result;
    const char *primary = member_text_or(document, "primary_metric", "time_wall_clock");
    json_auto_t *given = json_object();
    size_t i;

    reading_date(reading, member_text(document, "metadata/start_time"));
    reading_fact(reading, FACT_CPU_ARCH, member_text(document, "metadata/platform/architecture"));
    json_array_foreach (results, i, result)
        if (given_name(result))
            names_count(given, given_name(result));
    json_array_foreach (results, i, result)
        if (given_name(result))
            read_result(reading, result, primary, names_get(given, given_name(result)) > 1);
    if (!reading->sample_count)
        return;
    reading->run->order = ORDER_SEQUENTIAL;
    for (i = 0; i < reading->run->benchmark_count; i++)
        if (!reading->run->benchmarks[i]->variant) /* from an earlier document */
            run_add_variant_of(reading->run, reading->run->benchmarks[i]);
}
