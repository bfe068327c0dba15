/* Which CPUs have faster or slower cores. */
#include <string.h>

#include "core/base/text.h"
#include "probes/machine/cpu_map.h"
#include "probes/machine/probe.h"

/*
 * A core is of a slower type if it reaches less than this share of the fastest. Cores of one type
 * differ too: by a few percent in capacity, and on x86, where the best of a chip boost higher, by
 * up to a quarter in top frequency.
 */
static const double slower_share = 0.88, slower_share_x86_frequency = 0.72;

static bool types_from_pmus(const struct machine *machine, struct cpu_map *types)
{
    static const struct {
        const char *pmu, *type;
    } pmus[] = {
        {"cpu_core", CORE_PERFORMANCE},
        {"cpu_atom", CORE_EFFICIENCY},
        {"cpu_lowpower", CORE_LOW_POWER},
    };

    for (size_t i = 0; i < ARRAY_LEN(pmus); i++) {
        struct cpuset cpus;

        if (!sysroot_cpus(machine->root, &cpus, "sys/devices/%s/cpus", pmus[i].pmu) &&
            !sysroot_cpus(machine->root, &cpus, "sys/bus/event_source/devices/%s/cpus",
                          pmus[i].pmu))
            continue;
        cpus = cpuset_and(&cpus, &machine->online);
        cpu_map_add(types, pmus[i].type, &cpus);
    }
    return types->count;
}

/* `speeds` is indexed by CPU, and is 0 where unknown. False unless they differ. */
static bool types_from_speeds(const struct machine *machine, const int64_t *speeds, double share,
                              struct cpu_map *types)
{
    double fastest = 0, slowest = 0;

    CPUSET_FOREACH (cpu, &machine->online) {
        if (speeds[cpu] > fastest)
            fastest = speeds[cpu];
        if (speeds[cpu] > 0 && (!slowest || speeds[cpu] < slowest))
            slowest = speeds[cpu];
    }
    if (slowest >= fastest * share)
        return false;
    CPUSET_FOREACH (cpu, &machine->online)
        if (speeds[cpu] > 0)
            cpu_map_add_cpu(types,
                            speeds[cpu] >= fastest * share   ? CORE_PERFORMANCE
                            : speeds[cpu] * share <= slowest ? CORE_EFFICIENCY
                                                             : CORE_MEDIUM,
                            cpu);
    return true;
}

static bool types_from_capacity(const struct machine *machine, struct cpu_map *types)
{
    AUTO_FREE int64_t *capacity = xcalloc(cpuset_last(&machine->online) + 1, sizeof *capacity);

    CPUSET_FOREACH (cpu, &machine->online)
        if (!sysroot_integer(machine->root, &capacity[cpu], SYS_CPU "/cpu%d/cpu_capacity", cpu))
            return false;
    return types_from_speeds(machine, capacity, slower_share, types);
}

static bool types_from_frequency(const struct machine *machine, struct cpu_map *types)
{
    AUTO_FREE int64_t *top_khz = xcalloc(cpuset_last(&machine->online) + 1, sizeof *top_khz);
    const bool x86 = text_equal(facts_text(machine->facts, FACT_CPU_ARCH), "x86_64");
    const char *driver = facts_text(machine->facts, FACT_CPU_FREQ_DRIVER);

    for (size_t i = 0; i < machine->policies.count; i++) {
        const struct cpufreq_policy *policy = &machine->policies.items[i];
        int64_t khz = policy->top_khz;

        /* With boost off, amd-pstate shows the same nominal top for every type of core. */
        if (driver && text_starts(driver, "amd"))
            sysroot_integer(machine->root, &khz, "%s/amd_pstate_max_freq", policy->folder);
        CPUSET_FOREACH (cpu, &policy->cpus)
            top_khz[cpu] = khz;
    }
    return types_from_speeds(machine, top_khz, x86 ? slower_share_x86_frequency : slower_share,
                             types);
}

/* Equal capacities prove nothing: they are the default where the firmware gives none. */
static bool seen_to_be_alike(const struct machine *machine)
{
    const char *arch = facts_text(machine->facts, FACT_CPU_ARCH);
    const char *model = facts_text(machine->facts, FACT_CPU_MODEL);

    if (text_equal(arch, "aarch64") && model)
        return !strstr(model, " + ");
    return (machine->policies.count && machine->policies.items[0].top_khz) ||
           sysroot_exists(machine->root, "sys/devices/cpu/type");
}

void probe_core_types(struct machine *machine)
{
    AUTO(cpu_map) struct cpu_map types = {0};

    if (types_from_pmus(machine, &types) || types_from_capacity(machine, &types) ||
        types_from_frequency(machine, &types)) {
        cpu_map_set_values(&types, machine->facts, FACT_CPU_CORE_TYPES);
        cpu_map_set_by_cpu(&types, &machine->online, machine->facts, FACT_CPU_CORE_TYPE_BY_CPU);
    } else {
        probe_set(machine, FACT_CPU_CORE_TYPES, seen_to_be_alike(machine) ? CORE_UNIFORM : NULL,
                  NOT_IN_SYS);
    }
}
