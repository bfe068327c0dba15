/* The rows of delimited text, through libcsv. */
#pragma once

#include "probes/harness/reading.h"

#define DELIMITERS ",;\t|"

/* `{0}` is empty. */
struct csv_row {
    size_t count; /* of its fields, without the empty ones at its end */
    size_t seen;  /* with them */

    struct strbuf text; /* the fields, each ending in a NUL */
    size_t *starts, most_seen;
    bool ended;
};

/* Makes one line the row, whatever its quotes. */
void csv_row_split(struct csv_row *row, const char *line, char delimiter);

/* Moves to the next row that is not blank, a "#" comment or a Markdown fence. False at the end. */
bool csv_row_next(struct csv_row *row, struct reading *reading, char delimiter);

/* Trimmed; "" if the row has no such field. */
const char *csv_field(const struct csv_row *row, size_t index);

void csv_row_clear(struct csv_row *row);
