/* The summary of a harness that times single calls, whose clock may be too coarse for a median. */
#pragma once

#include "probes/harness/reading.h"

/* NaN is what the harness does not say. */
struct call_times {
    double median, mean;
    double others[6]; /* of single timings, such as the least and the percentiles */
    size_t other_count;
    double calls; /* that each timing was divided by */
    const char *unit;
};

/*
 * Adds the median as the time, and the mean beside it. Where the median is only a few ticks of the
 * clock, it gets their resolution and the mean goes first.
 */
void call_times_add(struct reading *reading, struct benchmark *benchmark,
                    const struct call_times *times);
