/* Google Benchmark, CSV. Its columns are the keys of the JSON, whose reader gets each table. */
#include <math.h>
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/result_table.h"

enum {
    CELLS_MAX = 5000000 /* of one table */
};

static const char *const headings[] = {"real_time", "name", "cpu_time", "time_unit", NULL};

static bool marks_gbench_csv(const char *line)
{
    return result_table_is_header(headings, line);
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

static void put_cell(json_t *row, const struct result_table *table, const char *heading)
{
    json_object_set_new(row, heading, json_string_nocheck(result_table_cell(table, heading)));
}

static bool is_counter(const char *heading)
{
    return !TEXT_ANY(text_like, heading, "", "name", "iterations", "real_time", "cpu_time",
                     "time_unit", "bytes_per_second", "items_per_second", "label", "error_occurred",
                     "error_message");
}

static json_t *row_json(const struct result_table *table)
{
    static const char *const own[] = {"real_time", "cpu_time", "iterations", "bytes_per_second",
                                      "items_per_second"};
    json_t *row = json_object();

    put_cell(row, table, "name");
    put_cell(row, table, "time_unit");
    put_cell(row, table, "error_message");
    json_object_set_new(row, "error_occurred", json_boolean(failed(table)));
    /* Jansson takes no NaN, so an empty cell adds no key. */
    for (size_t i = 0; i < ARRAY_LEN(own); i++)
        json_object_set_new(
            row, own[i], json_real(result_table_number(table, result_table_cell(table, own[i]))));
    for (size_t i = 0; i < table->headings.count; i++)
        if (is_counter(table->headings.items[i]))
            json_object_set_new_nocheck(
                row, table->headings.items[i],
                json_real(result_table_number(table, csv_field(&table->row, i))));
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
    json_auto_t *document =
        json_pack("{s{ss?}sO}", "context", "executable", reading->program, "benchmarks", rows);

    if (!json_array_size(rows))
        return;
    reading->line = NULL; /* it is not the rows' own */
    reading->process++;
    reader_gbench_json.read_json(reading, document);
    json_array_clear(rows);
}

static void read_gbench_csv(struct reading *reading)
{
    AUTO(result_table) struct result_table table = {.wanted = headings};
    json_auto_t *rows = json_array();

    result_table_start(&table, reading);
    for (const char *line; (line = reading_line(reading));) {
        const enum table_line kind = result_table_take(&table, reading, line);
        const char *program = text_after(line, "Running ");
        json_auto_t *row = kind == TABLE_ROW && is_result(&table) ? row_json(&table) : NULL;

        if (row && !failed(&table) && !json_object_get(row, "real_time"))
            reading_refuse_line(reading,
                                "its real_time is not a number; correct or remove the row");
        if (kind == TABLE_ROW && !row && !strstr(line, "_BigO") && !strstr(line, "_RMS") &&
            !strchr("0123456789", *result_table_cell(&table, "time_unit")) &&
            !isnan(result_table_number(&table, result_table_cell(&table, "real_time"))))
            reading_unread(reading, NULL, NULL);
        if (kind == TABLE_HEADER) {
            hand_over(reading, rows);
        } else if (program && !strchr(program, ' ')) {
            AUTO_FREE char *valid = text_utf8(program);

            hand_over(reading, rows);
            text_set(&reading->program, valid);
        } else if (row && !is_further_statistic(rows, row)) {
            json_array_append(rows, row);
        }
        if (json_array_size(rows) * table.headings.count > CELLS_MAX)
            reading_refuse(reading, EFBIG, "it holds more than the limit of %d cells; split it",
                           CELLS_MAX);
    }
    hand_over(reading, rows);
}

const struct reader reader_gbench_csv = {
    .name = "gbench-csv",
    .marks = marks_gbench_csv,
    .read_log = read_gbench_csv,
    .filter = filter_gbench,
};
