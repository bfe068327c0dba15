/*
 * One daemon a history. The daemon holds a record lock on HISTORY.daemon, which names its socket.
 * The kernel frees the lock however the daemon ends, and tells anyone the holder's pid.
 */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"

/* `{0}` holds nothing. */
struct instance {
    int fd;
    char *path;
};

/* -EEXIST if another daemon has it. A fork does not inherit it. */
int instance_take(const char *history, struct instance *out, struct error *err);

int instance_publish(const struct instance *instance, const char *socket_path, struct error *err);

/* False once its file has been removed or replaced. */
bool instance_stands(const struct instance *instance);

void instance_clear(struct instance *instance);

struct instance_owner {
    pid_t pid;             /* 0 if it lives in another pid namespace */
    char socket_path[512]; /* empty while it is starting */
};

/* Whether a daemon keeps that history. The daemon itself must not ask: it would lose its lock. */
bool instance_find(const char *history, struct instance_owner *out);
