/* Which CPUs there are, which share a core or a clock, and how deeply they sleep. */
#pragma once

#include "probes/machine/sysroot.h"

/* Polling and C1 wake within this, and keep the caches. Slower idle states count as deep. */
enum {
    SHALLOW_IDLE_US = 10
};

/* The values of the fact cpu.core_types. */
#define CORE_UNIFORM "uniform" /* all cores are alike */
#define CORE_PERFORMANCE "performance"
#define CORE_MEDIUM "medium"
#define CORE_EFFICIENCY "efficiency"
#define CORE_LOW_POWER "low-power"

/* False if the machine does not say. */
bool cpus_online(const struct sysroot *root, struct cpuset *out);

/* The threads of the CPU's core, itself included. False if /sys does not say. */
bool cpus_of_core(const struct sysroot *root, int cpu, struct cpuset *out);

/* `cpus` with all the threads of their cores. */
struct cpuset cpus_of_cores(const struct sysroot *root, const struct cpuset *cpus);

/* A set that `folder` has as the list `list_name` or, in old kernels, as the mask `mask_name`. */
bool cpus_list_or_mask(const struct sysroot *root, const char *folder, const char *list_name,
                       const char *mask_name, struct cpuset *out);

/* A group of CPUs that share a clock. */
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

/* The frequency that it holds without turbo; 0 if the driver does not tell. */
int64_t cpufreq_base_khz(const struct sysroot *root, const struct cpufreq_policy *policy);

void cpufreq_policies_clear(struct cpufreq_policies *policies);
