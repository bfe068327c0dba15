/* The frequency driver, its governors and limits, and turbo. */
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/cpu_map.h"
#include "probes/machine/probe.h"

#define NOT_OFFERED "not offered by this frequency driver"

enum {
    HZ_PER_KHZ = 1000,
    PLAUSIBLE_KHZ = 1000000000,
};

/* Drivers round their limits to a step, so that one just below the rated speed is no cap. */
static const double cap_share = 0.95;

static const char *absence(const struct machine *machine)
{
    return machine->policies.count ? NOT_OFFERED : NO_FREQUENCY_DRIVER;
}

/* An attribute that the first policies lack is one that the driver lacks: stop looking. */
static bool map_attribute(const struct machine *machine, const char *name, struct cpu_map *out)
{
    enum {
        MISSES_MAX = 8
    };

    errno = ENOENT;
    for (size_t i = 0; i < machine->policies.count && (out->count || i < MISSES_MAX); i++) {
        const struct cpufreq_policy *policy = &machine->policies.items[i];
        AUTO_FREE char *value = sysroot_text(machine->root, "%s/%s", policy->folder, name);

        if (value && *value)
            cpu_map_add(out, value, &policy->cpus);
    }
    return out->count;
}

static void probe_attribute(struct machine *machine, const char *name, enum fact_id values,
                            enum fact_id by_cpu)
{
    AUTO(cpu_map) struct cpu_map map = {0};

    if (!map_attribute(machine, name, &map)) {
        probe_mark(machine, values, absence(machine));
        return;
    }
    cpu_map_set_values(&map, machine->facts, values);
    cpu_map_set_by_cpu(&map, &machine->online, machine->facts, by_cpu);
}

static void probe_driver(struct machine *machine)
{
    AUTO_FREE char *driver = NULL;
    AUTO_FREE char *mode = sysroot_text(machine->root, SYS_CPU "/intel_pstate/status");

    for (size_t i = 0; i < machine->policies.count && !driver; i++)
        driver =
            sysroot_text(machine->root, "%s/scaling_driver", machine->policies.items[i].folder);
    probe_set(machine, FACT_CPU_FREQ_DRIVER, driver, NO_FREQUENCY_DRIVER);
    if (!mode)
        mode = sysroot_text(machine->root, SYS_CPU "/amd_pstate/status");
    probe_set(machine, FACT_CPU_FREQ_MODE, mode, absence(machine));
}

static void set_turbo(struct machine *machine, bool on, const char *knob)
{
    facts_set_text(machine->facts, FACT_CPU_TURBO, on ? "on" : "off");
    facts_set_text(machine->facts, FACT_CPU_TURBO_KNOB, knob);
}

static void set_turbo_by_policy(struct machine *machine, const struct cpu_map *values,
                                const char *knob)
{
    AUTO(cpu_map) struct cpu_map states = {0};

    for (size_t i = 0; i < values->count; i++)
        cpu_map_add(&states, text_equal(values->groups[i].value, "0") ? "off" : "on",
                    &values->groups[i].cpus);
    set_turbo(machine, cpu_map_cpus(&states, "on"), knob);
    cpu_map_set_by_cpu(&states, &machine->online, machine->facts, FACT_CPU_TURBO_BY_CPU);
}

static void probe_turbo(struct machine *machine)
{
    AUTO(cpu_map) struct cpu_map policies = {0};
    int64_t value;

    if (sysroot_integer(machine->root, &value, SYS_CPU "/intel_pstate/no_turbo")) {
        set_turbo(machine, !value, "intel_pstate/no_turbo");
    } else if (sysroot_integer(machine->root, &value, SYS_CPU "/cpufreq/boost")) {
        /* Some kernels show 0 in every policy while they boost: only a mixture is believed. */
        if (value && map_attribute(machine, "boost", &policies) && policies.count > 1)
            set_turbo_by_policy(machine, &policies, "cpufreq/policy*/boost");
        else
            set_turbo(machine, value, "cpufreq/boost");
    } else if (map_attribute(machine, "boost", &policies)) {
        set_turbo_by_policy(machine, &policies, "cpufreq/policy*/boost");
    } else if (map_attribute(machine, "cpb", &policies)) {
        set_turbo_by_policy(machine, &policies, "cpufreq/policy*/cpb");
    } else {
        probe_mark(machine, FACT_CPU_TURBO, absence(machine));
    }
}

struct limits {
    int64_t min_khz, max_khz; /* 0 until one is seen */
    struct cpuset fixed, capped, floored;
};

