#include "daemon/placement.h"

#include <sched.h>

#include "probes/machine/cpus.h"

void placement_start(struct placement *placement)
{
    /* Not SCHED_IDLE: starved in the middle of a write, it would hold up the history's writers. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    *placement = (struct placement){0};
    cpuset_get_affinity(&placement->home);
}

static void narrow(struct cpuset *allowed, const struct cpuset *avoided)
{
    const struct cpuset rest = cpuset_minus(allowed, avoided);

    if (cpuset_count(&rest))
        *allowed = rest;
}

static void avoid_siblings(struct cpuset *allowed, const struct cpuset *avoided)
{
    SCOPED(sysroot) root = NULL;
    struct cpuset core;

    if (sysroot_open(NULL, &root, NULL) < 0)
        return;
    CPUSET_FOREACH (cpu, avoided)
        if (cpus_of_core(root, cpu, &core))
            narrow(allowed, &core);
}

static void move(const struct placement *placement)
{
    const struct cpuset both = cpuset_or(&placement->in_use, &placement->reserved);
    struct cpuset allowed = placement->home;

    narrow(&allowed, &placement->in_use);
    narrow(&allowed, &placement->reserved);
    avoid_siblings(&allowed, &both);
    cpuset_set_affinity(&allowed);
}

void placement_reserve(struct placement *placement, const struct cpuset *chosen,
                       const struct facts *facts)
{
    struct cpuset isolated = {0}, tickless = {0};

    facts_cpus(facts, FACT_CPU_ISOLATED, &isolated);
    facts_cpus(facts, FACT_CPU_NOHZ_FULL, &tickless);

    struct cpuset reserved = cpuset_or(&isolated, &tickless);
    reserved = cpuset_or(&reserved, chosen);
    if (!cpuset_equal(&reserved, &placement->reserved)) {
        placement->reserved = reserved;
        move(placement);
    }
}

void placement_avoid(struct placement *placement, const struct cpuset *in_use)
{
    if (!cpuset_equal(in_use, &placement->in_use)) {
        placement->in_use = *in_use;
        move(placement);
    }
}
