/* CSV with a column of values, and optionally the others that `column_names` has. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/strset.h"
#include "probes/harness/readers/csv_row.h"
#include "probes/harness/readers/plain.h"
#include "probes/harness/readers/readers.h"

enum column {
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_PROCESS,
    COLUMN_TIME,
    COLUMN_COMMIT,
    COLUMN_METRIC,
    COLUMN_RUN,
    COLUMN_WARMUP,
    COLUMN_FAILED,
    COLUMN_COUNT,
};

#define COLUMN_MISSING SIZE_MAX

struct table {
    struct csv_row header;
    size_t header_line;
    char delimiter;
    size_t places[COLUMN_COUNT];
    enum direction titled;    /* as a line above the header says */
    struct label titled_unit; /* likewise */
    size_t direction_place;   /* of the column that says which way is better */
    struct csv_row row;       /* while a line is tried as the header, the one below it */
    struct plain_values values;
    struct strset processes, times;
};

static void table_clear(struct table *table)
{
    csv_row_clear(&table->header);
    csv_row_clear(&table->row);
    plain_values_clear(&table->values);
    strset_clear(&table->processes);
    strset_clear(&table->times);
}

static const char *cell(const struct table *table, enum column column)
{
    return csv_field(&table->row, table->places[column]);
}

static const char *value_heading(const struct table *table)
{
    return csv_field(&table->header, table->places[COLUMN_VALUE]);
}

enum {
    HEADINGS_MAX = 1000,
    HEADER_WITHIN_LINES = 50,
    HEADER_WITHIN_OUTPUT_LINES = 1000, /* after a build, say */
    NAMES_MAX = 5,                     /* with the NULL that ends them */
};

/* A column's own name, then those that stand in for it if no heading has that. */
static const char *const column_names[COLUMN_COUNT][NAMES_MAX] = {
    [COLUMN_NAME] = {"name", "benchmark"},
    [COLUMN_VALUE] = {"value", "values"},
    [COLUMN_UNIT] = {"unit", "units"},
    [COLUMN_PROCESS] = {"process", "fork"},
    [COLUMN_TIME] = {"time", "date", "timestamp", "datetime"},
    [COLUMN_COMMIT] = {"commit", "revision"},
    [COLUMN_METRIC] = {"metric"},
    [COLUMN_RUN] = {"run"},
    [COLUMN_WARMUP] = {"warmup"},
    [COLUMN_FAILED] = {"failed"},
};

static bool heads(const char *field, enum column column, const char *name)
{
    AUTO_FREE char *heading = xstrdup(field);

    if (column == COLUMN_VALUE && !text_like(field, name))
        plain_heading_unit(heading);
    return text_like(text_trim(heading), name);
}

/* Sets `twice` if two headings claim it. `taken` is the place of the values. */
static size_t place_of(const struct csv_row *row, enum column column, const char *const *names,
                       size_t taken, const char **twice)
{
    size_t place = COLUMN_MISSING;

    for (size_t n = 0; names[n] && place == COLUMN_MISSING; n++) {
        for (size_t i = 0; i < row->count; i++) {
            if (i == taken || !heads(csv_field(row, i), column, names[n]))
                continue;
            if (place != COLUMN_MISSING)
                *twice = names[n];
            place = i;
        }
    }
    return place;
}

/* "better" or "higher_is_better", unlike the values' own "score (higher is better)". */
static bool is_direction(const char *heading)
{
    return text_like(heading, "better") ||
           (direction_stated(heading, "") && !strpbrk(heading, "([,"));
}

/* Whether the column says something else than which benchmark a row is of, or what was measured. */
static bool is_bookkeeping(const char *heading)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (text_any(text_like, heading, column_names[column]))
            return true;
    return is_direction(heading) ||
           TEXT_ANY(text_like, heading, "", "#", "i", "id", "no", "index", "iter", "iteration",
                    "round", "trial", "sample", "rep", "repetition", "attempt", "seq", "row");
}

/* A number, or what stands in for one that is missing. */
static bool may_be_number(const char *cell)
{
    return TEXT_ANY(text_like, cell, "", "-", "nan", "inf", "infinity", "na", "n/a", "null",
                    "none") ||
           strspn(cell, "#<>~0123456789") || plain_is_value(cell);
}

/* Without a unit such a column would count as nanoseconds, of which less is better. */
static bool needs_unit(const char *heading)
{
    return TEXT_ANY(text_has_like, heading, "throughput", "rate", "speed", "bandwidth", "score");
}

