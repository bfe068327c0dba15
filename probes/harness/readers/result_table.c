#include "probes/harness/readers/result_table.h"

#include <string.h>

#include "probes/harness/readers/plain.h"

enum {
    FIELDS_MIN = 5 /* of a row; a line with fewer is other output */
};

/* In any letter case. The count of its fields if there is none. */
static size_t place_of(const struct csv_row *header, const char *heading)
{
    size_t place = 0;

    while (place < header->count && !text_like(csv_field(header, place), heading))
        place++;
    return place;
}

char result_table_delimiter(const char *const *wanted, const char *line)
{
    if (!strcasestr(line, wanted[0]))
        return 0;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        AUTO(csv_row) struct csv_row row = {0};
        const char *const *heading = wanted;

        csv_row_split(&row, line, *delimiter);
        while (*heading && place_of(&row, *heading) < row.count)
            heading++;
        if (!*heading && row.count <= LIMIT_METRICS + LIMIT_PARAMETERS)
            return *delimiter;
    }
    return 0;
}

void result_table_clear(struct result_table *table)
{
    csv_row_clear(&table->header);
    csv_row_clear(&table->row);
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
    const char delimiter = result_table_delimiter(table->wanted, line);

    if (delimiter) {
        table->delimiter = delimiter;
        csv_row_split(&table->header, line, delimiter);
        return TABLE_HEADER;
    }
    if (!table->header.count || !*line)
        return TABLE_OTHER;

    /* What a benchmark prints without a line end comes before the quoted name. */
    const char stops[] = {'"', table->delimiter, '\0'};
    const char *quote = line + strcspn(line, stops);
    csv_row_split(&table->row, *quote == '"' ? quote : line, table->delimiter);

    /* The row of a failure has no figure, and may be shorter than the others. */
    const bool is_row = table->row.count >= FIELDS_MIN;
    const bool is_short = table->row.seen < table->header.count &&
                          (!is_row || *result_table_cell(table, table->wanted[0]));
    if (reading->lines->cut && *line == '"' && (is_short || count_quotes(line) % 2)) {
        reading->run->status = RUN_INTERRUPTED;
        return TABLE_OTHER;
    }
    if (!is_row && *line == '"' && table->row.count > 1)
        reading_unread_line(reading, NULL);
    return is_row ? TABLE_ROW : TABLE_OTHER;
}

void result_table_start(struct result_table *table, struct reading *reading)
{
    const struct unread unread = reading->unread; /* this pass is not to count any */
    struct decimals decimals = {0};

    for (const char *line; (line = reading_line(reading));) {
        if (result_table_take(table, reading, line) != TABLE_ROW)
            continue;
        if (table->row.count > table->header.count &&
            !number_read(line, DECIMAL_AUTO, &(double){0}))
            reading_refuse_line(
                reading,
                "it has %zu fields, but the header %zu; import the file as the harness wrote it",
                table->row.count, table->header.count);
        decimals_observe(&decimals, reading, result_table_cell(table, table->wanted[0]));
    }
    table->mark = decimals_decide(&decimals, reading, table->delimiter);
    table->header.count = 0;
    reading->unread = unread;
    reading_rewind(reading, LINES_LOG);
}

const char *result_table_cell(const struct result_table *table, const char *heading)
{
    const size_t place = place_of(&table->header, heading);

    return place < table->header.count ? csv_field(&table->row, place) : "";
}
