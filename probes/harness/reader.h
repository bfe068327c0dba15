/* The table of readers: a row for each outside format. */
#pragma once

#include "probes/harness/driver.h"
#include "probes/harness/readers/readers.h"

/* It has the members of one of the three kinds. Criterion's folder has only its name. */
struct reader {
    const char *name; /* "HARNESS" or "HARNESS-FORM"; published, so it never changes */

    /* A console log, which is read if a line starts with `label`, or `marks` it. */
    const char *label;
    log_test *marks;
    line_reader *read_log;

    /* A JSON document that has both `keys`, in quotes, early on. The first such row takes it. */
    const char *keys[2];
    json_reader *read_json;

    line_reader *read_data; /* plain data */

    /*
     * Of JSON or plain data that any program might print: it is tried when all others have failed.
     * Other readers of plain data get a second turn then, with `reading->last_resort` set.
     */
    bool last_resort;

    const struct driver *driver; /* of its harness; may be NULL */
};

enum {
    READERS_MAX = 64
};

/* In the order in which they are tried. Ends with `{0}`. */
extern const struct reader readers[];

/* NULL if there is none of that name. */
const struct reader *reader_find(const char *name);
