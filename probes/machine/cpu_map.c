#include "probes/machine/cpu_map.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

static struct cpu_group *find_group(const struct cpu_map *map, const char *value)
{
    for (size_t i = 0; i < map->count; i++)
        if (text_equal(map->groups[i].value, value))
            return &map->groups[i];
    return NULL;
}

static struct cpuset *cpus_of(struct cpu_map *map, const char *value)
{
    struct cpu_group *group = find_group(map, value);

    if (!group) {
        group = ARRAY_PUSH(map->groups, map->count);
        group->value = xstrdup(value);
    }
    return &group->cpus;
}

void cpu_map_add(struct cpu_map *map, const char *value, const struct cpuset *cpus)
{
    if (cpuset_next(cpus, -1) >= 0) {
        struct cpuset *known = cpus_of(map, value);

        *known = cpuset_or(known, cpus);
    }
}

void cpu_map_add_cpu(struct cpu_map *map, const char *value, int cpu)
{
    cpuset_add(cpus_of(map, value), cpu);
}

const struct cpuset *cpu_map_cpus(const struct cpu_map *map, const char *value)
{
    const struct cpu_group *group = find_group(map, value);

    return group ? &group->cpus : NULL;
}

const char *cpu_map_value(const struct cpu_map *map, int cpu)
{
    for (size_t i = 0; i < map->count; i++)
        if (cpuset_has(&map->groups[i].cpus, cpu))
            return map->groups[i].value;
    return NULL;
}

void cpu_map_set_values(const struct cpu_map *map, struct facts *facts, enum fact_id id)
{
    AUTO(strlist) struct strlist values = {0};

    for (size_t i = 0; i < map->count; i++)
        strlist_add(&values, map->groups[i].value);
    facts_set_list(facts, id, &values);
}

void cpu_map_set_by_cpu(const struct cpu_map *map, const struct cpuset *online, struct facts *facts,
                        enum fact_id id)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (!map->count || (map->count == 1 && cpuset_equal(&map->groups[0].cpus, online)))
        return;
    for (size_t i = 0; i < map->count; i++) {
        AUTO_FREE char *cpus = cpuset_format(&map->groups[i].cpus);

        strbuf_item(&text, " ", "%s:%s", map->groups[i].value, cpus);
    }
    facts_set_text(facts, id, strbuf_text(&text));
}

void cpu_map_load(struct cpu_map *map, const struct facts *facts, enum fact_id common,
                  enum fact_id by_cpu, const struct cpuset *cpus)
{
    AUTO(strlist) struct strlist groups = {0};

    if (facts_text(facts, by_cpu))
        strlist_split(&groups, facts_text(facts, by_cpu), " ");
    else if (facts_text(facts, common))
        cpu_map_add(map, facts_text(facts, common), cpus);
    for (size_t i = 0; i < groups.count; i++) {
        char *colon = strrchr(groups.items[i], ':');
        struct cpuset members;

        if (!colon || !cpuset_parse(colon + 1, -1, &members))
            continue;
        *colon = '\0';
        members = cpuset_and(&members, cpus);
        cpu_map_add(map, groups.items[i], &members);
    }
}

void cpu_map_clear(struct cpu_map *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(map->groups[i].value);
    free(map->groups);
    *map = (struct cpu_map){0};
}
