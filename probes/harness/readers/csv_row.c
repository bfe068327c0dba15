#include "probes/harness/readers/csv_row.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

static void add_field(void *field, size_t length, void *context)
{
    struct csv_row *row = context;
    const char *text = length ? text_trim(field) : "";

    if (row->seen == row->most_seen)
        row->starts = array_grow(row->starts, row->most_seen++, sizeof *row->starts);
    row->starts[row->seen++] = row->text.length;
    strbuf_add_bytes(&row->text, text, strlen(text) + 1);
    if (*text)
        row->count = row->seen;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_row *)context)->ended = true;
}

static struct csv_parser start_row(struct csv_row *row, char delimiter)
{
    struct csv_parser parser;

    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, 1000);
    strbuf_truncate(&row->text, 0);
    row->count = row->seen = 0;
    row->ended = false;
    return parser;
}

void csv_row_split(struct csv_row *row, const char *line, char delimiter)
{
    struct csv_parser parser = start_row(row, delimiter);

    csv_parse(&parser, line, strlen(line), add_field, end_row, row);
    csv_fini(&parser, add_field, end_row, row);
    csv_free(&parser);
}

static bool is_comment(const char *line, char delimiter)
{
    return text_starts(line, "```") ||
           (*line == '#' && (line[1] == ' ' || !strchr(line, delimiter)));
}

bool csv_row_next(struct csv_row *row, struct reading *reading, char delimiter)
{
    for (const char *line; (line = reading_line(reading));) {
        if (!*line || is_comment(line, delimiter))
            continue;

        const size_t first_line = reading->lines->number;
        struct csv_parser parser = start_row(row, delimiter);
        size_t bytes = 0;
        do {
            bytes += csv_parse(&parser, line, strlen(line), add_field, end_row, row);
            bytes += csv_parse(&parser, "\n", 1, add_field, end_row, row);
        } while (!row->ended && bytes <= LIMIT_LINE_BYTES && (line = reading_line(reading)));
        csv_free(&parser);
        if (!row->ended)
            reading_refuse(reading, EINVAL,
                           "line %zu: a quote is never closed; close it, and double "
                           "each quote inside the field",
                           first_line);
        else if (row->count)
            return true;
    }
    return false;
}

const char *csv_field(const struct csv_row *row, size_t index)
{
    return index < row->count ? row->text.data + row->starts[index] : "";
}

void csv_row_clear(struct csv_row *row)
{
    strbuf_clear(&row->text);
    free(row->starts);
}
