#include "probes/machine/machine.h"

#include <stdlib.h>

#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

/* Each may use the facts of those before it. */
static const struct {
    void (*observe)(struct machine *machine);
    bool only_volatile;
} probes[] = {
    {.observe = probe_identity},
    {.observe = probe_kernel},
    {.observe = probe_platform},
    {.observe = probe_frequency},
    {.observe = probe_power},
    {.observe = probe_core_types},
    {.observe = probe_topology},
    {.observe = probe_numa},
    {.observe = probe_cgroup},
    {.observe = probe_memory},
    {.observe = probe_mitigations},
    {.observe = probe_thermal, .only_volatile = true},
    {.observe = probe_activity, .only_volatile = true},
    {.observe = probe_tasks, .only_volatile = true},
    {.observe = probe_interrupts, .only_volatile = true},
};

static void machine_clear(struct machine *machine)
{
    free(machine->cpuinfo);
    free(machine->process);
    free(machine->status);
    cpufreq_policies_clear(&machine->policies);
}

/* A capture of no process gets the affinity that init hands down: all but the isolated CPUs. */
static struct cpuset own_affinity(const struct machine *machine)
{
    AUTO_FREE char *listed = field_text(machine->status, "Cpus_allowed_list");
    struct cpuset allowed = {0}, isolated = {0};

    if (!(listed && cpuset_parse(listed, -1, &allowed)) &&
        !(!machine->root->captured && cpuset_get_affinity(&allowed))) {
        facts_cpus(machine->facts, FACT_CPU_ISOLATED, &isolated);
        allowed = cpuset_minus(&machine->online, &isolated);
    }
    allowed = cpuset_and(&allowed, &machine->online);
    return cpuset_count(&allowed) ? allowed : machine->online;
}

static int choose_cpus(struct machine *machine, const struct cpuset *wanted, struct error *err)
{
    const struct cpuset missing = cpuset_minus(wanted, &machine->online);

    if (cpuset_count(&missing) && cpuset_count(&machine->online)) {
        AUTO_FREE char *named = cpuset_format(&missing);
        AUTO_FREE char *online = cpuset_format(&machine->online);

        return error_set(err, EINVAL, "CPU %s is not online; choose among %s", named, online);
    }
    machine->chosen = cpuset_count(wanted) ? *wanted : own_affinity(machine);
    if (cpuset_count(&machine->chosen))
        facts_set_cpus(machine->facts, FACT_PROCESS_AFFINITY, &machine->chosen);
    else
        facts_mark(machine->facts, FACT_PROCESS_AFFINITY, FACT_ABSENT, NOT_IN_SYS);
    return 0;
}

int machine_observe(const struct sysroot *root, const struct machine_request *request,
                    struct facts *out, struct error *err)
{
    SCOPED(facts) seen = facts_new();
    AUTO(machine)
    struct machine machine = {
        .root = root,
        .aslr_off = request->aslr_off,
        .exhaustive = request->exhaustive,
        .settings_only = request->settings_only,
        .facts = seen,
        .cpuinfo = sysroot_paragraph(root, "proc/cpuinfo"),
        .process = request->pid ? xasprintf("proc/%d", request->pid) : xstrdup("proc/self"),
    };

    machine.status = sysroot_text(root, "%s/status", machine.process);
    probe_cpus(&machine);
    int rc = choose_cpus(&machine, &request->cpus, err);
    if (rc < 0)
        return rc;
    cpufreq_policies(root, &machine.online, &machine.policies);
    for (size_t i = 0; i < ARRAY_LEN(probes); i++) {
        errno = 0; /* so that one probe's denial is not given as the next one's reason */
        if (!(probes[i].only_volatile && request->settings_only))
            probes[i].observe(&machine);
    }
    facts_extend(out, seen);
    return 0;
}
