/* Heat. Both give false where the machine has no such sensor or counter. */
#pragma once

#include "probes/machine/sysroot.h"

/* The hottest of the CPU's sensors. */
bool thermal_cpu_celsius(const struct sysroot *root, double *out);

/* How often the most affected of `cpus` has been throttled since boot. Only Intel counts this. */
bool thermal_throttle_count(const struct sysroot *root, const struct cpuset *cpus, int64_t *out);
