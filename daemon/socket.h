/*
 * The daemon's Unix socket, in a folder that only its user may enter. One line goes to the daemon,
 * one JSON document comes back, and it hangs up.
 */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"
#include "reports/export/json.h"

/* `{0}` is closed. */
struct listener {
    int fd;
    char *path;  /* NULL while closed */
    ino_t inode; /* of the socket's file */
};

/*
 * Listens, without blocking, in $XDG_RUNTIME_DIR/benchvet or else /tmp/benchvet-UID. The caller
 * is the history's one daemon, so a socket that is already there is stale.
 */
int listener_open(const char *history, struct listener *out, struct error *err);

/* False once the socket has been replaced, or removed as at a logout. */
bool listener_stands(const struct listener *listener);

/* Removes the socket. */
void listener_clear(struct listener *listener);

/* Returns a descriptor that does not block, or a negative errno. Root may ask anyone's daemon. */
int socket_connect(const char *path);

/* Whether the kernel vouches that the other end is this user or root. */
bool socket_trusts(int fd);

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
