/* Heat. */
#pragma once

#include "probes/machine/sysroot.h"

/* The hottest of the CPU's sensors; NaN if it has none. */
double thermal_cpu_celsius(const struct sysroot *root);

/* How often each CPU's core and package have been throttled since boot. Only Intel counts this. */
struct throttle_counts {
    int64_t *items; /* negative for a counter that is missing */
    size_t count;
};

struct throttle_counts throttle_counts_read(const struct sysroot *root, const struct cpuset *cpus);
void throttle_counts_clear(struct throttle_counts *counts);

/* The most that a counter has grown, since boot if `before` is NULL; -1 if none is kept. */
int64_t throttle_counts_growth(const struct throttle_counts *before,
                               const struct throttle_counts *after);
