#include "probes/harness/readers/csv_rows.h"

#include <stdlib.h>
#include <string.h>

void csv_rows_start(struct csv_rows *rows, char delimiter)
{
    *rows = (struct csv_rows){0};
    csv_init(&rows->parser, CSV_APPEND_NULL);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    csv_set_blk_size(&rows->parser, 4096);
}

static void add_field(void *field, size_t length, void *context)
{
    struct csv_rows *rows = context;
    const char *text = length ? text_trim(field) : "";

    *ARRAY_PUSH(rows->starts, rows->seen) = rows->text.length;
    strbuf_add_bytes(&rows->text, text, strlen(text) + 1);
    if (*text)
        rows->count = rows->seen;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct csv_rows *)context)->ended = true;
}

static void start_row(struct csv_rows *rows)
{
    strbuf_truncate(&rows->text, 0);
    rows->count = rows->seen = 0;
    rows->ended = false;
}

static void feed(struct csv_rows *rows, const char *text)
{
    csv_parse(&rows->parser, text, strlen(text), add_field, end_row, rows);
}

void csv_rows_take(struct csv_rows *rows, const char *line)
{
    start_row(rows);
    feed(rows, line);
    csv_fini(&rows->parser, add_field, end_row, rows);
}

static bool is_comment(const char *line, char delimiter)
{
    return text_starts(line, "```") ||
           (*line == '#' && (line[1] == ' ' || !strchr(line, delimiter)));
}

bool csv_rows_next(struct csv_rows *rows, struct reading *reading)
{
    size_t first_line = 0, bytes = 0;

    start_row(rows);
    for (const char *line; bytes <= LIMIT_LINE_BYTES && (line = reading_line(reading));) {
        if (!first_line && (!*line || is_comment(line, (char)csv_get_delim(&rows->parser))))
            continue;
        first_line = first_line ? first_line : reading->lines->number;
        bytes += strlen(line) + 1;
        feed(rows, line);
        feed(rows, "\n");
        if (rows->ended && rows->count)
            return true;
        if (rows->ended) {
            start_row(rows);
            first_line = bytes = 0;
        }
    }
    if (first_line)
        reading_refuse(reading, EINVAL,
                       "line %zu: a quote is never closed; close it, and double "
                       "each quote inside the field",
                       first_line);
    return false;
}

const char *csv_field(const struct csv_rows *rows, size_t index)
{
    return index < rows->count ? rows->text.data + rows->starts[index] : "";
}

void csv_rows_clear(struct csv_rows *rows)
{
    csv_free(&rows->parser);
    strbuf_clear(&rows->text);
    free(rows->starts);
}
