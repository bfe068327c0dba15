/* Keeps the daemon off the CPUs that benchmarks use, wherever that leaves it one. */
#pragma once

#include "core/model/facts.h"

struct placement {
    struct cpuset home;     /* where it was allowed to run when it started */
    struct cpuset reserved; /* set aside for benchmarks: isolated, tickless or named by --cpus */
    struct cpuset in_use;   /* those that the running benchmark is pinned to */
};

/* Also has the scheduler treat this process as one that never preempts another. */
void placement_start(struct placement *placement);

/* `chosen` is --cpus, and `facts` those of the latest audit. */
void placement_reserve(struct placement *placement, const struct cpuset *chosen,
                       const struct facts *facts);

/* `in_use` is empty unless a benchmark is running and pinned. */
void placement_avoid(struct placement *placement, const struct cpuset *in_use);
