#include "probes/noise/live.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "probes/machine/cpus.h"
#include "probes/machine/topics/thermal.h"
#include "probes/noise/measure.h"

#define JITTER_SPIN_NS (5 * NS_PER_MS)

void live_reading_clear(struct live_reading *reading)
{
    free(reading->cpus);
    *reading = (struct live_reading){0};
}

static void read_loads(const struct sysroot *root, const struct kernel_totals *before,
                       const struct kernel_totals *after, struct live_reading *out)
{
    struct cpuset online = after->online;

    if (!cpuset_count(&online)) /* a capture may lack /proc/stat */
        cpus_online(root, &online);
    CPUSET_FOREACH (cpu, &online) {
        const struct cpu_time time = totals_cpu(before, after, cpu);

        *ARRAY_PUSH(out->cpus, out->cpu_count) =
            (struct live_cpu){.cpu = cpu, .load = cpu_time_load(&time), .frequency_khz = NAN};
    }

    const struct cpu_time all = totals_cpus(before, after, &online);
    out->load = cpu_time_load(&all);
    out->steal = cpu_time_steal(&all);
    for (enum pressure_kind kind = 0; kind < PRESSURE_KIND_COUNT; kind++)
        out->pressure[kind] =
            !root->captured || all.total_ns ? totals_pressure(before, after, kind) : NAN;
}

static void read_frequencies(const struct sysroot *root, struct live_reading *out)
{
    double sum_khz = 0;
    size_t known = 0;

    for (size_t i = 0; i < out->cpu_count; i++) {
        const int cpu = out->cpus[i].cpu;
        int64_t khz;

        if (sysroot_integer(root, &khz, SYS_CPU "/cpu%d/cpufreq/scaling_cur_freq", cpu) ||
            sysroot_integer(root, &khz, SYS_CPU "/cpufreq/policy%d/scaling_cur_freq", cpu)) {
            out->cpus[i].frequency_khz = (double)khz;
            sum_khz += (double)khz;
            known++;
        }
    }
    if (known)
        out->frequency_khz = sum_khz / (double)known;
}

void live_sample(const struct sysroot *root, unsigned parts, struct kernel_totals *last,
                 struct live_reading *out)
{
    AUTO(kernel_totals) struct kernel_totals before = *last;

    *last = totals_read(root, parts & LIVE_PROCESSES);
    live_reading_clear(out);
    out->time_ns = clock_wall_ns();
    out->span_ns = last->time_ns - before.time_ns;
    out->frequency_khz = out->temperature_c = out->jitter = NAN;
    read_loads(root, &before, last, out);
    out->has_processes = before.processes.count && last->processes.count;
    if (out->has_processes)
        out->processes = process_usage_between(&before.processes, &last->processes, NULL);
    if (parts & LIVE_FREQUENCY)
        read_frequencies(root, out);
    if (parts & LIVE_TEMPERATURE)
        out->temperature_c = thermal_cpu_celsius(root);
    if ((parts & LIVE_JITTER) && !root->captured) {
        const struct spin_result spin = spin_measure(JITTER_SPIN_NS);

        out->jitter = spin_jitter(&spin);
    }
}
