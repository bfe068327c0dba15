/* A harness's own CSV, within its log or as a spreadsheet saved it again. */
#pragma once

#include "probes/harness/readers/csv_row.h"

/* Set `wanted`, and leave the rest 0. */
struct result_table {
    /* The headings that mark it, ending with NULL. The first is that of its figures. */
    const char *const *wanted;
    struct csv_row header, row; /* the current ones */
    char delimiter;
    enum decimal_mark mark;
};

enum table_line {
    TABLE_OTHER,
    TABLE_HEADER,
    TABLE_ROW,
};

/* The delimiter with which `line` is the header, or 0. */
char result_table_delimiter(const char *const *wanted, const char *line);

/* Reads all lines to find the decimal mark, and rewinds. */
void result_table_start(struct result_table *table, struct reading *reading);

/* Takes the current line of the reading. A last row that is cut off makes the run incomplete. */
enum table_line result_table_take(struct result_table *table, struct reading *reading,
                                  const char *line);

/* The current row's cell under a heading, in any letter case; "" if there is none. */
const char *result_table_cell(const struct result_table *table, const char *heading);

void result_table_clear(struct result_table *table);
