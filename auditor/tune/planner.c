#include "auditor/tune/planner.h"

#include "probes/machine/cpus.h"

struct tune_step *planner_set(const struct planner *planner, enum knob knob, const char *path,
                              const char *to)
{
    AUTO_FREE char *value = knob_read(planner->root, knob, path);

    if (!value)
        return NULL;

    struct tune_step *step = tune_steps_add(planner->steps, planner->root, knob, path, to);
    pairs_set(&step->saves, path, value);
    return step;
}

void planner_protect(const struct planner *planner, struct tune_step *step, enum knob knob,
                     const char *path)
{
    AUTO_FREE char *value = knob_read(planner->root, knob, path);

    if (value)
        pairs_set(&step->saves, path, value);
}

struct cpuset planner_cores(const struct planner *planner, const struct cpuset *cpus)
{
    struct cpuset cores = *cpus;

    CPUSET_FOREACH (cpu, cpus) {
        struct cpuset siblings;

        if (cpus_of_core(planner->root, cpu, &siblings))
            cores = cpuset_or(&cores, &siblings);
    }
    return cpuset_and(&cores, &planner->staying);
}

struct cpuset planner_housekeeping(const struct planner *planner, const struct cpuset *reserved)
{
    struct cpuset isolated = {0};

    sysroot_cpus(planner->root, &isolated, SYS_CPU "/isolated");

    /* Spare the siblings and whatever else is isolated, as far as that leaves a CPU. */
    const struct cpuset cores = planner_cores(planner, reserved);
    const struct cpuset spared[] = {cpuset_or(&cores, &isolated), cores, *reserved};
    struct cpuset rest = {0};

    for (size_t i = 0; i < ARRAY_LEN(spared) && cpuset_count(&rest) == 0; i++)
        rest = cpuset_minus(&planner->staying, &spared[i]);
    return rest;
}
