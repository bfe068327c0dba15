/*
 * Who holds the lock, or waits for it. They mark that as POSIX read locks on ranges of its file.
 * Those need only a read-only descriptor and end with their process, so there is no content to go
 * stale or to overwrite a planted file with. A process does not see its own marks, and loses them
 * when it closes any descriptor of the file.
 */
#pragma once

#include <sys/types.h>

#include "core/base/cpuset.h"

struct lock_holder {
    pid_t pid;          /* 0 if it cannot be seen from here */
    int64_t since_ns;   /* since 1970, to the second; 0 if unknown */
    bool shared;        /* other work (`lock --shared`), not a benchmark */
    struct cpuset cpus; /* where the benchmark is pinned; empty if it is not */
};

/* "`benchvet run ./a` (pid 41, user ann) since 2026-03-01 13:00:00", safe for a terminal. */
char *lock_holder_describe(const struct lock_holder *holder);

void lock_mark_holder(int fd, bool shared);

/* `pid` is as the holder knows itself, or 0 for any holder. It leaves `out->cpus` empty. */
bool lock_find_holder(int fd, int64_t pid, struct lock_holder *out);

void lock_mark_cpus(int fd, const struct cpuset *cpus);
struct cpuset lock_find_cpus(int fd);

/* Whether somebody is waiting to hold the lock alone. */
void lock_mark_waiter(int fd, bool waiting);
bool lock_find_waiter(int fd);
