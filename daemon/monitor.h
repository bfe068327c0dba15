/* The daemon's watch over the machine: what it reads and stores, and when. */
#pragma once

#include "auditor/rules/policy.h"
#include "daemon/backlog.h"
#include "daemon/tripwire.h"

/* It must outlive the monitor. Paths are absolute. */
struct monitor_config {
    const char *history;
    const char *sysroot;    /* NULL: the live machine */
    const char *prometheus; /* NULL: none */
    const struct policy *policy;
    int64_t interval_ns; /* between two looks at the tripwire; the rest are multiples */
    int64_t keep_ns;     /* how long samples stay in the history */
    void (*log)(const char *line);
};

/* What can go wrong while it runs. None of it ends the daemon: each is tried again. */
enum monitor_task {
    TASK_AUDIT,
    TASK_STORE,
    TASK_PROMETHEUS,
    TASK_SOCKET,
    MONITOR_TASK_COUNT,
};

/* `{0}` is closed. */
struct monitor {
    const struct monitor_config *config;
    struct sysroot root;
    struct tripwire tripwire;
    struct kernel_totals totals; /* at the last sample */
    struct backlog backlog;
    struct cpuset home;     /* where it was allowed to run when it started */
    struct cpuset reserved; /* set aside for benchmarks: isolated, tickless or named by --cpus */
    struct cpuset in_use;   /* those that the running benchmark is pinned to */

    struct facts *facts; /* of the latest audit, like the next two */
    struct findings findings;
    int64_t audited_ns; /* since 1970 */
    bool unpublished;   /* the Prometheus file is older */
    bool unsettled;     /* a setting changed while it was being audited */
    bool holding_back;  /* a benchmark has the lock */
    char *failures[MONITOR_TASK_COUNT];

    /* On the monotonic clock. */
    int64_t look_due_ns, sample_due_ns, audit_due_ns, store_due_ns, retry_due_ns;
    int64_t rested_ns; /* until then, the tripwire's descriptor is left alone */
};

/* Makes the first audit. Fails on what waiting would not mend, such as another program's file. */
int monitor_open(const struct monitor_config *config, struct monitor *monitor, struct error *err);
void monitor_clear(struct monitor *monitor);

/*
 * Looks at the lock and the tripwire, and does whatever else is due and allowed. `woken` tells
 * that the tripwire's descriptor was readable.
 */
void monitor_step(struct monitor *monitor, bool woken);

/* The same, with everything that waits to be stored counted as due. */
void monitor_sync(struct monitor *monitor);

/* Notes how a task went: `rc` and `err` are its result. */
void monitor_note(struct monitor *monitor, enum monitor_task task, int rc, const struct error *err);

/* Stores what is left, with a stop event, even if a benchmark has the lock. */
int monitor_finish(struct monitor *monitor, struct error *err);
