/* Which CPUs there are, which share a core, and how deeply they sleep. */
#pragma once

#include "probes/machine/sysroot.h"

/* Polling and C1 wake within this, and keep the caches. Slower idle states count as deep. */
enum {
    SHALLOW_IDLE_US = 10
};

/* False if the machine does not say. */
bool cpus_online(const struct sysroot *root, struct cpuset *out);

/* The threads of the CPU's core, itself included. False if /sys does not say. */
bool cpus_of_core(const struct sysroot *root, int cpu, struct cpuset *out);

/* A set that `folder` has as the list `list_name` or, in old kernels, as the mask `mask_name`. */
bool cpus_list_or_mask(const struct sysroot *root, const char *folder, const char *list_name,
                       const char *mask_name, struct cpuset *out);
