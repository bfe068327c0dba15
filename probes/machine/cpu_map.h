/* A value for each CPU, collapsed into a CPU list for each value. `{0}` is empty. */
#pragma once

#include "core/model/facts.h"

struct cpu_group {
    char *value;
    struct cpuset cpus; /* never empty */
};

struct cpu_map {
    struct cpu_group *groups; /* in the order in which their values were first added */
    size_t count;
};

void cpu_map_add(struct cpu_map *map, const char *value, const struct cpuset *cpus);
void cpu_map_add_cpu(struct cpu_map *map, const char *value, int cpu);

/* The CPUs that have `value`; NULL if none has. */
const struct cpuset *cpu_map_cpus(const struct cpu_map *map, const char *value);

/* NULL if the CPU has none. */
const char *cpu_map_value(const struct cpu_map *map, int cpu);

/* Records the distinct values as a list. */
void cpu_map_set_values(const struct cpu_map *map, struct facts *facts, enum fact_id id);

/* Records "performance:0-3 powersave:4-7", unless one value covers all of `online`. */
void cpu_map_set_by_cpu(const struct cpu_map *map, const struct cpuset *online, struct facts *facts,
                        enum fact_id id);

/* Reads back the part that concerns `cpus`: from `by_cpu`, or else the one value of `common`. */
void cpu_map_load(struct cpu_map *map, const struct facts *facts, enum fact_id common,
                  enum fact_id by_cpu, const struct cpuset *cpus);

void cpu_map_clear(struct cpu_map *map);
