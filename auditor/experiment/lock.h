/*
 * The machine-wide lock that keeps benchmarks from overlapping. It is $BENCHVET_LOCK, else
 * /run/lock/benchvet.lock, else /tmp/benchvet.lock. Nothing is ever written to the file.
 */
#pragma once

#include <sys/types.h>

#include "core/base/cpuset.h"
#include "core/base/options.h"

struct lock_holder {
    pid_t pid;          /* 0 if it cannot be seen from here */
    int64_t since_ns;   /* since 1970, to the second; 0 if unknown */
    bool shared;        /* other work (`lock --shared`), not a benchmark */
    struct cpuset cpus; /* where the benchmark is pinned; empty if it is not */
};

/* "`benchvet run ./a` (pid 41, user ann) since 2026-03-01 13:00:00", safe for a terminal. */
char *lock_holder_describe(const struct lock_holder *holder);

/*
 * Whether some benchvet holds the lock. A few system calls: it creates nothing, never waits and
 * never gets in a taker's way. Not for a process that holds the lock, which it would make nameless.
 */
bool lock_peek(struct lock_holder *out);

/* Told about a wait or an unusable path. */
typedef void lock_listener(void *context, const char *text);

/* `{0}` is the default. */
struct lock_options {
    bool no_lock;
    bool timeout_given;
    int64_t timeout_ns;
};

/* Both options; and --lock-timeout alone. */
extern const struct option_row lock_option_rows[];
extern const struct option_row lock_timeout_rows[];

struct lock;

/*
 * Waits, using SIGALRM and ITIMER_REAL meanwhile; gives -ETIMEDOUT, or -EINTR if it is interrupted.
 * A call from inside a holder's command does not wait for that holder: it takes turns only with
 * other such calls. No program that is executed inherits the lock. Under --no-lock, `*out` becomes
 * NULL. `notify` may be NULL.
 */
int lock_take(const struct lock_options *options, bool shared, lock_listener *notify, void *context,
              struct lock **out, struct error *err);

/* Tells lock_peek where the benchmark is pinned. `lock` may be NULL. */
void lock_announce_cpus(const struct lock *lock, const struct cpuset *cpus);

/* Adds what the holder's commands should have in their environment. `lock` may be NULL. */
void lock_environment(const struct lock *lock, struct pairs *environment);

/* Releases it. */
void lock_free(struct lock *lock);
DEFINE_SCOPED(lock);
