/* The power source, the firmware's profile, and idle states. */
#include <inttypes.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/machine/cpu_map.h"
#include "probes/machine/probe.h"

#define SYS_SUPPLY "sys/class/power_supply"

static bool supply_says(const struct machine *machine, const char *supply, const char *attribute,
                        const char *expected)
{
    AUTO_FREE char *value = sysroot_text(machine->root, SYS_SUPPLY "/%s/%s", supply, attribute);

    return text_equal(value, expected);
}

/*
 * NULL if there is a battery, and neither it nor an adapter tells. Asking a battery can take the
 * firmware tens of milliseconds, so the adapters are asked first.
 */
static const char *power_source(const struct machine *machine, const struct strlist *supplies)
{
    AUTO(strlist) struct strlist batteries = {0};
    bool unplugged = false, told = true;

    for (size_t i = 0; i < supplies->count; i++) {
        const char *supply = supplies->items[i];
        int64_t online;

        if (supply_says(machine, supply, "type", "Battery")) {
            /* A mouse or a headset has a battery of its own. */
            if (!supply_says(machine, supply, "scope", "Device"))
                strlist_add(&batteries, supply);
        } else if (sysroot_integer(machine->root, &online, SYS_SUPPLY "/%s/online", supply)) {
            if (online && !supply_says(machine, supply, "scope", "Device"))
                return "mains";
            unplugged = true;
        }
    }
    for (size_t i = 0; i < batteries.count; i++) {
        AUTO_FREE char *status =
            sysroot_text(machine->root, SYS_SUPPLY "/%s/status", batteries.items[i]);

        if (text_equal(status, "Discharging"))
            return "battery";
        told &= status && *status && !text_equal(status, "Unknown");
    }
    return told ? "mains" : unplugged ? "battery" : NULL;
}

/* Some firmware calls a full battery discharging, at a rate of 0. */
static bool drains(const struct machine *machine, const char *supply)
{
    return supply_says(machine, supply, "status", "Discharging") &&
           supply_says(machine, supply, "type", "Battery") &&
           !supply_says(machine, supply, "scope", "Device") &&
           !supply_says(machine, supply, "power_now", "0") &&
           !supply_says(machine, supply, "current_now", "0");
}

static void probe_source(struct machine *machine)
{
    AUTO(strlist) struct strlist supplies = {0};
    bool draining = false;

    if (!sysroot_list(machine->root, &supplies, SYS_SUPPLY)) {
        probe_mark(machine, FACT_POWER_SOURCE, NOT_IN_SYS);
        return;
    }

    const char *source = power_source(machine, &supplies);
    probe_set(machine, FACT_POWER_SOURCE, source, NOT_IN_SYS);
    if (!text_equal(source, "mains") || machine->settings_only)
        return;
    for (size_t i = 0; i < supplies.count; i++)
        draining |= drains(machine, supplies.items[i]);
    facts_set_bool(machine->facts, FACT_POWER_DRAINING, draining);
}

/* States are numbered from the shallowest. With all of them disabled, the CPU polls. */
static bool deepest_latency_ns(const struct machine *machine, int cpu, int64_t *out)
{
    struct cpuset states;

    if (!sysroot_numbered(machine->root, "state", &states, SYS_CPU "/cpu%d/cpuidle", cpu) ||
        cpuset_last(&states) < 0)
        return false;
    for (int state = cpuset_last(&states); state >= 0; state--) {
        int64_t disabled = 0, latency_us;

        sysroot_integer(machine->root, &disabled, SYS_CPU "/cpu%d/cpuidle/state%d/disable", cpu,
                        state);
        if (disabled || !cpuset_has(&states, state))
            continue;
        return sysroot_integer(machine->root, &latency_us, SYS_CPU "/cpu%d/cpuidle/state%d/latency",
                               cpu, state) &&
               !__builtin_mul_overflow(latency_us, NS_PER_US, out);
    }
    *out = 0;
    return true;
}

static void probe_idle(struct machine *machine)
{
    AUTO(cpu_map) struct cpu_map map = {0};
    int64_t longest_ns = 0, latency_ns;

    CPUSET_FOREACH (cpu, &machine->online) {
        if (!deepest_latency_ns(machine, cpu, &latency_ns))
            continue;
        cpu_map_add_cpu(&map, label_printf("%" PRId64, latency_ns).text, cpu);
        if (latency_ns > longest_ns)
            longest_ns = latency_ns;
    }
    probe_number(machine, FACT_CPU_IDLE_LATENCY, map.count, longest_ns, NOT_IN_SYS);
    cpu_map_set_by_cpu(&map, &machine->online, machine->facts, FACT_CPU_IDLE_LATENCY_BY_CPU);
}

void probe_power(struct machine *machine)
{
    probe_text(machine, FACT_POWER_PROFILE, "sys/firmware/acpi/platform_profile");
    probe_source(machine);
    probe_idle(machine);
}
