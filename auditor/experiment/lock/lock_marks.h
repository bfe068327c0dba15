/*
 * What holders and waiters tell each other, as POSIX read locks on byte ranges of the lock's file.
 * Those need only a read-only descriptor and end with their process, so there is no content to go
 * stale or to overwrite a planted file with. A process does not see its own marks, and loses them
 * when it closes any descriptor of the file.
 */
#pragma once

#include "auditor/experiment/lock/lock.h"

void lock_mark_holder(int fd, bool shared);

/* `pid` is as the holder knows itself, or 0 for any holder. It leaves `out->cpus` empty. */
bool lock_find_holder(int fd, int64_t pid, struct lock_holder *out);

void lock_mark_cpus(int fd, const struct cpuset *cpus);
struct cpuset lock_find_cpus(int fd);

/* Whether somebody is waiting to hold the lock alone. */
void lock_mark_waiter(int fd, bool waiting);
bool lock_find_waiter(int fd);