/* Without a column "value", the values are the only numbers that are no bookkeeping. */
static size_t infer_values(struct reading *reading, const struct table *table, bool spaced)
{
    const struct csv_row *row = &table->header;
    AUTO(strlist) struct strlist headings = {0};
    size_t place = COLUMN_MISSING, numbers = 0;

    /* "Latency, ms" heads a list with decimal commas. */
    if (row->count < 2 || row->count < table->row.count || row->count > table->row.seen ||
        (table->delimiter == ',' && row->count == 2 && !is_bookkeeping(csv_field(row, 0)) &&
         ((spaced && unit_normal(csv_field(row, 1)).known) ||
          reading->request->decimal == DECIMAL_COMMA)))
        return COLUMN_MISSING;
    for (size_t i = 0; i < row->count; i++) {
        const char *heading = csv_field(row, i), *cell = csv_field(&table->row, i);
        AUTO_FREE char *unit = plain_unit_of(heading);

        if (plain_is_value(heading))
            return COLUMN_MISSING;
        numbers += plain_is_value(cell);
        if (is_bookkeeping(heading) ? text_like(heading, "time") && plain_is_value(cell)
                                    : unit || may_be_number(cell)) {
            strlist_add(&headings, heading);
            place = i;
        }
    }
    if (!numbers)
        return COLUMN_MISSING;

    AUTO_FREE char *all = strlist_join(&headings, "', '");
    if (headings.count > 1)
        reading_refuse(reading, EINVAL,
                       "line %zu: several columns hold numbers ('%.300s'); name the one with "
                       "the values with `--column`",
                       table->header_line, all);
    return headings.count == 1 ? place : COLUMN_MISSING;
}

/* Without names the rows are one benchmark, which is safe only if no other column may hold them. */
static bool may_hide_names(const struct reading *reading, const struct table *table)
{
    for (size_t i = 0; i < table->header.count; i++)
        if (i != table->places[COLUMN_VALUE] && !is_bookkeeping(csv_field(&table->header, i)) &&
            !(reading->request->column && plain_is_value(csv_field(&table->row, i))))
            return true;
    return false;
}

static bool is_usable(struct reading *reading, const struct table *table)
{
    const bool named = table->places[COLUMN_NAME] != COLUMN_MISSING;
    const bool valued = table->places[COLUMN_VALUE] != COLUMN_MISSING;

    if (valued && (named || reading->request->name ||
                   (table->header.count > 1 && !may_hide_names(reading, table))))
        return true;
    if (named != valued && table->header.count > 1 && table->delimiter != '|' && !*reading->hint &&
        (valued || !reading->request->column))
        snprintf(reading->hint, sizeof reading->hint, "line %zu: the header has no column %s",
                 table->header_line,
                 named ? "'value'; name the column of measurements with `--column`"
                       : "'name'; add one, or give `--name` if all rows are one benchmark");
    /* As a list of numbers, it would be read with decimal commas. */
    if (valued && table->header.count > 1 && reading->last_resort && *reading->hint)
        reading_refuse(reading, EINVAL, "%s", reading->hint);
    return false;
}

/* These may be about another column, so they only go before the default of nanoseconds. */
static void seek_unit(struct reading *reading, struct table *table)
{
    static const char *const headings[] = {"value_unit", "time_unit", "time unit", "uom", NULL};

    if (needs_unit(value_heading(table)) && !strpbrk(cell(table, COLUMN_VALUE), "/sS"))
        reading_refuse(reading, EINVAL,
                       "line %zu: '%.80s' has no unit; give `--unit`, such as req/s",
                       table->header_line, value_heading(table));
    table->places[COLUMN_UNIT] =
        place_of(&table->header, COLUMN_UNIT, headings, COLUMN_MISSING, &(const char *){NULL});
    if (table->places[COLUMN_UNIT] == COLUMN_MISSING && *table->titled_unit.text)
        table->values.unit = xstrdup(table->titled_unit.text);
}

static bool try_header(struct reading *reading, struct table *table, const char *line,
                       const char *below)
{
    const char *const chosen[NAMES_MAX] = {reading->request->column};
    const char *twice = NULL;

    csv_row_split(&table->header, line, table->delimiter);
    csv_row_split(&table->row, below, table->delimiter);
    if (table->header.count > HEADINGS_MAX)
        return false;

    size_t values = place_of(&table->header, COLUMN_VALUE,
                             *chosen ? chosen : column_names[COLUMN_VALUE], COLUMN_MISSING, &twice);
    if (values == COLUMN_MISSING && !*chosen && reading->last_resort)
        values = infer_values(reading, table, strstr(line, ", "));
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        table->places[column] =
            column == COLUMN_VALUE
                ? values
                : place_of(&table->header, column, column_names[column], values, &twice);
    if (!is_usable(reading, table))
        return false;
    if (twice)
        reading_refuse(reading, EINVAL, "line %zu: there are two columns '%s'; rename one",
                       table->header_line, twice);
    reading_expect_utf8(reading, table->header_line, value_heading(table));
    table->values.unit = plain_unit_of(value_heading(table));
    table->values.heading = label_printf("%s", value_heading(table));
    table->direction_place = values;
    for (size_t i = table->header.count; i-- > 0;)
        if (is_direction(csv_field(&table->header, i)) ||
            text_like(csv_field(&table->header, i), "direction"))
            table->direction_place = i;
    if (!table->values.unit && !reading->request->unit &&
        table->places[COLUMN_UNIT] == COLUMN_MISSING)
        seek_unit(reading, table);
    return true;
}

