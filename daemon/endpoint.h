/* The daemon's Unix socket, in a folder that only its user may enter. */
#pragma once

#include "core/base/error.h"

/*
 * Listens, without blocking, in $XDG_RUNTIME_DIR/benchvet or else /tmp/benchvet-UID. The caller
 * is the history's one daemon, so a socket that is already there is stale. Returns the descriptor.
 */
int endpoint_listen(const char *history, char **out_path, struct error *err);

/* Returns a descriptor that does not block, or a negative errno. Root may ask anyone's daemon. */
int endpoint_connect(const char *path);

/* Whether the kernel vouches that the other end is this user or root. */
bool endpoint_trusts(int fd);
