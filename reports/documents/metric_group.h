/* What a secondary metric is about, which decides where it is shown. */
#pragma once

#include <stdbool.h>

enum metric_group {
    GROUP_OTHER, /* what the user asked for, or the harness reported */
    GROUP_USAGE, /* CPU time and peak memory */
    GROUP_RATES, /* derived from counters */
    GROUP_HEAP,
    GROUP_KERNEL, /* switches, faults and waits: recorded always, shown on request */
};

enum metric_group metric_group(const char *name);

/* "peak memory" for max_rss. A metric that benchvet does not know keeps its name. */
const char *metric_words(const char *name);

/* Whether it is simply how long the benchmark took, which goes without saying. */
bool metric_is_time(const char *name);