/* A copy, or NULL at the end. The rule under a Markdown table's header is no header itself. */
static char *next_filled_line(struct reading *reading)
{
    for (const char *line; (line = lines_next(reading->lines));)
        if (line[strspn(line, DELIMITERS " -:")])
            return xstrdup(line);
    return NULL;
}

/* Refuses a header that is there but cannot be used. */
static bool find_header(struct reading *reading, struct table *table)
{
    const size_t within = reading->is_output ? HEADER_WITHIN_OUTPUT_LINES : HEADER_WITHIN_LINES;

    reading_rewind(reading, LINES_DATA);

    AUTO_FREE char *below = next_filled_line(reading);
    for (size_t tried = 0; below && tried < within && reading->status == 0; tried++) {
        AUTO_FREE char *line = TAKE(below);

        table->header_line = reading->lines->number;
        below = next_filled_line(reading);
        for (const char *delimiter = DELIMITERS; (table->delimiter = *delimiter); delimiter++)
            if (strchr(line, *delimiter) && try_header(reading, table, line, below ? below : ""))
                return true;
        if (!table->titled && !reading->is_output)
            table->titled = direction_stated(line, "");
        if (!*table->titled_unit.text && !reading->is_output)
            table->titled_unit = plain_unit_stated(line);
    }
    if (reading->request->column && !*reading->hint)
        snprintf(reading->hint, sizeof reading->hint,
                 "it is no table with a column '%.80s'; "
                 "give `--column` one of its headings, or leave that out",
                 reading->request->column);
    return false;
}

static void rewind_to_rows(struct reading *reading, const struct table *table)
{
    reading_rewind(reading, LINES_DATA);
    while (reading->lines->number < table->header_line && lines_next(reading->lines))
        continue;
}

/* Files that were joined repeat their header. A command may print other lines, too. */
static bool next_row(struct reading *reading, struct table *table)
{
    while (csv_row_next(&table->row, reading, table->delimiter))
        if (!text_equal(cell(table, COLUMN_VALUE), value_heading(table)) &&
            !(reading->is_output && table->row.seen == 1))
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

static enum direction direction_for(struct reading *reading, const struct table *table)
{
    const size_t place = table->direction_place;
    const char *heading = csv_field(&table->header, place);
    const char *said = place == table->places[COLUMN_VALUE] ? "yes" : csv_field(&table->row, place);
    const enum direction own = *said ? direction_stated(heading, said) : DIRECTION_UNSTATED;

    if (*said && !own && direction_stated(heading, ""))
        reading_refuse_line(reading, "the column '%.80s' takes 0 or 1, not '%.80s'", heading, said);
    return own ? own : table->titled;
}

static void read_row(struct reading *reading, struct table *table)
{
    const bool named = table->places[COLUMN_NAME] != COLUMN_MISSING;
    AUTO_FREE char *name =
        named ? benchmark_plain_name(cell(table, COLUMN_NAME)) : xstrdup(reading->default_name);
    AUTO_FREE char *metric = benchmark_plain_name(cell(table, COLUMN_METRIC));
    AUTO_FREE char *unit = benchmark_plain_name(cell(table, COLUMN_UNIT));

    if (table->row.count > table->header.count)
        reading_refuse_line(reading,
                            "it has %zu fields, but the header %zu; put quotes around a "
                            "field that holds a '%c'",
                            table->row.count, table->header.count, table->delimiter);
    if (!*name)
        reading_refuse_line(reading, "the name is missing; fill it in, or remove the line");
    choose_run(reading, table);
    note_commit(reading, cell(table, COLUMN_COMMIT));
    reading->process = process_for(table);
    table->values.flags = flag_for(reading, table, COLUMN_WARMUP, SAMPLE_WARMUP) |
                          flag_for(reading, table, COLUMN_FAILED, SAMPLE_FAILED);
    table->values.direction = direction_for(reading, table);
    plain_add(reading, &table->values, name, metric, cell(table, COLUMN_VALUE), unit);
}

void read_csv(struct reading *reading)
{
    AUTO(table) struct table table = {0};
    struct decimals decimals = {0};

    if (!find_header(reading, &table))
        return;
    for (rewind_to_rows(reading, &table); next_row(reading, &table);)
        decimals_observe(&decimals, reading, cell(&table, COLUMN_VALUE));
    table.values.mark = decimals_decide(&decimals, reading, table.delimiter);
    for (rewind_to_rows(reading, &table); next_row(reading, &table);)
        read_row(reading, &table);
    if (reading->benchmark_count == 0)
        reading_refuse(reading, EINVAL, "line %zu: no rows follow the header", table.header_line);
}
