/* What goes over the socket: one line to the daemon, one JSON document back, and it hangs up. */
#pragma once

#include "core/base/error.h"
#include "reports/export/json.h"

enum request {
    REQUEST_STATUS, /* "status" */
    REQUEST_SYNC,   /* "sync": look now, store what waits unless a benchmark runs; then status */
    REQUEST_PARTIAL,
    REQUEST_GARBLED,
};

enum {
    REQUEST_SIZE = 16, /* so many bytes are never partial */
    REPLY_LIMIT_BYTES = 4 << 20,
};

/* With its newline. Only for the first two. */
const char *request_line(enum request request);

enum request request_parse(const char *bytes, size_t length);

/* Gives the status document, or NULL if the bytes are not one. */
json_t *reply_parse(const char *bytes, size_t length);
