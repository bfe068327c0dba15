#include "probes/machine/policies.h"

#include <stdlib.h>

/* Takes `folder`. The policy gets those of its CPUs that are still in `left`, if there are any. */
static void add_policy(const struct sysroot *root, char *folder, int first_cpu, bool alone,
                       struct cpuset *left, struct cpufreq_policies *out)
{
    struct cpufreq_policy policy = {.folder = folder};

    if (alone || !(sysroot_cpus(root, &policy.cpus, "%s/affected_cpus", folder) ||
                   sysroot_cpus(root, &policy.cpus, "%s/related_cpus", folder)))
        cpuset_add(&policy.cpus, first_cpu);
    policy.cpus = cpuset_and(&policy.cpus, left);
    if (cpuset_next(&policy.cpus, -1) < 0) {
        free(folder);
        return;
    }
    *left = cpuset_minus(left, &policy.cpus);
    sysroot_integer(root, &policy.top_khz, "%s/cpuinfo_max_freq", folder);
    *ARRAY_PUSH(out->items, out->count) = policy;
}

void cpufreq_policies(const struct sysroot *root, const struct cpuset *online,
                      struct cpufreq_policies *out)
{
    struct cpuset numbers = {0}, left = *online;

    sysroot_numbered(root, "policy", &numbers, SYS_CPU "/cpufreq");

    /* A policy is named after its first CPU: if every CPU has one, none is shared. */
    const struct cpuset sharing = cpuset_minus(online, &numbers);
    const bool alone = !cpuset_count(&sharing);
    CPUSET_FOREACH (number, &numbers)
        add_policy(root, xasprintf(SYS_CPU "/cpufreq/policy%d", number), number, alone, &left, out);

    /* Before Linux 4.3 the folders lay under the CPUs. */
    CPUSET_FOREACH (cpu, &left)
        if (sysroot_exists(root, SYS_CPU "/cpu%d/cpufreq", cpu))
            add_policy(root, xasprintf(SYS_CPU "/cpu%d/cpufreq", cpu), cpu, true, &left, out);
}

void cpufreq_policies_clear(struct cpufreq_policies *policies)
{
    for (size_t i = 0; i < policies->count; i++)
        free(policies->items[i].folder);
    free(policies->items);
    *policies = (struct cpufreq_policies){0};
}
