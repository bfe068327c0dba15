/*
 * The machine-wide lock that keeps benchmarks from overlapping. It is $BENCHVET_LOCK, else
 * /run/lock/benchvet.lock, else /tmp/benchvet.lock. Nothing is ever written to the file.
 */
#pragma once

#include "auditor/experiment/lock/holders.h"
#include "core/base/error.h"
#include "core/base/strlist.h"

/*
 * Whether some benchvet holds the lock. A few system calls: it creates nothing, never waits and
 * never gets in a taker's way. Not for a process that holds the lock, which it would make nameless.
 */
bool lock_peek(struct lock_holder *out);

/* Told about a wait or an unusable path. */
typedef void lock_listener(void *context, const char *text);

struct lock_request {
    bool shared;
    int64_t timeout_ns;    /* 0: fail rather than wait */
    lock_listener *notify; /* may be NULL */
    void *context;
};

struct lock;

/*
 * Waits, using SIGALRM and ITIMER_REAL meanwhile. Gives -ETIMEDOUT, or -EINTR if a
 * handler without SA_RESTART ran. A call from inside a holder's command does not wait for that
 * holder: it takes turns only with other such calls. No program that is executed inherits the lock.
 */
int lock_take(const struct lock_request *request, struct lock **out, struct error *err);

/* Tells lock_peek where the benchmark is pinned. `lock` may be NULL. */
void lock_announce_cpus(const struct lock *lock, const struct cpuset *cpus);

/* Adds what the holder's commands should have in their environment. `lock` may be NULL. */
void lock_environment(const struct lock *lock, struct pairs *environment);

/* Releases it. */
void lock_free(struct lock *lock);
DEFINE_SCOPED(lock);
