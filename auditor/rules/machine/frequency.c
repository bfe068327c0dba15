/* Rules on the CPU's clock. */
#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

/* These choose the frequency themselves, and their "powersave" reaches full speed under load. */
static bool driver_is_active(const char *driver)
{
    return TEXT_ANY(text_equal, driver, "intel_pstate", "amd-pstate-epp", "amd_pstate_epp",
                    "longrun");
}

struct governor_effect {
    enum finding_status status;
    const char *words;
};

static struct governor_effect governor_effect(const struct facts *facts,
                                              const struct cpu_group *group)
{
    static const struct governor_effect slowest = {FINDING_FAIL, "holds the lowest speed"};
    const char *driver = facts_text(facts, FACT_CPU_FREQ_DRIVER);
    const struct cpuset fixed = fact_cpus(facts, FACT_CPU_FREQ_FIXED);
    const struct cpuset all_floored = fact_cpus(facts, FACT_CPU_FREQ_FLOORED);
    const bool floored = cpuset_overlap(&all_floored, &group->cpus);
    const bool pinned = cpuset_within(&group->cpus, &fixed) && !floored;

    if (text_equal(group->value, "performance"))
        return (struct governor_effect){FINDING_PASS, "asks for full speed"};
    if (text_equal(group->value, "userspace"))
        return floored  ? slowest
               : pinned ? (struct governor_effect){FINDING_PASS, "holds a chosen speed"}
                        : (struct governor_effect){FINDING_UNKNOWN, "does not show its speed"};
    if (pinned)
        return (struct governor_effect){FINDING_WARN, "is held only by equal limits"};
    if (text_equal(group->value, "powersave") && !driver)
        return (struct governor_effect){FINDING_WARN, "may hold the lowest speed"};
    if (text_equal(group->value, "powersave") && !driver_is_active(driver))
        return slowest;
    return (struct governor_effect){FINDING_WARN, "lets the clock move"};
}

static enum finding_status judge_governor(const struct facts *facts, struct ruling *out)
{
    const char *driver = facts_text(facts, FACT_CPU_FREQ_DRIVER);
    AUTO(cpu_map) struct cpu_map governors = {0};

    if (!chosen_values(facts, FACT_CPU_FREQ_GOVERNORS, FACT_CPU_FREQ_GOVERNOR_BY_CPU, &governors))
        return judge_unknown(out, facts, FACT_CPU_FREQ_GOVERNORS);

    const struct cpu_group *worst = &governors.groups[0];
    for (size_t i = 1; i < governors.count; i++)
        if (governor_effect(facts, &governors.groups[i]).status >
            governor_effect(facts, worst).status)
            worst = &governors.groups[i];

    const struct governor_effect effect = governor_effect(facts, worst);
    strbuf_printf(&out->summary, "governor %s", worst->value);
    if (driver)
        strbuf_printf(&out->summary, " (%s)", driver);
    if (governors.count > 1)
        strbuf_printf(&out->summary, " on %s", format_cpus(&worst->cpus).text);
    strbuf_printf(&out->summary, " %s", effect.words);
    return effect.status == FINDING_PASS ? judge_pass_if_complete(out, facts, &governors)
                                         : effect.status;
}

static enum finding_status judge_mixed_governors(const struct facts *facts, struct ruling *out)
{
    AUTO(cpu_map) struct cpu_map governors = {0};

    if (!chosen_values(facts, FACT_CPU_FREQ_GOVERNORS, FACT_CPU_FREQ_GOVERNOR_BY_CPU, &governors))
        return judge_unknown(out, facts, FACT_CPU_FREQ_GOVERNORS);
    if (governors.count == 1) {
        strbuf_add(&out->summary, "the benchmark's CPUs have one governor");
        return judge_pass_if_complete(out, facts, &governors);
    }

    AUTO_FREE char *mixture = format_cpu_map(&governors);
    return judge_say(out, FINDING_WARN, "the governors differ: %s", mixture);
}

static enum finding_status judge_turbo(const struct facts *facts, struct ruling *out)
{
    const char *knob = facts_text(facts, FACT_CPU_TURBO_KNOB);
    AUTO(cpu_map) struct cpu_map states = {0};

    if (!chosen_values(facts, FACT_CPU_TURBO, FACT_CPU_TURBO_BY_CPU, &states))
        return judge_unknown(out, facts, FACT_CPU_TURBO);

    const struct cpuset *on = cpu_map_cpus(&states, "on");
    strbuf_printf(&out->summary, "turbo is %s", on ? "on" : "off");
    if (on && states.count > 1)
        strbuf_printf(&out->summary, " for %s", format_cpus(on).text);
    if (knob)
        strbuf_printf(&out->summary, " (%s = %d)", knob,
                      (on != NULL) != text_ends(knob, "no_turbo"));
    if (!on)
        return judge_pass_if_complete(out, facts, &states);
    if (knob && text_ends(knob, "cpb")) /* `tune` has no such knob */
        judge_fix(out, "`echo 0 | sudo tee /sys/devices/system/cpu/%s`", knob);
    return FINDING_WARN;
}

static enum finding_status judge_range(const struct facts *facts, struct ruling *out)
{
    const struct cpuset fixed = fact_cpus(facts, FACT_CPU_FREQ_FIXED);
    const struct cpuset floored = fact_cpus(facts, FACT_CPU_FREQ_FLOORED);
    const struct cpuset limited = fact_cpus(facts, FACT_CPU_FREQ_CAPPED);
    const struct cpuset capped = cpuset_minus(&limited, &fixed);
    int64_t min_hz, max_hz;

