#include "probes/harness/readers/csv_header.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/text.h"
#include "probes/harness/input.h"
#include "probes/harness/readers/csv_rows.h"
#include "probes/harness/readers/plain.h"

#define DELIMITERS ",;\t|"

enum {
    HEADINGS_MAX = 1000,
    HEADER_WITHIN_LINES = 50,
    NAMES_MAX = 4,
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

void csv_header_clear(struct csv_header *header)
{
    free(header->value_heading);
    free(header->unit);
    *header = (struct csv_header){0};
}

static bool heads(const char *field, enum column column, const char *name)
{
    AUTO_FREE char *heading = xstrdup(field);

    if (column == COLUMN_VALUE)
        plain_heading_unit(heading);
    return strcasecmp(text_trim(heading), name) == 0;
}

/* Sets `twice` if two headings claim it. */
static size_t place_of(const struct csv_rows *row, enum column column, const char **twice)
{
    size_t place = COLUMN_MISSING;

    for (size_t n = 0; n < NAMES_MAX && column_names[column][n] && place == COLUMN_MISSING; n++) {
        for (size_t i = 0; i < row->count; i++) {
            if (!heads(csv_field(row, i), column, column_names[column][n]))
                continue;
            if (place != COLUMN_MISSING)
                *twice = column_names[column][n];
            place = i;
        }
    }
    return place;
}

/* Without names the rows are one benchmark, which is safe only if no other column may hold them. */
static bool is_usable(struct reading *reading, const struct csv_header *header, size_t known)
{
    const bool named = header->places[COLUMN_NAME] != COLUMN_MISSING;
    const bool valued = header->places[COLUMN_VALUE] != COLUMN_MISSING;

    if (valued && (named || reading->request->name || (known > 1 && known == header->field_count)))
        return true;
    if (named != valued && header->field_count > 1 && header->delimiter != '|' && !*reading->hint)
        snprintf(reading->hint, sizeof reading->hint, "line %zu: the header has no column %s",
                 header->line,
                 named ? "'value'; give that name to the column of measurements"
                       : "'name'; add one, or give `--name` if all rows are one benchmark");
    return false;
}

static bool try_header(struct reading *reading, const char *line, char delimiter,
                       struct csv_header *out)
{
    AUTO(csv_rows) struct csv_rows row;
    struct csv_header header = {.line = reading->lines->number, .delimiter = delimiter};
    const char *twice = NULL;
    size_t known = 0;

    csv_rows_start(&row, delimiter);
    csv_rows_take(&row, line);
    header.field_count = row.count;
    if (row.count > HEADINGS_MAX)
        return false;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        header.places[column] = place_of(&row, column, &twice);
        known += header.places[column] != COLUMN_MISSING;
    }
    if (!is_usable(reading, &header, known))
        return false;
    if (twice)
        reading_refuse_line(reading, "there are two columns '%s'; rename one", twice);

    AUTO_FREE char *heading = xstrdup(csv_field(&row, header.places[COLUMN_VALUE]));
    header.value_heading = xstrdup(heading);
    header.unit = xstrdup(plain_heading_unit(heading));
    *out = header;
    return true;
}

struct csv_header csv_header_find(struct reading *reading)
{
    struct csv_header header = {0};
    size_t tried = 0;

    reading_rewind(reading, LINES_DATA);
    for (const char *line; tried < HEADER_WITHIN_LINES && (line = lines_next(reading->lines));) {
        if (!line[strspn(line, DELIMITERS " ")])
            continue;

        AUTO_FREE char *recoded = input_recode(line);
        tried++;
        for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
            if (strchr(line, *delimiter) &&
                try_header(reading, recoded ? recoded : line, *delimiter, &header))
                return header;
    }
    return header;
}
