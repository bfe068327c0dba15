/* What an audit's facts say about each CPU. Load and frequency are in probes/noise/live.h. */
#pragma once

#include "probes/machine/cpu_map.h"

/* Look a CPU up with cpu_map_value, which gives NULL where nothing is known. `{0}` is empty. */
struct cpu_table {
    struct cpu_map governors;
    struct cpu_map core_types; /* the names in probes/machine/topics/core_types.h */
    struct cpuset isolated;    /* by boot argument or by partition */
};

void cpu_table_load(struct cpu_table *table, const struct facts *facts);
void cpu_table_clear(struct cpu_table *table);
