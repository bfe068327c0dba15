/* What load generators share: one report is one process, led by its rate of requests. */
#pragma once

#include "probes/harness/reading.h"

#define METRIC_TRANSFER "transfer"

struct load_report {
    struct benchmark *benchmark;    /* NULL before the first */
    uint64_t errors, bad_responses; /* requests that got no response, and those that got an error */
    bool open;                      /* more of it is due */
};

/* `load` is "10 connections" or the like; NULL until the report says. Call it again then. */
struct benchmark *load_begin(struct reading *reading, const char *name, const char *load);

/* Reads the number that `text` starts with. False if the input ends in it, and so may be cut. */
bool load_rate(struct reading *reading, struct benchmark *benchmark, const char *text);

/* `statistic` is "mean", "max" or "p99". A zero is left out: it stands for "no response". */
void load_latency(struct reading *reading, struct benchmark *benchmark, const char *statistic,
                  double value, const char *unit);

/* The same for the percentile that `percent` starts with: "99.900%" gives latency_p99.9. */
void load_percentile(struct reading *reading, struct benchmark *benchmark, const char *percent,
                     double value, const char *unit);

void load_failures(struct reading *reading, const struct load_report *report);
