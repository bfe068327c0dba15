#include "probes/harness/readers/result_table.h"

#include <math.h>
#include <string.h>

#include "probes/harness/readers/plain.h"

enum {
    FIELDS_MIN = 5 /* of a row; a line with fewer is other output */
};

static bool has_field(const struct csv_rows *row, const char *text)
{
    for (size_t i = 0; i < row->count; i++)
        if (text_like(csv_field(row, i), text))
            return true;
    return false;
}

/* The delimiter with which `line` is the header, or 0. */
static char header_delimiter(const char *const *wanted, const char *line)
{
    if (!strcasestr(line, wanted[0]))
        return 0;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        AUTO(csv_rows) struct csv_rows row;
        const char *const *heading = wanted;

        csv_rows_start(&row, *delimiter);
        csv_rows_take(&row, line);
        while (*heading && has_field(&row, *heading))
            heading++;
        if (!*heading && row.count <= LIMIT_METRICS + LIMIT_PARAMETERS)
            return *delimiter;
    }
    return 0;
}

bool result_table_is_header(const char *const *wanted, const char *line)
{
    return header_delimiter(wanted, line);
}

void result_table_clear(struct result_table *table)
{
    if (table->headings.count)
        csv_rows_clear(&table->row);
    strlist_clear(&table->headings);
}

static size_t count_quotes(const char *line)
{
    size_t count = 0;

    for (; *line; line++)
        count += *line == '"';
    return count;
}

enum table_line result_table_take(struct result_table *table, struct reading *reading,
                                  const char *line)
{
    const char delimiter = header_delimiter(table->wanted, line);

    if (delimiter) {
        result_table_clear(table);
        csv_rows_start(&table->row, delimiter);
        csv_rows_take(&table->row, line);
        for (size_t i = 0; i < table->row.count; i++)
            strlist_add(&table->headings, csv_field(&table->row, i));
        return TABLE_HEADER;
    }
    if (!table->headings.count || !*line)
        return TABLE_OTHER;

    /* What a benchmark prints without a line end comes before the quoted name. */
    const char stops[] = {'"', (char)csv_get_delim(&table->row.parser), '\0'};
    const char *quote = line + strcspn(line, stops);
    csv_rows_take(&table->row, *quote == '"' ? quote : line);

    /* The row of a failure has no figure, and may be shorter than the others. */
    const bool is_row = table->row.count >= FIELDS_MIN;
    const bool is_short = table->row.seen < table->headings.count &&
                          (!is_row || *result_table_cell(table, table->wanted[0]));
    if (reading->lines->cut && *line == '"' && (is_short || count_quotes(line) % 2)) {
        reading->run->status = RUN_INTERRUPTED;
        return TABLE_OTHER;
    }
    if (!is_row && *line == '"' && table->row.count > 1)
        reading_unread(reading, NULL, NULL);
    return is_row ? TABLE_ROW : TABLE_OTHER;
}

void result_table_start(struct result_table *table, struct reading *reading)
{
    const struct unread unread = reading->unread; /* this pass is not to count any */
    struct decimals decimals = {0};

    for (const char *line; (line = reading_line(reading));) {
        if (result_table_take(table, reading, line) != TABLE_ROW)
            continue;
        if (table->row.count > table->headings.count &&
            !number_read(line, DECIMAL_AUTO, &(double){0}))
            reading_refuse_line(
                reading,
                "it has %zu fields, but the header %zu; import the file as the harness wrote it",
                table->row.count, table->headings.count);
        decimals_observe(&decimals, reading, result_table_cell(table, table->wanted[0]));
    }
    if (table->headings.count)
        table->mark = decimals_decide(&decimals, reading, (char)csv_get_delim(&table->row.parser));
    result_table_clear(table);
    reading->unread = unread;
    reading_rewind(reading, LINES_LOG);
}

const char *result_table_cell(const struct result_table *table, const char *heading)
{
    for (size_t i = 0; i < table->headings.count; i++)
        if (text_like(table->headings.items[i], heading))
            return csv_field(&table->row, i);
    return "";
}

double result_table_number(const struct result_table *table, const char *cell)
{
    double number = NAN;

    return text_equal(number_read(cell, table->mark, &number), "") ? number : NAN;
}
