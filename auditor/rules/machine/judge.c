#include "auditor/rules/machine/judge.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

/* In characters: the longest CPU list in a sentence, and how much is shown of a longer one. */
enum {
    LIST_MAX = 24,
    EXCERPT_MAX = 12,
};

int cpu_to_advise(const struct cpuset *cpus)
{
    const int after_zero = cpuset_next(cpus, 0);

    return after_zero >= 0 ? after_zero : 0;
}

void judge_fix_pin(struct ruling *out, const struct cpuset *cpus)
{
    AUTO_FREE char *list = cpuset_format(cpus);

    if (strlen(list) <= LIST_MAX)
        judge_fix(out, "run with `--cpus %s`", list);
    else
        judge_fix(out, "run with `--cpus %d`, or others of %s", cpu_to_advise(cpus),
                  format_cpus(cpus).text);
}

bool fact_is(const struct facts *facts, enum fact_id id, const char *value)
{
    return text_equal(facts_text(facts, id), value);
}

double fact_real(const struct facts *facts, enum fact_id id)
{
    double value = NAN;

    facts_real(facts, id, &value);
    return value;
}

struct cpuset fact_cpus(const struct facts *facts, enum fact_id id)
{
    struct cpuset cpus = {0};

    facts_cpus(facts, id, &cpus);
    return cpus;
}

bool chosen_values(const struct facts *facts, enum fact_id common, enum fact_id by_cpu,
                   struct cpu_map *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);

    cpu_map_load(out, facts, common, by_cpu, &chosen);
    return out->count;
}

enum finding_status judge_pass_if_complete(struct ruling *out, const struct facts *facts,
                                           const struct cpu_map *values)
{
    struct cpuset unseen = fact_cpus(facts, FACT_PROCESS_AFFINITY);

    for (size_t i = 0; i < values->count; i++)
        unseen = cpuset_minus(&unseen, &values->groups[i].cpus);
    if (!cpuset_count(&unseen))
        return FINDING_PASS;
    strbuf_clear(&out->summary);
    return judge_say(out, FINDING_UNKNOWN, "not shown for %s", format_cpus(&unseen).text);
}

struct cpuset isolated_cpus(const struct facts *facts)
{
    const struct cpuset partitioned = fact_cpus(facts, FACT_CPU_PARTITIONED);
    const char *flags = facts_text(facts, FACT_BOOT_ISOLCPUS_FLAGS);
    struct cpuset booted = {0};

    /* sysfs says what the kernel made of the argument, and so comes first. */
    if (!facts_cpus(facts, FACT_CPU_ISOLATED, &booted) && flags && strstr(flags, "domain"))
        booted = fact_cpus(facts, FACT_BOOT_ISOLCPUS);
    if (fact_is(facts, FACT_CGROUP_PARTITION, "isolated")) {
        const struct cpuset own = fact_cpus(facts, FACT_CGROUP_CPUS);

        booted = cpuset_or(&booted, &own);
    }
    return cpuset_or(&booted, &partitioned);
}

struct cpuset reserved_cpus(const struct facts *facts)
{
    const struct cpuset isolated = isolated_cpus(facts);
    const struct cpuset shielded = fact_cpus(facts, FACT_CPU_SHIELDED);

    return cpuset_or(&isolated, &shielded);
}

/* Every kernel that can stop the tick and has the file `isolated` has `nohz_full` beside it. */
bool lacks_nohz_full(const struct facts *facts)
{
    return facts_text(facts, FACT_CPU_ISOLATED) && !facts_text(facts, FACT_CPU_NOHZ_FULL);
}

struct cpuset tickless_cpus(const struct facts *facts)
{
    const char *flags = facts_text(facts, FACT_BOOT_ISOLCPUS_FLAGS);

    if (facts_text(facts, FACT_CPU_NOHZ_FULL) || lacks_nohz_full(facts))
        return fact_cpus(facts, FACT_CPU_NOHZ_FULL);
    return fact_cpus(facts,
                     flags && strstr(flags, "nohz") ? FACT_BOOT_ISOLCPUS : FACT_BOOT_NOHZ_FULL);
}

struct cpuset irqbalance_reach(const struct facts *facts, const struct cpuset *cpus)
{
    const struct cpuset isolated = isolated_cpus(facts), tickless = tickless_cpus(facts);
    const struct cpuset spared = cpuset_or(&isolated, &tickless);

    return fact_is(facts, FACT_SYSTEM_IRQBALANCE, "true") ? cpuset_minus(cpus, &spared)
                                                          : (struct cpuset){0};
}

bool perf_is_capped(const struct facts *facts)
{
    return fact_real(facts, FACT_CPU_FREQ_MAX_PERF) < 100;
}

struct label format_cpus(const struct cpuset *cpus)
{
    AUTO_FREE char *list = cpuset_format(cpus);
    const int count = cpuset_count(cpus);

    if (strlen(list) <= LIST_MAX)
        return label_printf("CPU%s %s", text_plural(count), list);
    list[EXCERPT_MAX] = '\0';
    return label_printf("%d CPUs (%.*s,…)", count, (int)(strrchr(list, ',') - list), list);
}

char *format_cpu_map(const struct cpu_map *map)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < map->count; i++)
        strbuf_item(&text, ", ", "%s on %s", map->groups[i].value,
                    format_cpus(&map->groups[i].cpus).text);
    return strbuf_take(&text);
}
