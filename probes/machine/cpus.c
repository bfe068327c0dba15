#include "probes/machine/cpus.h"

#include "core/base/parse.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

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

void probe_cpus(struct machine *machine)
{
    struct cpuset present;

    if (cpus_online(machine->root, &machine->online)) {
        facts_set_cpus(machine->facts, FACT_CPU_ONLINE, &machine->online);
        facts_set_integer(machine->facts, FACT_CPU_ONLINE_COUNT, cpuset_count(&machine->online));
    } else {
        probe_mark(machine, FACT_CPU_ONLINE, NOT_IN_SYS);
        probe_mark(machine, FACT_CPU_ONLINE_COUNT, NOT_IN_SYS);
    }
    /* Offline CPUs count, so that switching SMT off does not make it another machine. */
    if ((sysroot_cpus(machine->root, &present, SYS_CPU "/present") ||
         sysroot_numbered(machine->root, "cpu", &present, SYS_CPU)) &&
        cpuset_count(&present))
        facts_set_integer(machine->facts, FACT_CPU_COUNT, cpuset_count(&present));
    else
        probe_mark(machine, FACT_CPU_COUNT, NOT_IN_SYS);
    probe_cpu_list(machine, FACT_CPU_ISOLATED, SYS_CPU "/isolated");
    probe_cpu_list(machine, FACT_CPU_NOHZ_FULL, SYS_CPU "/nohz_full");
}