    if (perf_is_capped(facts) && !cpuset_count(&floored)) {
        judge_fix(out, FIX_TUNE ", and stop what set it (thermald, TLP)");
        return judge_say(out, FINDING_WARN,
                         "the clock is capped at %s%% (intel_pstate/max_perf_pct)",
                         facts_text(facts, FACT_CPU_FREQ_MAX_PERF));
    }
    if (!facts_integer(facts, FACT_CPU_FREQ_MIN, &min_hz) ||
        !facts_integer(facts, FACT_CPU_FREQ_MAX, &max_hz))
        return judge_unknown(out, facts, FACT_CPU_FREQ_MAX);
    if (min_hz < max_hz)
        strbuf_printf(&out->summary, "the clock may range over %.2f-%.2f GHz", min_hz / 1e9,
                      max_hz / 1e9);
    else
        strbuf_printf(&out->summary, "the clock is fixed at %.2f GHz", max_hz / 1e9);
    if (cpuset_count(&floored)) {
        if (fact_is(facts, FACT_CPU_FREQ_GOVERNORS, "userspace"))
            judge_fix(out, FIX_TUNE);
        return judge_say(out, FINDING_FAIL, "; on %s it is held at the lowest speed",
                         format_cpus(&floored).text);
    }
    if (cpuset_count(&capped))
        return judge_say(out, FINDING_WARN, "; on %s it is capped below the rated speed",
                         format_cpus(&capped).text);
    return FINDING_PASS;
}

static enum finding_status judge_energy_preference(const struct facts *facts, struct ruling *out)
{
    AUTO(cpu_map) struct cpu_map preferences = {0};

    if (!chosen_values(facts, FACT_CPU_FREQ_EPP, FACT_CPU_FREQ_EPP_BY_CPU, &preferences))
        return judge_unknown(out, facts, FACT_CPU_FREQ_EPP);
    for (size_t i = 0; i < preferences.count; i++) {
        const struct cpu_group *group = &preferences.groups[i];

        if (text_equal(group->value, "performance") || text_equal(group->value, "0"))
            continue;
        strbuf_printf(&out->summary, "the energy preference is %s", group->value);
        if (preferences.count > 1)
            strbuf_printf(&out->summary, " on %s", format_cpus(&group->cpus).text);
        return FINDING_WARN;
    }
    strbuf_add(&out->summary, "the energy preference is performance");
    return judge_pass_if_complete(out, facts, &preferences);
}

const struct rule rules_frequency[] = {
    {.id = "cpu.governor",
     .title = "frequency governor",
     .why = "A governor that follows the load starts each run at a low clock and raises it on the "
            "way, so short runs and pauses change the result: that warns. `powersave` is such a "
            "governor under intel_pstate and amd-pstate-epp; under every other driver it holds the "
            "lowest speed, which fails. `performance` passes, and so does `userspace` unless it is "
            "set to the lowest speed.",
     .reads = "scaling_governor, scaling_driver and scaling_setspeed in "
              "/sys/devices/system/cpu/cpufreq/policy*, for "
              "the benchmark's CPUs",
     .fix = FIX_TUNE,
     .judge = judge_governor},
    {.id = "cpu.mixed_governors",
     .title = "one governor for all CPUs",
     .why = "Where the benchmark's CPUs have different governors, its speed depends on which one "
            "the scheduler picks.",
     .reads = "scaling_governor in /sys/devices/system/cpu/cpufreq/policy*",
     .fix = FIX_TUNE,
     .judge = judge_mixed_governors},
    {.id = "cpu.turbo",
     .title = "turbo",
     .why = "Turbo lifts the clock while the chip is cool and few cores are busy. It fades as the "
            "chip heats up, so later runs look slower than earlier ones.",
     .reads = "the first that exists under /sys/devices/system/cpu of intel_pstate/no_turbo (1 is "
              "off), cpufreq/boost, cpufreq/policy*/boost and cpufreq/policy*/cpb (1 is on)",
     .fix = FIX_TUNE,
     .judge = judge_turbo},
    {.id = "cpu.frequency_range",
     .title = "frequency limits",
     .why = "An upper limit below the rated speed is usually set by a power or thermal manager, "
            "which may lift it at any time: that warns. A limit at the lowest speed fails. A clock "
            "that is fixed by equal limits passes.",
     .reads = "scaling_min_freq and scaling_max_freq in /sys/devices/system/cpu/cpufreq/policy*, "
              "against base_frequency, scaling_available_frequencies or cpuinfo_max_freq; and "
              "intel_pstate/max_perf_pct",
     .fix = "stop what set the limit (thermald, TLP), or lift it: `sudo cpupower frequency-set "
            "--max 10GHz`",
     .judge = judge_range},
    {.id = "cpu.energy_preference",
     .title = "energy-performance preference",
     .why = "With any preference but `performance`, the CPU itself raises its clock late and "
            "lowers it early, out of the kernel's sight.",
     .reads = "energy_performance_preference in /sys/devices/system/cpu/cpufreq/policy*",
     .fix = FIX_TUNE,
     .judge = judge_energy_preference},
    {0},
};
