#include "probes/machine/cpu_map.h"
#include "probes/machine/cpus.h"
#include "probes/machine/probe.h"

#define SYS_NODE "sys/devices/system/node"

static void map_nodes(struct machine *machine, const struct cpuset *nodes)
{
    AUTO(cpu_map) struct cpu_map map = {0};

    CPUSET_FOREACH (node, nodes) {
        AUTO_FREE char *folder = xasprintf(SYS_NODE "/node%d", node);
        AUTO_FREE char *name = xasprintf("%d", node);
        struct cpuset cpus;

        if (!cpus_list_or_mask(machine->root, folder, "cpulist", "cpumap", &cpus))
            continue;
        cpus = cpuset_and(&cpus, &machine->online);
        cpu_map_add(&map, name, &cpus);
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
    if (cpuset_count(&nodes))
        facts_set_integer(machine->facts, FACT_NUMA_NODES, cpuset_count(&nodes));
    else
        probe_mark(machine, FACT_NUMA_NODES, NOT_IN_SYS);
    if (cpuset_count(&nodes) > 1)
        map_nodes(machine, &nodes);
    probe_switch(machine, FACT_NUMA_BALANCING, "proc/sys/kernel/numa_balancing");
}
