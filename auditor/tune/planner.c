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
    const struct cpuset cores = cpus_of_cores(planner->root, cpus);

    return cpuset_and(&cores, &planner->staying);
}