static int64_t read_khz(const struct machine *machine, const struct cpufreq_policy *policy,
                        const char *name)
{
    int64_t khz = 0;

    sysroot_integer(machine->root, &khz, "%s/%s", policy->folder, name);
    return khz > 0 && khz < PLAUSIBLE_KHZ ? khz : 0;
}

/* The speed that the CPU holds without turbo, as far as the driver tells; 0 if it does not. */
static int64_t rated_khz(const struct machine *machine, const struct cpufreq_policy *policy)
{
    AUTO(strlist) struct strlist steps = {0};
    int64_t rated = read_khz(machine, policy, "base_frequency"), step;

    if (rated)
        return rated;

    AUTO_FREE char *table =
        sysroot_text(machine->root, "%s/scaling_available_frequencies", policy->folder);
    strlist_split(&steps, table ? table : "", " ");
    for (size_t i = 0; i < steps.count; i++)
        if (parse_i64(steps.items[i], &step) && step > rated)
            rated = step;

    /* With turbo off, some drivers lower the limit and go on showing the turbo speed as the top. */
    const bool top_is_true = !text_equal(facts_text(machine->facts, FACT_CPU_TURBO), "off");
    return rated ? rated : top_is_true ? policy->top_khz : 0;
}

/* The one speed that the `userspace` governor holds; 0 under the others, which show no number. */
static int64_t set_khz(const struct machine *machine, const struct cpufreq_policy *policy)
{
    const char *governors = facts_text(machine->facts, FACT_CPU_FREQ_GOVERNORS);

    return governors && strstr(governors, "userspace")
               ? read_khz(machine, policy, "scaling_setspeed")
               : 0;
}

static void survey_limits(const struct machine *machine, const struct cpufreq_policy *policy,
                          const struct cpuset *cpus, struct limits *limits)
{
    const int64_t set = set_khz(machine, policy);
    const int64_t min = set ? set : read_khz(machine, policy, "scaling_min_freq");
    const int64_t max = set ? set : read_khz(machine, policy, "scaling_max_freq");

    if (!min || !max)
        return;
    if (!limits->min_khz || min < limits->min_khz)
        limits->min_khz = min;
    if (max > limits->max_khz)
        limits->max_khz = max;
    if (min >= max)
        limits->fixed = cpuset_or(&limits->fixed, cpus);
    if (max >= policy->top_khz)
        return;
    if (max <= read_khz(machine, policy, "cpuinfo_min_freq"))
        limits->floored = cpuset_or(&limits->floored, cpus);
    if (max < cap_share * rated_khz(machine, policy))
        limits->capped = cpuset_or(&limits->capped, cpus);
}

static void probe_limits(struct machine *machine)
{
    struct limits limits = {0};

    for (size_t i = 0; i < machine->policies.count; i++) {
        const struct cpufreq_policy *policy = &machine->policies.items[i];
        const struct cpuset cpus = cpuset_and(&policy->cpus, &machine->chosen);

        if (cpuset_next(&cpus, -1) >= 0)
            survey_limits(machine, policy, &cpus, &limits);
    }
    if (!limits.max_khz) {
        facts_mark(machine->facts, FACT_CPU_FREQ_MIN, FACT_ABSENT, absence(machine));
        facts_mark(machine->facts, FACT_CPU_FREQ_MAX, FACT_ABSENT, absence(machine));
        return;
    }
    facts_set_integer(machine->facts, FACT_CPU_FREQ_MIN, limits.min_khz * HZ_PER_KHZ);
    facts_set_integer(machine->facts, FACT_CPU_FREQ_MAX, limits.max_khz * HZ_PER_KHZ);
    facts_set_cpus(machine->facts, FACT_CPU_FREQ_FIXED, &limits.fixed);
    facts_set_cpus(machine->facts, FACT_CPU_FREQ_CAPPED, &limits.capped);
    facts_set_cpus(machine->facts, FACT_CPU_FREQ_FLOORED, &limits.floored);
}

void probe_frequency(struct machine *machine)
{
    probe_driver(machine);
    probe_attribute(machine, "scaling_governor", FACT_CPU_FREQ_GOVERNORS,
                    FACT_CPU_FREQ_GOVERNOR_BY_CPU);
    probe_attribute(machine, "energy_performance_preference", FACT_CPU_FREQ_EPP,
                    FACT_CPU_FREQ_EPP_BY_CPU);
    probe_turbo(machine);
    probe_limits(machine);
    probe_integer(machine, FACT_CPU_FREQ_MAX_PERF, SYS_CPU "/intel_pstate/max_perf_pct");
}
