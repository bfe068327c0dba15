#include "probes/machine/topics/thermal.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "probes/machine/probe.h"

#define SYS_THERMAL "sys/class/thermal"

enum {
    MILLI = 1000,
    PLAUSIBLE_MILLICELSIUS = 200 * MILLI, /* sensors that are switched off read far more, or 0 */
};

struct sensor_kind {
    const char *folder, *prefix, *name_file, *value_file;
    const char *names[8]; /* parts of the names of those that measure the CPU */
};

/* The first kind that answers is used. The ACPI zone is last: it is slow, and may be the case. */
static const struct sensor_kind sensor_kinds[] = {
    {SYS_THERMAL,
     "thermal_zone",
     "type",
     "temp",
     {"x86_pkg_temp", "cpu", "soc", "core", "cluster"}},
    {"sys/class/hwmon", "hwmon", "name", "temp1_input", {"coretemp", "k10temp", "zenpower", "cpu"}},
    {SYS_THERMAL, "thermal_zone", "type", "temp", {"acpitz"}},
};

static int64_t hottest_millicelsius(const struct sysroot *root, const struct sensor_kind *kind)
{
    struct cpuset sensors = {0};
    int64_t hottest = 0, value;

    sysroot_numbered(root, kind->prefix, &sensors, "%s", kind->folder);
    CPUSET_FOREACH (sensor, &sensors) {
        AUTO_FREE char *folder = xasprintf("%s/%s%d", kind->folder, kind->prefix, sensor);
        AUTO_FREE char *name = sysroot_text(root, "%s/%s", folder, kind->name_file);

        if (name && text_any(text_has_like, name, kind->names) &&
            sysroot_integer(root, &value, "%s/%s", folder, kind->value_file) && value > hottest &&
            value < PLAUSIBLE_MILLICELSIUS)
            hottest = value;
    }
    return hottest;
}

double thermal_cpu_celsius(const struct sysroot *root)
{
    int64_t hottest = 0;

    for (size_t i = 0; !hottest && i < ARRAY_LEN(sensor_kinds); i++)
        hottest = hottest_millicelsius(root, &sensor_kinds[i]);
    return hottest ? (double)hottest / MILLI : NAN;
}

struct throttle_counts throttle_counts_read(const struct sysroot *root, const struct cpuset *cpus)
{
    static const char *const counters[] = {"core_throttle_count", "package_throttle_count"};
    struct throttle_counts counts = {0};
    bool any = false;

    CPUSET_FOREACH (cpu, cpus) {
        for (size_t i = 0; i < ARRAY_LEN(counters); i++) {
            int64_t count = -1;

            any |= sysroot_integer(root, &count, SYS_CPU "/cpu%d/thermal_throttle/%s", cpu,
                                   counters[i]);
            *ARRAY_PUSH(counts.items, counts.count) = count;
        }
        if (!any) /* what the first CPU lacks, all do */
            break;
    }
    return counts;
}

void throttle_counts_clear(struct throttle_counts *counts)
{
    free(counts->items);
    *counts = (struct throttle_counts){0};
}

int64_t throttle_counts_growth(const struct throttle_counts *before,
                               const struct throttle_counts *after)
{
    int64_t most = -1;

    for (size_t i = 0; i < after->count && (!before || i < before->count); i++) {
        const int64_t from = before ? before->items[i] : 0, to = after->items[i];

        if (from < 0 || to < 0)
            continue;

        const int64_t growth = to > from ? to - from : 0;
        most = growth > most ? growth : most;
    }
    return most;
}

/* Cooling devices of these types work by slowing the CPU down; a fan does not. */
static void probe_cooling(struct machine *machine)
{
    AUTO(strlist) struct strlist active = {0};
    struct cpuset devices = {0};
    bool any = false, asked_acpi = false;

    sysroot_numbered(machine->root, "cooling_device", &devices, SYS_THERMAL);
    CPUSET_FOREACH (device, &devices) {
        AUTO_FREE char *type =
            sysroot_text(machine->root, SYS_THERMAL "/cooling_device%d/type", device);
        int64_t state;

        /* ACPI has one for each CPU, throttles them together, and interrupts a CPU to answer. */
        const bool acpi = text_equal(type, "Processor");
        if (!type ||
            !TEXT_ANY(text_has_like, type, "processor", "cpufreq", "powerclamp", "idle-") ||
            (acpi && asked_acpi) ||
            !sysroot_integer(machine->root, &state, SYS_THERMAL "/cooling_device%d/cur_state",
                             device))
            continue;
        any = true;
        asked_acpi |= acpi;
        if (state > 0)
            strlist_add(&active, type);
    }
    if (any)
        facts_set_list(machine->facts, FACT_THERMAL_COOLING, &active);
    else
        probe_mark(machine, FACT_THERMAL_COOLING, NOT_IN_SYS);
}

void probe_thermal(struct machine *machine)
{
    const double celsius = thermal_cpu_celsius(machine->root);

    if (isnan(celsius))
        probe_mark(machine, FACT_THERMAL_TEMPERATURE, NOT_IN_SYS);
    else
        facts_set_real(machine->facts, FACT_THERMAL_TEMPERATURE, celsius);

    AUTO(throttle_counts)
    struct throttle_counts counts = throttle_counts_read(machine->root, &machine->chosen);
    const int64_t throttles = throttle_counts_growth(NULL, &counts);
    probe_number(machine, FACT_THERMAL_THROTTLES, throttles >= 0, throttles, NOT_IN_SYS);
    probe_cooling(machine);
}
