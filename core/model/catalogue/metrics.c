#include "core/model/catalogue/metrics.h"

#include "core/base/text.h"

#define CPU_DETAIL .unit = UNIT_NS, .group = GROUP_USAGE, .traits = TRAIT_DIAGNOSTIC | TRAIT_ECHO
#define KERNEL_DETAIL .group = GROUP_KERNEL, .traits = TRAIT_DIAGNOSTIC

/* clang-format off */
const struct metric_spec metric_catalogue[] = {
    {.name = METRIC_WALL, .unit = UNIT_NS, .group = GROUP_USAGE,
     .traits = TRAIT_ELAPSED | TRAIT_ECHO, .words = "wall time", .label = "wall",
     .hyperfine = "time_wall_clock"},
    {.name = METRIC_CPU, CPU_DETAIL | TRAIT_CPU_TIME, .words = "CPU time", .hyperfine = "time_cpu"},
    {.name = METRIC_USER, CPU_DETAIL, .hyperfine = "time_user"},
    {.name = METRIC_SYSTEM, CPU_DETAIL, .hyperfine = "time_system"},
    {.name = METRIC_CPU_TOGETHER, CPU_DETAIL | TRAIT_CPU_TIME, .words = "CPU time",
     .label = "CPU time together"},
    {.name = METRIC_MAX_RSS, .unit = UNIT_BYTE, .group = GROUP_USAGE, .words = "peak memory",
     .hyperfine = "memory_peak_resident"},
    {.name = METRIC_SERVER_MAX_RSS, .unit = UNIT_BYTE, .group = GROUP_USAGE,
     .words = "server's peak memory"},
    {.name = METRIC_SERVER_CPU, .unit = UNIT_NS, .group = GROUP_USAGE, .traits = TRAIT_ECHO,
     .words = "server's CPU time"},
    {.name = METRIC_SIZE, .unit = UNIT_BYTE, .group = GROUP_USAGE,
     .traits = TRAIT_EXACT | TRAIT_OF_PROGRAM},
    {.name = METRIC_TIME, .unit = UNIT_NS, .traits = TRAIT_ELAPSED},
    {.name = METRIC_CPU_TIME, .unit = UNIT_NS, .traits = TRAIT_CPU_TIME},
    {.name = METRIC_MEAN_TIME, .unit = UNIT_NS, .traits = TRAIT_DIAGNOSTIC, .words = "mean time"},

    {.name = METRIC_VOLUNTARY_SWITCHES, .unit = UNIT_COUNT, KERNEL_DETAIL},
    {.name = METRIC_INVOLUNTARY_SWITCHES, .unit = UNIT_COUNT, KERNEL_DETAIL},
    {.name = METRIC_MINOR_FAULTS, .unit = UNIT_COUNT, KERNEL_DETAIL},
    {.name = METRIC_MAJOR_FAULTS, .unit = UNIT_COUNT, KERNEL_DETAIL},
    {.name = METRIC_RUNQUEUE_WAIT, .unit = UNIT_NS, KERNEL_DETAIL},
    {.name = METRIC_MIGRATIONS, .unit = UNIT_COUNT, KERNEL_DETAIL},

    {.name = METRIC_ALLOCATIONS, .unit = UNIT_COUNT, .group = GROUP_HEAP, .traits = TRAIT_EXACT},
    {.name = METRIC_ALLOCATED_BYTES, .unit = UNIT_BYTE, .group = GROUP_HEAP, .traits = TRAIT_ECHO,
     .words = "allocated"},
    {.name = METRIC_PEAK_LIVE_BYTES, .unit = UNIT_BYTE, .group = GROUP_HEAP, .traits = TRAIT_ECHO,
     .words = "peak live"},

    {.name = "cycles", .unit = UNIT_COUNT, .hyperfine = "cpu_cycles"},
    {.name = METRIC_INSTRUCTIONS, .unit = UNIT_COUNT, .traits = TRAIT_PROFILED,
     .hyperfine = "instructions"},
    {.name = "cache-references", .unit = UNIT_COUNT, .hyperfine = "cache_references"},
    {.name = "cache-misses", .unit = UNIT_COUNT, .hyperfine = "cache_misses"},
    {.name = "branch-misses", .unit = UNIT_COUNT, .hyperfine = "branch_misses"},
    {.name = METRIC_IPC, .unit = UNIT_RATIO, .group = GROUP_RATES, .words = "IPC"},
    {.name = METRIC_CACHE_MISS_RATIO, .unit = UNIT_RATIO, .group = GROUP_RATES,
     .traits = TRAIT_FRACTION, .words = "cache miss ratio"},
    {.name = METRIC_MISPREDICT_RATE, .unit = UNIT_RATIO, .group = GROUP_RATES,
     .traits = TRAIT_FRACTION, .words = "mispredict rate"},
    {0},
};
/* clang-format on */

const struct metric_spec *metric_spec(const char *name)
{
    const struct metric_spec *spec = metric_catalogue;

    while (spec->name && !text_equal(spec->name, name))
        spec++;
    return spec;
}

const char *metric_own_name(const char *name)
{
    for (const struct metric_spec *spec = metric_catalogue; spec->name; spec++)
        if (spec->hyperfine && text_equal(spec->hyperfine, name))
            return spec->name;
    return name;
}

bool metric_has(const char *name, enum metric_trait trait)
{
    return metric_spec(name)->traits & trait;
}

const char *metric_words(const char *name)
{
    return metric_spec(name)->words ? metric_spec(name)->words : name;
}

const char *metric_label(const char *name)
{
    return metric_spec(name)->label ? metric_spec(name)->label : metric_words(name);
}

enum quantity unit_quantity(const char *unit)
{
    return text_equal(unit, UNIT_NS)                                          ? QUANTITY_TIME
           : text_equal(unit, UNIT_BYTE)                                      ? QUANTITY_SIZE
           : text_equal(unit, UNIT_COUNT) || text_equal(unit, UNIT_SIMULATED) ? QUANTITY_NUMBER
           : unit && text_ends(unit, "/s")                                    ? QUANTITY_RATE
                                                                              : QUANTITY_OTHER;
}

bool unit_counts_things(const char *unit)
{
    return unit_quantity(unit) >= QUANTITY_SIZE;
}

bool unit_is_duration(const char *unit, bool higher_is_better)
{
    return unit_quantity(unit) == QUANTITY_TIME && !higher_is_better;
}

bool metric_is_profiled(const char *name, const char *unit)
{
    return unit_quantity(unit) == QUANTITY_TIME || metric_has(name, TRAIT_PROFILED);
}
