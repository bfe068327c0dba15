/* The public views. A released view or column never goes away or changes its meaning. */
#pragma once

struct view_column {
    const char *name;
    const char *sql;
    const char *meaning; /* starts in lower case, and has no full stop */
};

struct view {
    const char *name;
    const char *row; /* what one row is: "a benchmark of a run" */
    const char *from;
    const struct view_column *columns; /* ends with `{0}` */
};

/* In the order of the manual, ending with `{0}`. */
extern const struct view views[];
