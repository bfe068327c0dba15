/* The cpufreq policies: groups of CPUs that share a clock. */
#pragma once

#include "probes/machine/sysroot.h"

struct cpufreq_policy {
    char *folder;       /* within the sysroot */
    struct cpuset cpus; /* online, and never empty */
    int64_t top_khz;    /* the highest that the hardware offers now; 0 if unknown */
};

/* `{0}` is empty. */
struct cpufreq_policies {
    struct cpufreq_policy *items;
    size_t count;
};

/* Finds the policies of the `online` CPUs. There are none without a frequency driver. */
void cpufreq_policies(const struct sysroot *root, const struct cpuset *online,
                      struct cpufreq_policies *out);

void cpufreq_policies_clear(struct cpufreq_policies *policies);
