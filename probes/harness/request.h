/* What to read, and how. */
#pragma once

#include "core/base/error.h"
#include "probes/harness/lines.h"
#include "probes/harness/quantity.h"

enum {
    HARNESS_UNRECOGNISED = -ENOMSG, /* the result when no reader knows the input */
    HARNESS_UNREADABLE = -EBADMSG,  /* it has figures, and the error says how to get them read */
};

/* `{0}` reads anything, by its content. */
struct harness_request {
    const char *format;   /* a reader's name, or NULL */
    const char *encoding; /* as iconv names it; NULL for UTF-8, or UTF-16 with its mark */

    /* For what a harness has just written. */
    int64_t since_ns;          /* harness_start_ns() at its start; older files are not its own */
    const char *directory;     /* where it ran; NULL for here */
    const char *target_folder; /* $CARGO_TARGET_DIR, where its command sets that; else NULL */
    stop_test *stop;           /* may be NULL */

    /* For plain data that does not say. */
    const char *name;   /* NULL: after the file */
    const char *column; /* the heading of a table's values; NULL: "value", or its only numbers */
    const char *unit;   /* NULL: nanoseconds */
    enum decimal_mark decimal;
    bool higher_is_better;
};
