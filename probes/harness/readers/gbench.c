/* Google Benchmark's files: JSON, and CSV, whose columns are the keys of the JSON. */
#include "probes/harness/readers/gbench.h"

#include <math.h>
#include <string.h>

#include "probes/harness/readers/readers.h"
#include "probes/harness/readers/result_table.h"

struct figure gbench_counter(const char *name, double value, bool is_rate)
{
    const char *plain = is_rate || unit_normal(name).is_rate ? "/s" : UNIT_COUNT;

    return (struct figure){
        .metric = TERM_FOR(text_equal, name, name, {METRIC_TIME, "counter.time"},
                           {METRIC_CPU_TIME, "counter.cpu_time"}),
        .value = value,
        .unit = TERM_FOR(text_equal, name, plain, {"bytes_per_second", UNIT_BYTE_RATE},
                         {"items_per_second", UNIT_ITEM_RATE}, {"max_bytes_used", UNIT_BYTE},
                         {"total_allocated_bytes", UNIT_BYTE})};
}

size_t gbench_aggregate_stem(const char *row)
{
    static const char *const endings[] = {"_mean", "_median", "_stddev"};

    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        if (text_ends(row, endings[i]))
            return strlen(row) - strlen(endings[i]);
    return 0;
}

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
    const size_t repetitions =
        summary ? reading_own_samples(reading, benchmark_primary(benchmark)) : 0;
    struct figure time = {.metric = METRIC_TIME,
                          .value = member_number(row, "real_time"),
                          .unit = member_text_or(row, "time_unit", UNIT_NS),
                          .summary = summary};

    if (json_is_true(member(row, "error_occurred"))) {
        benchmark_fail(benchmark, 1, "%s",
                       member_text_or(row, "error_message", "an error occurred"));
        return;
    }
    if (repetitions) {
        reading_check_claim(
            reading, benchmark, repetitions,
            (struct claim){member_number(row, "repetitions"), time.value, time.unit});
        return;
    }
    reading_add(reading, benchmark, time);
    if (!member(row, "family_index") && !(member_number(row, "repetition_index") > 0))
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

/* A row for each repetition, then rows of aggregates. */
static void read_rows(struct reading *reading, const json_t *rows)
{
    json_auto_t *names = json_object();
    json_auto_t *places = number_namesakes(rows);
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (!member_text(row, "run_name"))
            names_count(names, member_text_or(row, "name", ""));
    json_array_foreach (rows, i, row) {
        const char *type = member_text(row, "run_type");
        AUTO_FREE char *identity = identity_of(row);
        const size_t place = names_get(places, identity);
        AUTO_FREE char *name =
            place > 1 ? xasprintf("%s #%zu", name_of(row), place) : xstrdup(name_of(row));

        if (json_is_true(member(row, "skipped")))
            continue;
        if (!*name_of(row))
            reading_unread(reading, NULL, "an entry without a name");
        else if (!type || !member_text(row, "run_name"))
            add_untyped_row(reading, name, row, names);
        else if (text_equal(type, "iteration"))
            add_row(reading, name, row, false);
        else if (text_equal(member_text(row, "aggregate_name"), "median"))
            add_row(reading, name, row, true);
        else if (!text_equal(type, "aggregate"))
            reading_unread(reading, NULL, "%s", name);
    }
}

void read_gbench_json(struct reading *reading, json_t *document)
{
    reading_date(reading, member_text(document, "context/date"));
    reading_cpu_count(reading, member_number(document, "context/num_cpus"));
    text_set(&reading->run->host, member_text(document, "context/host_name"));
    text_set(&reading->program, member_text(document, "context/executable"));
    read_rows(reading, member(document, "benchmarks"));
}

enum {
    CELLS_MAX = 5000000 /* of one table */
};

static const char *const headings[] = {"real_time", "name", "cpu_time", "time_unit", NULL};

bool marks_gbench_csv(const char *line)
{
    return result_table_delimiter(headings, line);
}

static bool failed(const struct result_table *table)
{
    return text_like(result_table_cell(table, "error_occurred"), "true");
}

/* Not the benchmark's own output, a skipped benchmark or a fit of the complexity. */
static bool is_result(const struct result_table *table)
{
    return failed(table) || unit_time_ns(result_table_cell(table, "time_unit"), NULL);
}

/* A spreadsheet may have changed the case of the harness's own headings. */
static json_t *row_json(const struct result_table *table)
{
    json_t *row = json_pack("{sb}", "error_occurred", failed(table));

    for (size_t i = 0; i < table->header.count; i++) {
        const char *heading = csv_field(&table->header, i), *cell = csv_field(&table->row, i);
        AUTO_FREE char *lower = text_lower(xstrdup(heading));
        const bool is_own = TEXT_ANY(text_equal, lower, "iterations", "real_time", "cpu_time",
                                     "bytes_per_second", "items_per_second");

        if (TEXT_ANY(text_equal, lower, "name", "time_unit", "error_message"))
            json_object_set_new(row, lower, json_string_nocheck(cell));
        else if (!TEXT_ANY(text_equal, lower, "", "label", "error_occurred"))
            /* Jansson takes no NaN, so an empty cell adds no key. */
            json_object_set_new_nocheck(row, is_own ? lower : heading,
                                        json_real(number_whole(cell, table->mark)));
    }
    return row;
}

/* NAME_cv and the user's own statistics follow NAME_stddev, with its count of repetitions. */
static bool is_further_statistic(const json_t *rows, const json_t *row)
{
    const json_t *last = json_array_get(rows, json_array_size(rows) - 1);
    const char *spread = member_text_or(last, "name", "");

    return text_ends(spread, "_stddev") &&
           strncmp(member_text(row, "name"), spread, strlen(spread) - strlen("stddev")) == 0 &&
           member_number(row, "iterations") == member_number(last, "iterations");
}

static void hand_over(struct reading *reading, json_t *rows)
{
    reading->line = NULL; /* it is not the rows' own */
    reading->process++;
    read_rows(reading, rows);
    json_array_clear(rows);
}

void read_gbench_csv(struct reading *reading)
{
    AUTO(result_table) struct result_table table = {.wanted = headings};
    json_auto_t *rows = json_array();

    result_table_start(&table, reading);
    for (const char *line; (line = reading_line(reading));) {
        const enum table_line kind = result_table_take(&table, reading, line);
        const char *program = text_after(line, "Running ");
        json_auto_t *row = kind == TABLE_ROW && is_result(&table) ? row_json(&table) : NULL;

        if (row && !failed(&table) && !member(row, "real_time"))
            reading_refuse_line(reading,
                                "its real_time is not a number; correct or remove the row");
        if (kind == TABLE_ROW && !row && !strstr(line, "_BigO") && !strstr(line, "_RMS") &&
            !strchr("0123456789", *result_table_cell(&table, "time_unit")) &&
            !isnan(number_whole(result_table_cell(&table, "real_time"), table.mark)))
            reading_unread_line(reading, NULL);
        if (kind == TABLE_HEADER) {
            hand_over(reading, rows);
        } else if (program && !strchr(program, ' ')) {
            hand_over(reading, rows);
            text_set(&reading->program, program);
        } else if (row && !is_further_statistic(rows, row)) {
            json_array_append(rows, row);
        }
        if (json_array_size(rows) * table.header.count > CELLS_MAX)
            reading_refuse(reading, EFBIG, "it holds more than the limit of %d cells; split it",
                           CELLS_MAX);
    }
    hand_over(reading, rows);
}
