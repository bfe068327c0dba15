#include "probes/machine/cpus.h"

#include <stdlib.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"

static bool cpus_from_folders(const struct sysroot *root, struct cpuset *out)
{
    if (!sysroot_numbered(root, "cpu", out, SYS_CPU))
        return false;
    CPUSET_FOREACH (cpu, out) {
        int64_t online;

        if (sysroot_integer(root, &online, SYS_CPU "/cpu%d/online", cpu) && !online)
            cpuset_remove(out, cpu);
    }
    return cpuset_count(out);
}

static bool cpus_from_cpuinfo(const struct sysroot *root, struct cpuset *out)
{
    AUTO_FREE char *cpuinfo = sysroot_text(root, "proc/cpuinfo");

    *out = (struct cpuset){0};
    for (const char *line = cpuinfo; line; line = line_next(line)) {
        AUTO_FREE char *number = field_on_line(line, "processor");
        uint64_t cpu;

        if (number && parse_u64(number, &cpu) && cpu < CPUSET_MAX)
            cpuset_add(out, (int)cpu);
    }
    return cpuset_count(out);
}

bool cpus_online(const struct sysroot *root, struct cpuset *out)
{
    return (sysroot_cpus(root, out, SYS_CPU "/online") && cpuset_count(out)) ||
           cpus_from_folders(root, out) || cpus_from_cpuinfo(root, out);
}

bool cpus_list_or_mask(const struct sysroot *root, const char *folder, const char *list_name,
                       const char *mask_name, struct cpuset *out)
{
    if (sysroot_cpus(root, out, "%s/%s", folder, list_name))
        return true;

    AUTO_FREE char *mask = sysroot_text(root, "%s/%s", folder, mask_name);
    return mask && cpuset_parse_mask(mask, out);
}

bool cpus_of_core(const struct sysroot *root, int cpu, struct cpuset *out)
{
    AUTO_FREE char *folder = xasprintf(SYS_CPU "/cpu%d/topology", cpu);

    if (!cpus_list_or_mask(root, folder, "thread_siblings_list", "thread_siblings", out))
        return false;
    cpuset_add(out, cpu);
    return true;
}

struct cpuset cpus_of_cores(const struct sysroot *root, const struct cpuset *cpus)
{
    struct cpuset cores = *cpus, core;

    CPUSET_FOREACH (cpu, cpus)
        if (cpus_of_core(root, cpu, &core))
            cores = cpuset_or(&cores, &core);
    return cores;
}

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

int64_t cpufreq_base_khz(const struct sysroot *root, const struct cpufreq_policy *policy)
{
    AUTO_FREE char *driver = sysroot_text(root, "%s/scaling_driver", policy->folder);
    int64_t value;

    if (sysroot_integer(root, &value, "%s/base_frequency", policy->folder))
        return value;
    /* Only these drivers go by the firmware's nominal MHz; on hybrid Intel it is another figure. */
    if (driver && (text_starts(driver, "amd-pstate") || text_equal(driver, "cppc_cpufreq")) &&
        sysroot_integer(root, &value, SYS_CPU "/cpu%d/acpi_cppc/nominal_freq",
                        cpuset_next(&policy->cpus, -1)) &&
        value > 0 && value < INT32_MAX)
        return value * 1000;
    return 0;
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
            add_policy(root, xasprintf(SYS_CPU "/cpu%d/cpufreq", cpu), cpu, false, &left, out);
}

void cpufreq_policies_clear(struct cpufreq_policies *policies)
{
    for (size_t i = 0; i < policies->count; i++)
        free(policies->items[i].folder);
    free(policies->items);
    *policies = (struct cpufreq_policies){0};
}
