/*
 * One daemon a history, and how it is reached. The daemon holds a record lock on HISTORY.daemon;
 * the kernel frees that however the daemon ends, and tells anyone the holder's pid. The file names
 * the daemon's Unix socket, in a folder that only its user may enter.
 */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include "core/base/error.h"

/* An open file that is removed when it is let go, unless another has its name. `{0}` is none. */
struct claim {
    int fd;
    char *path;
    struct stat status;
};

/* The lock file, in place of `out`; -EEXIST if another daemon has it. A fork does not get it. */
int instance_take(const char *history, struct claim *out, struct error *err);

/*
 * The socket, which does not block, in $XDG_RUNTIME_DIR/benchvet or else /tmp/benchvet-UID. The
 * caller has the `lock`, so a socket that is already there is stale. Clear `out` either way.
 */
int instance_listen(const char *history, const struct claim *lock, struct claim *out,
                    struct error *err);

/* False once its file has been replaced, or removed as at a logout. */
bool claim_stands(const struct claim *claim);
void claim_clear(struct claim *claim);

struct instance_owner {
    pid_t pid;             /* 0 if it lives in another pid namespace */
    char socket_path[512]; /* empty while it is starting */
};

/* Whether a daemon keeps that history. The daemon itself must not ask: it would lose its lock. */
bool instance_find(const char *history, struct instance_owner *out);

/* Returns a descriptor that does not block, or a negative errno. Root may ask anyone's daemon. */
int socket_connect(const char *path);

/* Whether the kernel vouches that the other end is this user or root. */
bool socket_trusts(int fd);
