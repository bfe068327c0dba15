/* CSV with a column of values, and optionally those others that csv_header.c names. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "probes/harness/obstacles.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/csv_header.h"
#include "probes/harness/readers/csv_rows.h"
#include "probes/harness/readers/plain.h"

struct table {
    struct csv_header header;
    struct csv_rows rows;
    struct plain_values values;
    struct strset processes, times;
};

static void table_clear(struct table *table)
{
    csv_header_clear(&table->header);
    csv_rows_clear(&table->rows);
    plain_values_clear(&table->values);
    strset_clear(&table->processes);
    strset_clear(&table->times);
}

static const char *cell(const struct table *table, enum column column)
{
    return csv_field(&table->rows, table->header.places[column]);
}

static void rewind_to_rows(struct reading *reading, const struct table *table)
{
    reading_rewind(reading, LINES_DATA);
    while (reading->lines->number < table->header.line && lines_next(reading->lines))
        continue;
}

/* Files that were joined repeat their header. A command may print other lines, too. */
static bool next_row(struct reading *reading, struct table *table)
{
    while (csv_rows_next(&table->rows, reading))
        if (!text_equal(cell(table, COLUMN_VALUE), table->header.value_heading) &&
            !(reading->is_output && table->rows.seen == 1))
            return true;
    return false;
}

/* One instant is one run, however it is spelt. */
static void choose_run(struct reading *reading, struct table *table)
{
    const char *time = cell(table, COLUMN_TIME);
    int64_t time_ns = 0;

    if (table->times.list.count && reading->dated != (*time != '\0'))
        reading_refuse_line(reading, "some rows have a time and others none; give each row one");
    if (*time && !parse_time(time, &time_ns))
        reading_refuse_line(reading,
                            "the time '%.80s' is not ISO 8601 in the form 2026-03-01 or "
                            "2026-03-01T12:00:00Z; write it that way",
                            time);
    if (table->times.list.count && (!*time || time_ns == reading->run->started_ns))
        return;

    const size_t index = strset_add(&table->times, label_printf("%" PRId64, time_ns).text);
    if (index == reading->runs.count)
        reading_add_run(reading);
    reading->run = reading->runs.items[index];
    reading->dated = *time;
    if (reading->dated)
        reading->run->started_ns = time_ns;
}

static void note_commit(struct reading *reading, const char *commit)
{
    if (!*commit || text_equal(commit, reading->run->commit))
        return;
    if (reading->run->commit)
        reading_refuse_line(reading,
                            "one run cannot be of both commit %.80s and %.80s; give each "
                            "its own time in a column 'time'",
                            reading->run->commit, commit);
    text_set(&reading->run->commit, commit);
}

static uint32_t flag_for(struct reading *reading, const struct table *table, enum column column,
                         uint32_t flag)
{
    const char *text = cell(table, column);

    if (TEXT_ANY(text_like, text, "1", "true", "yes", "x"))
        return flag;
    if (!TEXT_ANY(text_like, text, "0", "false", "no", ""))
        reading_refuse_line(
            reading,
            "the columns 'warmup' and 'failed' mark a row with 0 or 1, not '%.80s'; "
            "rename the column to have it ignored",
            text);
    return 0;
}

/* `report --samples` numbers the processes of each run from 0. */
static uint32_t process_for(struct table *table)
{
    const char *process = cell(table, COLUMN_PROCESS), *run = cell(table, COLUMN_RUN);
    AUTO_FREE char *both = *process && *run ? xasprintf("%s\n%s", run, process) : NULL;

    return (uint32_t)strset_add(&table->processes, both ? both : process);
}

static void read_row(struct reading *reading, struct table *table)
{
    const bool named = table->header.places[COLUMN_NAME] != COLUMN_MISSING;
    const char *name = named ? cell(table, COLUMN_NAME) : reading->default_name;

    if (table->rows.count > table->header.field_count)
        reading_refuse_line(reading,
                            "it has %zu fields, but the header %zu; put quotes around a "
                            "field that holds a '%c'",
                            table->rows.count, table->header.field_count, table->header.delimiter);
    if (!*name)
        reading_refuse_line(reading, "the name is missing; fill it in, or remove the line");
    choose_run(reading, table);
    note_commit(reading, cell(table, COLUMN_COMMIT));
    reading->process = process_for(table);
    table->values.flags = flag_for(reading, table, COLUMN_WARMUP, SAMPLE_WARMUP) |
                          flag_for(reading, table, COLUMN_FAILED, SAMPLE_FAILED);
    plain_add(reading, &table->values, name, cell(table, COLUMN_METRIC), cell(table, COLUMN_VALUE),
              cell(table, COLUMN_UNIT));
}

/* People type these names: warns if two differ only in letter case or a final full stop. */
static void check_spellings(struct run *run)
{
    AUTO(strset) struct strset seen = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *name = run->benchmarks[i]->name;
        AUTO_FREE char *folded = text_lower(xstrndup(name, strlen(name) - text_ends(name, ".")));
        const size_t first = strset_add(&seen, folded);

        if (first < i) {
            AUTO_FREE char *summary =
                xasprintf("'%.200s' and '%.200s' are stored as two benchmarks",
                          run->benchmarks[first]->name, name);

            findings_add(&run->findings, NAMESAKES, FINDING_WARN, summary, NULL,
                         "if they are one, spell them alike");
            return;
        }
    }
}

static void read_csv(struct reading *reading)
{
    AUTO(table) struct table table = {.header = csv_header_find(reading)};
    struct decimals decimals = {0};

    csv_rows_start(&table.rows, table.header.delimiter);
    if (!table.header.line)
        return;
    for (rewind_to_rows(reading, &table); next_row(reading, &table);)
        decimals_observe(&decimals, reading, cell(&table, COLUMN_VALUE));
    table.values.mark = decimals_decide(&decimals, reading, table.header.delimiter);
    table.values.unit = table.header.unit;
    for (rewind_to_rows(reading, &table); next_row(reading, &table);)
        read_row(reading, &table);
    for (size_t i = 0; i < reading->runs.count; i++)
        check_spellings(reading->runs.items[i]);
    if (reading->benchmark_count == 0)
        reading_refuse(reading, EINVAL, "line %zu: no rows follow the header", table.header.line);
}

const struct reader reader_csv = {
    .name = "csv",
    .read_data = read_csv,
};
