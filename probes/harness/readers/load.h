/* What load generators share: one report is one process, led by its rate of requests. */
#pragma once

#include "probes/harness/reading.h"

#define METRIC_TRANSFER "transfer"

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

/* Requests that got no response, and those that got an error for one. */
void load_failures(struct reading *reading, struct benchmark *benchmark, uint64_t errors,
                   uint64_t bad_responses);
