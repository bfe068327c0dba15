/* Heat. */
#pragma once

#include "probes/machine/sysroot.h"

/* The hottest of the CPU's sensors; false if it has none. */
bool thermal_cpu_celsius(const struct sysroot *root, double *out);

/* How often each CPU's core and package have been throttled since boot. Only Intel counts this. */
struct throttle_counts {
    int64_t *items; /* negative for a counter that is missing */
    size_t count;
};

/* `out` must be `{0}`. */
void throttle_counts_read(const struct sysroot *root, const struct cpuset *cpus,
                          struct throttle_counts *out);
void throttle_counts_clear(struct throttle_counts *counts);

/* The most that a counter has grown, since boot if `before` is NULL; false if none is kept. */
bool throttle_counts_growth(const struct throttle_counts *before,
                            const struct throttle_counts *after, int64_t *out);
