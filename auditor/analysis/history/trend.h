/* A benchmark over its history: one value a run, and the steps in those values. */
#pragma once

#include "core/model/fact_diff.h"
#include "db/listing.h"

#define TREND_NONE SIZE_MAX

/* What is known of a run beside its value. Indices are in `runs`, and intervals are 95% ones. */
struct trend_point {
    double measured;      /* its own statistic; NaN for a gap */
    struct interval own;  /* of its value: by its race, else by its median; may be unknown */
    size_t previous;      /* the point that it was raced against, or TREND_NONE */
    struct estimate step; /* from that one, in logarithms */
    bool chained;         /* its value is a product of such ratios, or starts one */
    size_t first;         /* of its chain; else itself */
    struct interval band; /* of its value, by all races since that one; else unknown */
    char *tag, *subject;  /* of its commit, where git was asked and has them; else NULL */
    int64_t committed_ns; /* likewise; else 0 */
};

/* What else was different from the first run at a new level on. */
struct trend_change {
    size_t index;          /* in `runs`: the first run at the new level */
    size_t previous;       /* in `runs`: the last one at the old level */
    double before, after;  /* the two levels */
    struct interval ratio; /* after / before; NaN if before is 0. Only a race gives it ends */
    enum verdict verdict;  /* better or worse */
    enum tristate commit_changed, machine_changed, workload_changed;
    bool machine_nearby; /* it changed not exactly there, but within the step's uncertainty */
    char *same_binary;   /* its name, or "", if it is identical all around the step; else NULL */
    bool load_explains;  /* most of the nearest runs at the worse level failed on load */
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
    struct trend_point *points;   /* a run */
    struct trend_change *changes; /* oldest first */
    size_t change_count;
};

/* Fills `out` with the newest `limit` runs (SIZE_MAX: all) of filter->benchmark; perhaps none. */
int trend_load(struct history *history, const struct run_filter *filter, size_t limit,
               struct trend *out, struct error *err);

/* The same for a name as the user typed it: it may be a part that only one benchmark's has. */
int trend_load_named(struct history *history, const struct run_filter *filter, size_t limit,
                     struct trend *out, struct error *err);

/*
 * For trend_load: links the points that races join, and gives them their values. It drops a race's
 * base where that commit has a point already, what has no place by date, and all but the newest
 * `limit`. With `metric_given`, no other metric's ratio may stand in.
 */
int trend_build_chains(struct history *history, bool metric_given, size_t limit,
                       struct trend *trend, struct error *err);

/* Moves the points that are `chosen`, with the races among them, into a trend of their own. */
struct trend trend_take(struct trend *whole, const bool *chosen);

/* Finds the steps of more than `threshold` (a fraction), and what else changed at each. */
int trend_find_changes(struct history *history, struct trend *trend, double threshold,
                       struct error *err);

/* The likeliest, in one clause: "the commit changed (1a2b3c4 → 5d6e7f8)". */
char *trend_change_cause(const struct trend *trend, const struct trend_change *change);

/* Whether races give any of its values. */
bool trend_is_raced(const struct trend *trend);

void trend_clear(struct trend *trend);
