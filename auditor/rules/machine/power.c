/* Rules on power and heat. */
#include <inttypes.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/clock.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "probes/machine/daemons.h"

enum {
    HOT_CELSIUS = 85,
    THROTTLING_CELSIUS = 90, /* most CPUs start between this and 105 */
};

static enum finding_status judge_profile(const struct facts *facts, struct ruling *out)
{
    const char *profile = facts_text(facts, FACT_POWER_PROFILE);

    if (text_equal(profile, "performance") || text_equal(profile, "max-power"))
        return judge_say(out, FINDING_PASS, "the platform profile is %s", profile);
    judge_fix(out, "`echo performance | sudo tee /sys/firmware/acpi/platform_profile`");
    if (TEXT_ANY(text_equal, profile, "low-power", "cool", "quiet"))
        return judge_say(out, FINDING_WARN, "the platform profile %s limits power", profile);
    return judge_say(out, FINDING_INFO, "the platform profile %s may limit power", profile);
}

static enum finding_status judge_battery(const struct facts *facts, struct ruling *out)
{
    if (fact_is(facts, FACT_POWER_SOURCE, "battery"))
        return judge_say(out, FINDING_WARN, "the machine runs on its battery");
    if (fact_is(facts, FACT_POWER_DRAINING, "true")) {
        judge_fix(out, "use a stronger charger");
        return judge_say(out, FINDING_WARN,
                         "the battery drains although the machine is plugged in");
    }
    return judge_say(out, FINDING_PASS, "no battery is being drained");
}

static enum finding_status judge_managers(const struct facts *facts, struct ruling *out)
{
    const bool tuned =
        fact_is(facts, FACT_SYSTEM_TUNED, "held") || fact_is(facts, FACT_SYSTEM_TUNED, "left");
    enum finding_status status = FINDING_INFO;

    for (const struct power_manager *row = power_managers; row->name; row++) {
        if (!power_manager_is_active(facts, row))
            continue;
        strbuf_item(&out->summary, "; ", "%s may change %s", row->name, row->changes);
        strbuf_item(&out->fix, " and ", "`%s`", row->stop);
        /* No warning from a folder alone: it stays when its manager is stopped. */
        if (tuned && !row->folder)
            status = FINDING_WARN;
    }
    if (!out->summary.length)
        return judge_say(out, FINDING_PASS, "no known power manager is active");
    return status;
}

/* Only Intel counts. Others throttle in firmware, where an idle cooling device proves nothing. */
static enum finding_status judge_uncounted(const struct facts *facts, struct ruling *out)
{
    double celsius;

    if (!facts_real(facts, FACT_THERMAL_TEMPERATURE, &celsius) || celsius < THROTTLING_CELSIUS)
        return judge_unknown(out, facts, FACT_THERMAL_THROTTLES);
    return judge_say(out, FINDING_WARN,
                     "at %.0f degrees Celsius the CPU may be throttling, and it keeps no record",
                     celsius);
}

static enum finding_status judge_throttling(const struct facts *facts, struct ruling *out)
{
    const char *cooling = facts_text(facts, FACT_THERMAL_COOLING);
    int64_t events = 0;

    if (cooling && *cooling)
        return judge_say(out, FINDING_FAIL, "the CPU is being slowed down to cool it (%s)",
                         cooling);
    if (!facts_integer(facts, FACT_THERMAL_THROTTLES, &events))
        return judge_uncounted(facts, out);
    if (events <= 0)
        return judge_say(out, FINDING_PASS, "no thermal throttling is on record");
    strbuf_printf(&out->summary, "heat has throttled the CPU %" PRId64 " time%s since boot", events,
                  text_plural(events));
    /* The count never goes down, so the warning has to end with its usual cause. */
    if (fact_is(facts, FACT_CPU_TURBO, "off")) {
        judge_fix(out, "none, unless a run reports noise.thermal with turbo off");
        return FINDING_INFO;
    }
    if (fact_is(facts, FACT_CPU_TURBO, "on"))
        judge_fix(out, FIX_TUNE);
    return FINDING_WARN;
}

static enum finding_status judge_temperature(const struct facts *facts, struct ruling *out)
{
    const double celsius = fact_real(facts, FACT_THERMAL_TEMPERATURE);

