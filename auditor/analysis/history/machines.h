/* The machines of a history, and a benchmark's trend on each, as their levels differ. */
#pragma once

#include "auditor/analysis/history/trend.h"

enum {
    MACHINE_HOSTS_MAX = 8
};

struct machine_entry {
    struct digest hardware; /* empty if unknown, as of most imports */
    char *host;             /* NULL if unknown, or if the hosts are pooled */
    size_t run_count;
    char newest[RUN_ID_LENGTH + 1];
};

/* `{0}` is empty. */
struct machines {
    struct machine_entry *items; /* in the order of their first runs */
    size_t count;
    /* Beyond MACHINE_HOSTS_MAX, hosts are taken for a CI service's, and only hardware counts. */
    bool pooled;
};

/* Of all runs that the filter lets through, whatever their benchmarks and commits. */
int machines_load(struct history *history, const struct run_filter *filter, struct machines *out,
                  struct error *err);
void machines_clear(struct machines *machines);

struct machine_trend {
    size_t machine; /* in the machines */
    struct trend trend;
    size_t *columns; /* a run: its index among those of all machines */
};

/* `{0}` is empty. */
struct machine_trends {
    struct machine_trend *items; /* in the order of the machines; each has a run */
    size_t count;
    size_t run_count;
    size_t newest; /* the item with the last run */
    size_t astray; /* as in a run_list */
};

/*
 * Loads a trend as trend_load does, parts it by machine, and finds the steps of each part. Empty if
 * no run has a value. A machine that has appeared since `machines` was loaded is added to it.
 */
int machine_trends_load(struct history *history, const struct run_filter *filter, size_t limit,
                        double threshold, struct machines *machines, struct machine_trends *out,
                        struct error *err);
void machine_trends_clear(struct machine_trends *trends);
