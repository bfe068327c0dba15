#include "auditor/rules/cpu_table.h"

#include "auditor/rules/machine/judge.h"

void cpu_table_load(struct cpu_table *table, const struct facts *facts)
{
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE);

    cpu_table_clear(table);
    cpu_map_load(&table->governors, facts, FACT_CPU_FREQ_GOVERNORS, FACT_CPU_FREQ_GOVERNOR_BY_CPU,
                 &online);
    cpu_map_load(&table->core_types, facts, FACT_CPU_CORE_TYPES, FACT_CPU_CORE_TYPE_BY_CPU,
                 &online);
    table->isolated = isolated_cpus(facts);
}

void cpu_table_clear(struct cpu_table *table)
{
    cpu_map_clear(&table->governors);
    cpu_map_clear(&table->core_types);
    *table = (struct cpu_table){0};
}