    return judge_say(out, celsius >= HOT_CELSIUS ? FINDING_WARN : FINDING_PASS,
                     "the CPU is at %.0f degrees Celsius", celsius);
}

static enum finding_status judge_idle(const struct facts *facts, struct ruling *out)
{
    const char *booted = facts_text(facts, FACT_BOOT_TUNING);
    AUTO(cpu_map) struct cpu_map latencies = {0};
    int64_t longest_ns = 0, latency_ns;

    if (!chosen_values(facts, FACT_CPU_IDLE_LATENCY, FACT_CPU_IDLE_LATENCY_BY_CPU, &latencies))
        return booted && strstr(booted, "idle=poll")
                   ? judge_say(out, FINDING_PASS, "idle CPUs never sleep (idle=poll)")
                   : judge_unknown(out, facts, FACT_CPU_IDLE_LATENCY);
    for (size_t i = 0; i < latencies.count; i++)
        if (parse_i64(latencies.groups[i].value, &latency_ns) && latency_ns > longest_ns)
            longest_ns = latency_ns;
    strbuf_printf(&out->summary, "an idle CPU takes up to %" PRId64 " µs to wake",
                  longest_ns / NS_PER_US);
    if (longest_ns <= SHALLOW_IDLE_US * NS_PER_US)
        return judge_pass_if_complete(out, facts, &latencies);
    judge_fix(out, FIX_TUNE_WITH "idle`");
    return FINDING_INFO;
}

const struct rule rules_power[] = {
    {.id = "power.profile",
     .title = "platform profile",
     .why = "The firmware's profile sets power limits and fan speeds that no governor overrides. A "
            "saving profile warns; a balanced one is noted.",
     .reads = "/sys/firmware/acpi/platform_profile",
     .fix = "`echo performance | sudo tee /sys/firmware/acpi/platform_profile`",
     NEEDS(FACT_POWER_PROFILE),
     .judge = judge_profile},
    {.id = "power.battery",
     .title = "battery power",
     .why = "On battery the firmware lowers the power limits, and lowers them again as the charge "
            "runs down. A charger that is too weak for the load has the same effect.",
     .reads = "type, scope, online, status, power_now and current_now in /sys/class/power_supply/*",
     .fix = "plug the machine in",
     NEEDS(FACT_POWER_SOURCE),
     .judge = judge_battery},
    {.id = "power.managers",
     .title = "power managers",
     .why = "thermald, TLP, power-profiles-daemon and auto-cpufreq rewrite the clock's settings "
            "when the heat, the load or the power source changes. That is noted. On a tuned "
            "machine all but TLP warn; it acts only when the power source changes.",
     .reads = "the names of the processes in /proc, and /run/tlp",
     .fix = "stop it while you measure",
     NEEDS(FACT_POWER_MANAGERS),
     .judge = judge_managers},
    {.id = "thermal.throttling",
     .title = "thermal throttling",
     .why = "A CPU that is being slowed down to cool it fails. One that has been throttled since "
            "boot warns, because a long benchmark is likely to heat it as much again; once turbo "
            "is off, that is only noted. Only Intel CPUs keep that count: others never pass, and "
            "warn from 90 degrees Celsius.",
     .reads = "/sys/class/thermal/cooling_device*, and the counters in "
              "/sys/devices/system/cpu/cpu*/thermal_throttle",
     .fix = "let the machine cool, and turn turbo off: " FIX_TUNE,
     .judge = judge_throttling},
    {.id = "thermal.temperature",
     .title = "CPU temperature",
     .why = "From 85 degrees Celsius, little room is left before the CPU throttles.",
     .reads = "the CPU's zones in /sys/class/thermal, else its sensors in /sys/class/hwmon",
     .fix = "let the machine cool, and check its airflow",
     NEEDS(FACT_THERMAL_TEMPERATURE),
     .judge = judge_temperature},
    {.id = "cpu.idle_states",
     .title = "deep idle states",
     .why = "A CPU in a deep sleep loses its caches and takes long to wake. That matters to a "
            "benchmark that waits, for I/O or for another thread, and hardly to one that computes. "
            "States that take over 10 µs are noted.",
     .reads = "latency and disable in /sys/devices/system/cpu/cpu*/cpuidle/state*",
     .fix = FIX_TUNE_WITH "idle`",
     .judge = judge_idle},
    {0},
};
