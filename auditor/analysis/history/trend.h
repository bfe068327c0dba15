/* A benchmark over its history: one value a run, and the steps in those values. */
#pragma once

#include "core/model/fact_diff.h"
#include "db/listing.h"

/* What else was different from the first run at a new level on. */
struct trend_change {
    size_t index;         /* in `runs`: the first run at the new level */
    size_t previous;      /* in `runs`: the last one at the old level */
    double before, after; /* the two levels */
    double ratio;         /* after / before; NaN if before is 0 */
    enum verdict verdict; /* better or worse */
    enum tristate commit_changed, machine_changed, workload_changed;
    bool machine_nearby; /* it changed not exactly there, but within the step's uncertainty */
    char *same_binary;   /* its name, or "", if it is identical all around the step; else NULL */
    size_t loaded_before, loaded_after; /* of the three nearest runs: the audit failed on load */
    bool load_explains;                 /* it did so in most of those at the worse level */
    struct fact_diff environment, workload;
    char *bisect; /* the command line that finds its commit; NULL unless that was asked for */
};

/* `{0}` is empty. */
struct trend {
    char *benchmark;
    char *metric, *unit; /* what the newest run with a value was judged by; NULL if none has */
    char *statistic;     /* likewise; NULL for the median */
    bool higher_is_better;
    struct run_list runs; /* here the OLDEST first; each has one result */
    double *values;       /* a run; NaN if it failed, is running, lacks the metric or rejected it */
    struct trend_change *changes; /* oldest first */
    size_t change_count;
};

/* Fills `out` with the newest `limit` runs (SIZE_MAX: all) of filter->benchmark; perhaps none. */
int trend_load(struct history *history, const struct run_filter *filter, size_t limit,
               struct trend *out, struct error *err);

/* The same for a name as the user typed it: it may be a part that only one benchmark's has. */
int trend_load_named(struct history *history, const struct run_filter *filter, size_t limit,
                     struct trend *out, struct error *err);

/* Finds the steps of more than `threshold` (a fraction), and what else changed at each. */
int trend_find_changes(struct history *history, struct trend *trend, double threshold,
                       struct error *err);

/* "the commit changed (1a2b3c4 → 5d6e7f8); the machine is the same". */
char *trend_change_cause(const struct trend *trend, const struct trend_change *change);

void trend_clear(struct trend *trend);
