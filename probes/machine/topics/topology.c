/* The CPUs that there are, which share a core with the benchmark's, and their NUMA nodes. */
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/machine/cpu_map.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

void probe_cpus(struct machine *machine)
{
    const bool known = cpus_online(machine->root, &machine->online);
    struct cpuset present = {0};

    if (known)
        facts_set_cpus(machine->facts, FACT_CPU_ONLINE, &machine->online);
    else
        probe_mark(machine, FACT_CPU_ONLINE, NOT_IN_SYS);
    probe_number(machine, FACT_CPU_ONLINE_COUNT, known, cpuset_count(&machine->online), NOT_IN_SYS);
    /* Offline CPUs count, so that switching SMT off does not make it another machine. */
    if (!sysroot_cpus(machine->root, &present, SYS_CPU "/present"))
        sysroot_numbered(machine->root, "cpu", &present, SYS_CPU);
    probe_number(machine, FACT_CPU_COUNT, cpuset_count(&present), cpuset_count(&present),
                 NOT_IN_SYS);
    probe_cpu_list(machine, FACT_CPU_ISOLATED, SYS_CPU "/isolated");
    probe_cpu_list(machine, FACT_CPU_NOHZ_FULL, SYS_CPU "/nohz_full");
}

struct core_survey {
    bool any;
    bool shared;            /* some core has several threads online */
    struct cpuset siblings; /* of the benchmark's CPUs, and not among them */
    int spare_cpu;
    struct cpuset spare_core;
};

static void survey_core(const struct machine *machine, const struct cpuset *threads,
                        struct core_survey *survey)
{
    const struct cpuset core = cpuset_and(threads, &machine->online);
    const struct cpuset others = cpuset_minus(&core, &machine->chosen);

    survey->any = true;
    survey->shared |= cpuset_count(&core) > 1;
    if (!cpuset_equal(&others, &core))
        survey->siblings = cpuset_or(&survey->siblings, &others);
    if (cpuset_has(&core, survey->spare_cpu))
        survey->spare_core = core;
}

static void survey_sysfs(const struct machine *machine, struct core_survey *survey)
{
    struct cpuset seen = {0}, threads;

    CPUSET_FOREACH (cpu, &machine->online) {
        if (cpuset_has(&seen, cpu) || !cpus_of_core(machine->root, cpu, &threads))
            continue;
        seen = cpuset_or(&seen, &threads);
        survey_core(machine, &threads, survey);
    }
}

static void survey_cpuinfo(const struct machine *machine, struct core_survey *survey)
{
    AUTO_FREE char *cpuinfo = sysroot_text(machine->root, "proc/cpuinfo");
    AUTO(cpu_map) struct cpu_map cores = {0};

    for (char *block = cpuinfo, *end; block; block = end ? end + 2 : NULL) {
        int64_t cpu, package, core;

        if ((end = strstr(block, "\n\n")))
            *end = '\0';
        if (!field_integer(block, "processor", &cpu) || cpu >= CPUSET_MAX ||
            !field_integer(block, "physical id", &package) ||
            !field_integer(block, "core id", &core))
            continue;
        cpu_map_add_cpu(&cores, label_printf("%" PRId64 ".%" PRId64, package, core).text, (int)cpu);
    }
    for (size_t i = 0; i < cores.count; i++)
        survey_core(machine, &cores.groups[i].cpus, survey);
}

/* The kernel keeps its own work on the first CPUs, so the last ones are the quietest. */
static int last_fast_cpu(const struct machine *machine)
{
    AUTO(cpu_map) struct cpu_map types = {0};

    cpu_map_load(&types, machine->facts, FACT_CPU_CORE_TYPES, FACT_CPU_CORE_TYPE_BY_CPU,
                 &machine->online);

    const struct cpuset *fast = cpu_map_cpus(&types, CORE_PERFORMANCE);
    return cpuset_last(fast ? fast : &machine->online);
}

void probe_topology(struct machine *machine)
{
    struct core_survey survey = {.spare_cpu = last_fast_cpu(machine)};

    cpuset_add(&survey.spare_core, survey.spare_cpu);
    survey_sysfs(machine, &survey);
    if (!survey.any)
        survey_cpuinfo(machine, &survey);
    if (survey.any) {
        facts_set_text(machine->facts, FACT_CPU_SMT, survey.shared ? "on" : "off");
        facts_set_cpus(machine->facts, FACT_PROCESS_SIBLINGS, &survey.siblings);
    } else {
        probe_switch(machine, FACT_CPU_SMT, SYS_CPU "/smt/active");
        facts_mark(machine->facts, FACT_PROCESS_SIBLINGS, FACT_ABSENT, NOT_IN_SYS);
    }
    probe_text(machine, FACT_CPU_SMT_CONTROL, SYS_CPU "/smt/control");
    if (survey.spare_cpu >= 0)
        facts_set_cpus(machine->facts, FACT_CPU_SPARE_CORE, &survey.spare_core);
}

#define SYS_NODE "sys/devices/system/node"

static void map_nodes(struct machine *machine, const struct cpuset *nodes)
{
    AUTO(cpu_map) struct cpu_map map = {0};

    CPUSET_FOREACH (node, nodes) {
        AUTO_FREE char *folder = xasprintf(SYS_NODE "/node%d", node);
        struct cpuset cpus;

        if (!cpus_list_or_mask(machine->root, folder, "cpulist", "cpumap", &cpus))
            continue;
        cpus = cpuset_and(&cpus, &machine->online);
        cpu_map_add(&map, label_printf("%d", node).text, &cpus);
    }
    if (map.count)
        cpu_map_set_by_cpu(&map, &machine->online, machine->facts, FACT_NUMA_NODE_BY_CPU);
    else
        probe_mark(machine, FACT_NUMA_NODE_BY_CPU, NOT_IN_SYS);
}

void probe_numa(struct machine *machine)
{
    struct cpuset nodes = {0};

    if (!sysroot_cpus(machine->root, &nodes, SYS_NODE "/online"))
        sysroot_numbered(machine->root, "node", &nodes, SYS_NODE);
    probe_number(machine, FACT_NUMA_NODES, cpuset_count(&nodes), cpuset_count(&nodes), NOT_IN_SYS);
    if (cpuset_count(&nodes) > 1)
        map_nodes(machine, &nodes);
    probe_switch(machine, FACT_NUMA_BALANCING, "proc/sys/kernel/numa_balancing");
}
