/* A harness's own CSV, within its log or as a spreadsheet saved it again. */
#pragma once

#include "probes/harness/readers/csv_rows.h"

/* Set `wanted`, and leave the rest 0. */
struct result_table {
    const char *const
        *wanted; /* the headings that mark it, ending with NULL; the first is of figures */
    struct strlist headings; /* of the current table */
    struct csv_rows row;
    enum decimal_mark mark;
};

enum table_line {
    TABLE_OTHER,
    TABLE_HEADER,
    TABLE_ROW,
};

bool result_table_is_header(const char *const *wanted, const char *line);

/* Reads all lines to find the decimal mark, and rewinds. */
void result_table_start(struct result_table *table, struct reading *reading);

/* Takes the current line of the reading. A last row that is cut off makes the run incomplete. */
enum table_line result_table_take(struct result_table *table, struct reading *reading,
                                  const char *line);

/* The current row's cell under a heading, in any letter case; "" if there is none. */
const char *result_table_cell(const struct result_table *table, const char *heading);

/* NaN unless all of `cell` is a number. */
double result_table_number(const struct result_table *table, const char *cell);

void result_table_clear(struct result_table *table);
