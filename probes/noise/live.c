#include "probes/noise/live.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "probes/machine/cpus.h"
#include "probes/machine/topics/thermal.h"
#include "probes/noise/spin.h"

#define JITTER_SPIN_NS (5 * NS_PER_MS)

/* The totals at the end of the last span. */
struct live_sampler {
    const struct sysroot *root;
    int64_t time_ns;
    struct kernel_totals totals;
    struct process_table processes; /* empty if they were not read */
};

struct live_sampler *live_sampler_new(const struct sysroot *root, unsigned parts)
{
    struct live_sampler *sampler = xcalloc(1, sizeof *sampler);

    sampler->root = root;
    sampler->time_ns = clock_monotonic_ns();
    totals_read(root, &sampler->totals);
    if (parts & LIVE_PROCESSES)
        process_table_read(root, &sampler->processes);
    return sampler;
}

void live_sampler_free(struct live_sampler *sampler)
{
    if (!sampler)
        return;
    kernel_totals_clear(&sampler->totals);
    process_table_clear(&sampler->processes);
    free(sampler);
}

void live_reading_clear(struct live_reading *reading)
{
    free(reading->cpus);
    *reading = (struct live_reading){0};
}

static void read_loads(const struct live_sampler *before, const struct live_sampler *after,
                       struct live_reading *out)
{
    struct cpuset online = after->totals.online;

    if (!cpuset_count(&online)) /* a capture may lack /proc/stat */
        cpus_online(after->root, &online);
    CPUSET_FOREACH (cpu, &online) {
        const struct cpu_time time = totals_cpu(&before->totals, &after->totals, cpu);

        *ARRAY_PUSH(out->cpus, out->cpu_count) = (struct live_cpu){
            .cpu = cpu,
            .load = cpu_time_load(&time),
            .steal = cpu_time_steal(&time),
            .frequency_khz = NAN,
        };
    }

    const struct cpu_time all = totals_cpus(&before->totals, &after->totals, &online);
    out->load = cpu_time_load(&all);
    out->steal = cpu_time_steal(&all);
    for (enum pressure_kind kind = 0; kind < PRESSURE_KIND_COUNT; kind++)
        out->pressure[kind] =
            sysroot_is_live(after->root) || all.total_ns
                ? totals_pressure(&before->totals, &after->totals, kind, out->span_ns)
                : NAN;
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

static void read_jitter(struct live_reading *out)
{
    const struct spin_result spin = spin_measure(JITTER_SPIN_NS);

    out->jitter = spin_jitter(&spin);
    out->longest_gap_ns = spin.total_ns ? (double)spin.longest_gap_ns : NAN;
}

void live_sample(struct live_sampler *sampler, unsigned parts, struct live_reading *out)
{
    SCOPED(live_sampler) before = xcalloc(1, sizeof *before);
    AUTO_FREE struct live_sampler *now = live_sampler_new(sampler->root, parts);

    *before = *sampler;
    *sampler = *now;
    live_reading_clear(out);
    out->time_ns = clock_wall_ns();
    out->span_ns = sampler->time_ns - before->time_ns;
    out->frequency_khz = out->temperature_c = out->jitter = out->longest_gap_ns = NAN;
    read_loads(before, sampler, out);
    out->has_processes = before->processes.count && sampler->processes.count;
    if (out->has_processes)
        out->processes = process_usage_between(&before->processes, &sampler->processes, NULL);
    if (parts & LIVE_FREQUENCY)
        read_frequencies(sampler->root, out);
    if (parts & LIVE_TEMPERATURE)
        thermal_cpu_celsius(sampler->root, &out->temperature_c);
    if ((parts & LIVE_JITTER) && sysroot_is_live(sampler->root))
        read_jitter(out);
}
