/* Google Benchmark, JSON: a row for each repetition, then rows of aggregates. */
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/gbench.h"

static void add_counters(struct reading *reading, struct benchmark *benchmark, json_t *row,
                         bool summary)
{
    const char *key;
    json_t *value;

    json_object_foreach (row, key, value) {
        if (TEXT_ANY(text_equal, key, "family_index", "per_family_instance_index", "repetitions",
                     "repetition_index", "threads", "iterations", "real_time", "cpu_time", "label",
                     "name", "run_name"))
            continue;

        struct figure counter = gbench_counter(key, number_of(value), false);
        counter.summary = summary;
        reading_add(reading, benchmark, counter);
    }
}

static void add_row(struct reading *reading, const char *name, json_t *row, bool summary)
{
    struct benchmark *benchmark = reading_benchmark(reading, name);
    struct figure time = {.metric = METRIC_TIME,
                          .value = member_number(row, "real_time"),
                          .unit = member_text_or(row, "time_unit", UNIT_NS),
                          .summary = summary};

    if (json_is_true(json_object_get(row, "error_occurred"))) {
        benchmark_fail(benchmark, 1, "%s",
                       member_text_or(row, "error_message", "an error occurred"));
        return;
    }
    if (summary && gbench_repetitions(reading, benchmark)) {
        reading_check_claim(
            reading, benchmark, gbench_repetitions(reading, benchmark),
            (struct claim){member_number(row, "repetitions"), time.value, time.unit});
        return;
    }
    reading_add(reading, benchmark, time);
    if (!json_object_get(row, "family_index") && !(member_number(row, "repetition_index") > 0))
        reading_check_apart(reading, benchmark, false);
    if (!benchmark->metric_count)
        return;
    time.metric = METRIC_CPU_TIME;
    time.value = member_number(row, "cpu_time");
    reading_add(reading, benchmark, time);
    add_counters(reading, benchmark, row, summary);
}

/* In early releases a row has only its name, so aggregates are known by the row X_stddev. */
static void add_untyped_row(struct reading *reading, const char *name, json_t *row,
                            const json_t *names)
{
    AUTO_FREE char *stem = xstrndup(name, gbench_aggregate_stem(name));
    AUTO_FREE char *spread = xasprintf("%s_stddev", stem);

    if (text_ends(name, "_BigO") || text_ends(name, "_RMS"))
        return;
    if (!*stem || !names_get(names, spread))
        add_row(reading, name, row, false);
    else if (text_ends(name, "_median"))
        add_row(reading, stem, row, true);
}

static const char *name_of(const json_t *row)
{
    return member_text_or(row, "run_name", member_text_or(row, "name", ""));
}

/* Sorts as the benchmarks were registered, which the rows do not under random interleaving. */
static char *identity_of(const json_t *row)
{
    return xasprintf("%020.0f%020.0f/%s", member_number(row, "family_index"),
                     member_number(row, "per_family_instance_index"), name_of(row));
}

/* The place of each identity among those of its name, from 1. */
static json_t *number_namesakes(const json_t *rows)
{
    AUTO(strlist) struct strlist identities = {0};
    json_auto_t *names = json_object();
    json_t *places = json_object();
    const json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        strlist_add_owned(&identities, identity_of(row));
    strlist_sort_unique(&identities);
    for (i = 0; i < identities.count; i++)
        names_set(places, identities.items[i],
                  names_count(names, strchr(identities.items[i], '/')));
    return places;
}

static void read_context(struct reading *reading, const json_t *context)
{
    reading_date(reading, member_text(context, "date"));
    reading_fact(reading, FACT_CPU_ONLINE_COUNT, member_label(context, "num_cpus").text);
    text_set(&reading->run->host, member_text(context, "host_name"));
    text_set(&reading->program, member_text(context, "executable"));
}

static void read_gbench(struct reading *reading, json_t *document)
{
    const json_t *rows = json_object_get(document, "benchmarks");
    json_auto_t *names = json_object();
    json_auto_t *places = number_namesakes(rows);
    json_t *row;
    size_t i;

    read_context(reading, json_object_get(document, "context"));
    json_array_foreach (rows, i, row)
        if (!member_text(row, "run_name"))
            names_count(names, member_text_or(row, "name", ""));
    json_array_foreach (rows, i, row) {
        const char *type = member_text(row, "run_type");
        AUTO_FREE char *identity = identity_of(row);
        const size_t place = names_get(places, identity);
        AUTO_FREE char *name =
            place > 1 ? xasprintf("%s #%zu", name_of(row), place) : xstrdup(name_of(row));

        if (json_is_true(json_object_get(row, "skipped")))
            continue;
        if (!*name_of(row))
            reading_unread(reading, "an entry without a name", NULL);
        else if (!type || !member_text(row, "run_name"))
            add_untyped_row(reading, name, row, names);
        else if (text_equal(type, "iteration"))
            add_row(reading, name, row, false);
        else if (text_equal(member_text(row, "aggregate_name"), "median"))
            add_row(reading, name, row, true);
        else if (!text_equal(type, "aggregate"))
            reading_unread(reading, name, NULL);
    }
}

const struct reader reader_gbench_json = {
    .name = "gbench-json",
    .keys = {"\"benchmarks\"", "\"real_time\""},
    .read_json = read_gbench,
    .filter = filter_gbench,
};
