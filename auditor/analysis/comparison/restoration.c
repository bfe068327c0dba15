#include "auditor/analysis/comparison/restoration.h"

#include <string.h>

#include "core/base/text.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"

/* A setting that one write brings back. */
static const struct knob {
    enum fact_id fact;
    const char *path;
    const char *on, *off; /* what the file takes for these two; NULL: the value itself */
    const char *drivers;  /* only where the frequency driver's name starts so */
} knobs[] = {
    {.fact = FACT_CPU_FREQ_GOVERNORS, .path = CPU_FOLDER "cpufreq/policy*/scaling_governor"},
    {.fact = FACT_CPU_FREQ_EPP, .path = CPU_FOLDER "cpufreq/policy*/energy_performance_preference"},
    {.fact = FACT_CPU_TURBO,
     .path = CPU_FOLDER "intel_pstate/no_turbo",
     .on = "0",
     .off = "1",
     .drivers = "intel_"},
    {.fact = FACT_CPU_TURBO, .path = CPU_FOLDER "cpufreq/boost", .on = "1", .off = "0"},
    {.fact = FACT_CPU_SMT, .path = CPU_FOLDER "smt/control", .on = "on", .off = "off"},
    {.fact = FACT_POWER_PROFILE, .path = "/sys/firmware/acpi/platform_profile"},
    {.fact = FACT_MEMORY_THP, .path = "/sys/kernel/mm/transparent_hugepage/enabled"},
    {.fact = FACT_MEMORY_THP_DEFRAG, .path = "/sys/kernel/mm/transparent_hugepage/defrag"},
    {.fact = FACT_NUMA_BALANCING, .path = "/proc/sys/kernel/numa_balancing", .on = "1", .off = "0"},
    {.fact = FACT_KERNEL_NMI_WATCHDOG,
     .path = "/proc/sys/kernel/nmi_watchdog",
     .on = "1",
     .off = "0"},
    {.fact = FACT_PROCESS_ASLR,
     .path = "/proc/sys/kernel/randomize_va_space",
     .on = "2",
     .off = "0"},
    {.fact = FACT_KERNEL_CLOCKSOURCE,
     .path = "/sys/devices/system/clocksource/clocksource0/current_clocksource"},
};

/* One that takes something else: the earlier value stands between the two texts. */
static const struct advice {
    enum fact_id fact;
    const char *before, *after;
    const char *if_empty;
} advices[] = {
    {FACT_PROCESS_AFFINITY, "taskset -p -c ", " $$", NULL},
    {FACT_CPU_ONLINE, "sudo chcpu --enable ", "  # and --disable the others", NULL},
    {FACT_KERNEL_RELEASE, "# boot the kernel ", "", NULL},
    {FACT_CPU_ISOLATED, "# boot with isolcpus=", "", "# boot without isolcpus="},
    {FACT_CPU_NOHZ_FULL, "# boot with nohz_full=", "", "# boot without nohz_full="},
    {FACT_BOOT_RCU_NOCBS, "# boot with rcu_nocbs=", "", "# boot without rcu_nocbs="},
    {FACT_BOOT_MITIGATIONS, "# boot with ", "", "# boot without arguments that change mitigations"},
    {FACT_BOOT_TUNING, "# boot with ", "", "# boot without the added tuning arguments"},
    {FACT_POWER_SOURCE, "# run on ", " power", NULL},
    {FACT_CGROUP_CPU_LIMIT, "# set the cgroup's CPU quota back to ", "", NULL},
    {FACT_PROGRAM_ALLOCATOR, "# link or preload the allocator ", "", NULL},
};

static char *quoted(const char *value)
{
    AUTO_FREE char *printable = text_printable(value);

    return text_shell_quote(printable);
}

static char *knob_line(enum fact_id fact, const char *value, const char *driver)
{
    for (const struct knob *knob = knobs; knob < knobs + ARRAY_LEN(knobs); knob++) {
        if (knob->fact != fact ||
            (knob->drivers && !(driver && text_starts(driver, knob->drivers))))
            continue;
        const char *setting = !knob->on                  ? value
                              : text_equal(value, "on")  ? knob->on
                              : text_equal(value, "off") ? knob->off
                                                         : NULL;

        /* A list means that the CPUs had different values. */
        if (!setting || strchr(setting, ','))
            return NULL;
        AUTO_FREE char *word = quoted(setting);
        return xasprintf("echo %s | sudo tee %s", word, knob->path);
    }
    return NULL;
}

static char *advice_line(enum fact_id fact, const char *value)
{
    AUTO_FREE char *word = quoted(value);

    for (const struct advice *advice = advices; advice < advices + ARRAY_LEN(advices); advice++)
        if (advice->fact == fact)
            return *value ? xasprintf("%s%s%s", advice->before, word, advice->after)
                          : xstrdup(advice->if_empty);
    return NULL;
}

static char *variable_line(const struct fact_change *change)
{
    AUTO_FREE char *name = quoted(change->key + strlen(fact_catalogue[FACT_ENV].key));
    AUTO_FREE char *value = change->base ? quoted(change->base) : NULL;

    return value ? xasprintf("export %s=%s", name, value) : xasprintf("unset %s", name);
}

static char *program_line(const struct run *then, const struct run *now)
{
    if (!then->commit || text_equal(then->commit, now->commit))
        return xstrdup("# restore the program as it was built then");
    AUTO_FREE char *commit = quoted(then->commit);
    return xasprintf("git switch --detach %s  # and build%s", commit,
                     then->dirty == TRISTATE_YES ? "; that tree had uncommitted changes too" : "");
}

static char *line_for(const struct fact_change *change, const struct run *then,
                      const struct run *now)
{
    const struct fact_spec *spec = fact_spec_find(change->key);

    if (!spec || change->allowed)
        return NULL;
    const enum fact_id fact = (enum fact_id)(spec - fact_catalogue);
    if (fact == FACT_ENV)
        return variable_line(change);
    if (fact == FACT_PROGRAM_SHA256 || fact == FACT_PROGRAM_SCRIPT_SHA256)
        return program_line(then, now);
    if (spec->class == CLASS_HARDWARE)
        return xstrdup("# the hardware differs: verify on the machine that made the run");

    char *line = knob_line(fact, change->base, facts_text(now->facts, FACT_CPU_FREQ_DRIVER));
    return line ? line : advice_line(fact, change->base);
}

void restoration_list(const struct judgement *judgement, const struct run *then,
                      const struct run *now, struct strlist *out)
{
    const struct fact_diff *const diffs[] = {&judgement->environment, &judgement->workload};

    for (size_t d = 0; d < ARRAY_LEN(diffs); d++) {
        for (size_t i = 0; i < diffs[d]->count; i++) {
            AUTO_FREE char *line = line_for(&diffs[d]->items[i], then, now);

            if (line)
                strlist_add_once(out, line);
        }
    }
}
