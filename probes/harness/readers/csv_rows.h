/* The rows of delimited text, through libcsv. */
#pragma once

#include <csv.h>

#include "probes/harness/reading.h"

struct csv_rows {
    size_t count; /* of the current row's fields, without the empty ones at its end */

    struct csv_parser parser;
    struct strbuf text; /* the fields, each ending in a NUL */
    size_t *starts, seen;
    bool ended;
};

void csv_rows_start(struct csv_rows *rows, char delimiter);

/* Makes one line the current row, whatever its quotes: for trying it as the header. */
void csv_rows_take(struct csv_rows *rows, const char *line);

/* Moves to the next row that is not blank, a "#" comment or a Markdown fence. False at the end. */
bool csv_rows_next(struct csv_rows *rows, struct reading *reading);

/* Trimmed; "" if the row has no such field. */
const char *csv_field(const struct csv_rows *rows, size_t index);

void csv_rows_clear(struct csv_rows *rows);
