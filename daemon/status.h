/* The daemon's account of itself. One line goes to it, and one JSON document comes back. */
#pragma once

#include "daemon/monitor.h"
#include "reports/documents/document.h"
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

/* Of the first two, with their newlines. */
extern const char *const request_lines[REQUEST_PARTIAL];

enum request request_parse(const char *bytes, size_t length);

/* Gives the status document, or NULL if the bytes are not one. */
json_t *reply_parse(const char *bytes, size_t length);

json_t *status_json(const struct monitor *monitor, const char *socket_path);

/* `status` came over a socket, so any of its keys may be missing or of another type. */
void status_view(struct document *document, const json_t *status);
