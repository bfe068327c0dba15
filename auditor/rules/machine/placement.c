/* Rules on which cores and nodes the benchmark may land on. */
#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"

static enum finding_status judge_smt(const struct facts *facts, struct ruling *out)
{
    const char *control = facts_text(facts, FACT_CPU_SMT_CONTROL);

    if (fact_is(facts, FACT_CPU_SMT, "off"))
        return judge_say(out, FINDING_PASS, "each core runs one thread");
    /* Without the kernel's switch, `tune` can do nothing. */
    if (!control || text_starts(control, "not"))
        judge_fix(out, "turn SMT off in the firmware's setup");
    else
        judge_fix(out, FIX_TUNE_WITH "smt`");
    return judge_say(out, FINDING_INFO, "SMT is on, so threads share cores");
}

static enum finding_status judge_sibling(const struct facts *facts, struct ruling *out)
{
    struct cpuset siblings, busy;

    if (!facts_get(facts, FACT_PROCESS_BUSY_SIBLINGS) || fact_is(facts, FACT_CPU_SMT, "off"))
        return judge_skip(out);
    if (!facts_cpus(facts, FACT_PROCESS_SIBLINGS, &siblings))
        return judge_unknown(out, facts, FACT_PROCESS_SIBLINGS);
    if (!cpuset_count(&siblings))
        return judge_say(out, FINDING_PASS, "the benchmark has whole cores");
    if (!facts_cpus(facts, FACT_PROCESS_BUSY_SIBLINGS, &busy))
        return judge_unknown(out, facts, FACT_PROCESS_BUSY_SIBLINGS);
    if (!cpuset_count(&busy))
        return judge_say(out, FINDING_PASS, "nothing runs on sibling %s",
                         format_cpus(&siblings).text);
    return judge_say(out, FINDING_WARN, "another task shares the benchmark's core, on %s",
                     format_cpus(&busy).text);
}

static enum finding_status judge_core_types(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    AUTO(cpu_map) struct cpu_map types = {0};

    if (!chosen_values(facts, FACT_CPU_CORE_TYPES, FACT_CPU_CORE_TYPE_BY_CPU, &types))
        return cpuset_count(&chosen) == 1
                   ? judge_say(out, FINDING_PASS, "the benchmark stays on one CPU")
                   : judge_unknown(out, facts, FACT_CPU_CORE_TYPES);
    if (types.count == 1) {
        strbuf_printf(&out->summary, "the benchmark's cores are of one type (%s)",
                      types.groups[0].value);
        return judge_pass_if_complete(out, facts, &types);
    }

    const struct cpuset *fast = cpu_map_cpus(&types, CORE_PERFORMANCE);
    AUTO_FREE char *mixture = format_cpu_map(&types);
    judge_fix_pin(out, fast ? fast : &types.groups[0].cpus);
    return judge_say(out, FINDING_WARN, "mixed cores: %s", mixture);
}

static enum finding_status judge_span(const struct facts *facts, struct ruling *out)
{
    AUTO(cpu_map) struct cpu_map nodes = {0};

    /* Without a map, all CPUs are on one node, and any other holds only memory. */
    if (!facts_get(facts, FACT_NUMA_NODE_BY_CPU))
        return judge_say(out, FINDING_PASS, "all CPUs are on one NUMA node");
    if (!chosen_values(facts, FACT_NUMA_NODE_BY_CPU, FACT_NUMA_NODE_BY_CPU, &nodes))
        return judge_unknown(out, facts, FACT_NUMA_NODE_BY_CPU);
    if (nodes.count == 1) {
        strbuf_printf(&out->summary, "the benchmark stays on NUMA node %s", nodes.groups[0].value);
        return judge_pass_if_complete(out, facts, &nodes);
    }
    judge_fix_pin(out, &nodes.groups[nodes.count - 1].cpus);
    return judge_say(out, FINDING_WARN, "the benchmark may move among %zu NUMA nodes", nodes.count);
}

static enum finding_status judge_numa_balancing(const struct facts *facts, struct ruling *out)
{
    if (fact_is(facts, FACT_NUMA_NODES, "1"))
        return judge_say(out, FINDING_PASS, "one NUMA node needs no balancing");
    if (!facts_text(facts, FACT_NUMA_BALANCING))
        return judge_unknown(out, facts, FACT_NUMA_BALANCING);
    if (fact_is(facts, FACT_NUMA_BALANCING, "off"))
        return judge_say(out, FINDING_PASS, "NUMA balancing is off");
    return judge_say(out, FINDING_WARN, "NUMA balancing faults and moves the benchmark's pages");
}

const struct rule rules_placement[] = {
    {.id = "cpu.smt",
     .title = "simultaneous multithreading",
     .why = "The threads of one core share its execution units and caches, so a task on one slows "
            "the other. On a quiet machine that is rare, and SMT is only noted.",
     .reads = "topology/thread_siblings_list of each online CPU in /sys/devices/system/cpu",
     .fix = FIX_TUNE_WITH "smt`",
     NEEDS(FACT_CPU_SMT),
     .judge = judge_smt},
    {.id = "cpu.sibling",
     .title = "a busy SMT sibling",
     .why = "Pinning keeps the benchmark on its CPUs, but not other tasks off the other threads of "
            "those cores. This is one look at what is runnable, for a pinned benchmark; `benchvet "
            "check --measure` watches for a second.",
     .reads = "the state and the CPU of each task in /proc",
     .fix = "stop that task, or take the siblings offline: `sudo benchvet tune --with smt`",
     .judge = judge_sibling},
    {.id = "cpu.core_types",
     .title = "hybrid and big.LITTLE cores",
     .why = "Efficiency cores can take twice as long as performance cores. A benchmark that may "
            "run on both has two speeds, and the scheduler chooses.",
     .reads = "/sys/devices/cpu_core/cpus and cpu_atom/cpus, else cpu_capacity, "
              "amd_pstate_max_freq or cpuinfo_max_freq "
              "of each CPU",
     .fix = "give `--cpus` cores of one type",
     .judge = judge_core_types},
    {.id = "numa.span",
     .title = "NUMA span",
     .why = "Memory stays on the node where it was first touched. When the benchmark moves to "
            "another node, every cache miss takes longer.",
     .reads = "cpulist in /sys/devices/system/node/node*, against the benchmark's CPUs",
     .fix = "give `--cpus` the CPUs of one node",
     NEEDS(FACT_NUMA_NODES),
     .judge = judge_span},
    {.id = "numa.balancing",
     .title = "NUMA balancing",
     .why = "To learn which node uses a page, the kernel unmaps it and waits for the fault. The "
            "faults and the copying come at times that differ from run to run.",
     .reads = "/proc/sys/kernel/numa_balancing",
     .fix = "`sudo sysctl kernel.numa_balancing=0`",
     .judge = judge_numa_balancing},
    {0},
};
