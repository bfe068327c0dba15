#include "probes/noise/watch.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "probes/machine/cpus.h"
#include "probes/machine/fields.h"
#include "probes/machine/topics/cgroup.h"
#include "probes/machine/topics/thermal.h"
#include "probes/noise/totals.h"

/* The totals are TOTAL_UNKNOWN where the kernel does not keep them. */
struct noise_watch {
    struct cpuset cpus;
    struct cpuset siblings; /* on the same cores, but not among `cpus` */
    struct kernel_totals totals;
    struct throttle_counts throttles;
    int64_t quota_ns, swapped_bytes;
};

static struct cpuset read_siblings(const struct sysroot *root, const struct cpuset *cpus,
                                   const struct cpuset *online)
{
    const struct cpuset others = cpuset_minus(online, cpus);
    const struct cpuset cores = cpuset_count(&others) ? cpus_of_cores(root, cpus) : *cpus;

    return cpuset_and(&cores, &others);
}

static int64_t read_swapped_bytes(const struct sysroot *root)
{
    AUTO_FREE char *text = sysroot_text(root, "proc/vmstat");
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t in = field_count(text, "pswpin", page), out = field_count(text, "pswpout", page);

    return in == TOTAL_UNKNOWN || out == TOTAL_UNKNOWN ? TOTAL_UNKNOWN : in + out;
}

/* A group counts only the stops that its own quota caused, so its ancestors' are added. */
static int64_t read_quota_ns(const struct sysroot *root)
{
    AUTO(strlist) struct strlist folders = {0};
    int64_t total_ns = TOTAL_UNKNOWN;

    cgroup_folders(root, "cpu", &folders);
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_FREE char *text = sysroot_text(root, "%s/cpu.stat", folders.items[i]);
        int64_t ns = field_count(text, "throttled_usec", NS_PER_US);

        if (ns == TOTAL_UNKNOWN)
            ns = field_count(text, "throttled_time", 1); /* version 1 */
        if (ns != TOTAL_UNKNOWN)
            total_ns = total_ns == TOTAL_UNKNOWN ? ns : total_ns + ns;
    }
    return total_ns;
}

struct noise_watch *noise_watch_read(const struct sysroot *root, const struct cpuset *cpus,
                                     int64_t time_ns)
{
    struct noise_watch *watch = xcalloc(1, sizeof *watch);

    watch->totals = totals_read(root, true);
    watch->totals.time_ns = time_ns;
    watch->cpus = *cpus;
    watch->siblings = read_siblings(root, cpus, &watch->totals.online);
    watch->throttles = throttle_counts_read(root, cpus);
    watch->quota_ns = read_quota_ns(root);
    watch->swapped_bytes = read_swapped_bytes(root);
    return watch;
}

void noise_watch_free(struct noise_watch *watch)
{
    if (!watch)
        return;
    kernel_totals_clear(&watch->totals);
    throttle_counts_clear(&watch->throttles);
    free(watch);
}

static int64_t span_ns(const struct noise_watch *before, const struct noise_watch *after)
{
    return after->totals.time_ns - before->totals.time_ns;
}

static void set_total(struct facts *out, enum fact_id id, int64_t value, const char *why_unknown)
{
    if (value == TOTAL_UNKNOWN)
        facts_mark(out, id, FACT_ABSENT, why_unknown);
    else
        facts_set_integer(out, id, value);
}

static void compare_processes(const struct noise_watch *before, const struct noise_watch *after,
                              int64_t others_ns, struct facts *out)
{
    struct process_usage usage =
        process_usage_between(&before->totals.processes, &after->totals.processes, &before->cpus);

    /* What is left of the CPUs' totals also holds the processes that are hidden from us. */
    others_ns -= usage.own_ns;
    /* If those that last ran there explain little of it, the cause has moved to another CPU. */
    if (others_ns > 2 * usage.others_ns + NOISE_ROUNDING_NS)
        usage = process_usage_between(&before->totals.processes, &after->totals.processes, NULL);

    /* A process's time is that on all CPUs, so only a part of it may have been spent on these. */
    const double most_ns = (double)span_ns(before, after) * cpuset_count(&before->cpus);
    const double part = fmin(most_ns, fmax(0, (double)others_ns)) / (double)usage.others_ns;
    for (size_t i = 0; part < 1 && i < usage.count; i++)
        usage.busiest[i].cpu_ns = (int64_t)((double)usage.busiest[i].cpu_ns * part);

    AUTO_FREE char *busiest = process_usage_describe(&usage, span_ns(before, after));
    facts_set_integer(out, FACT_NOISE_OTHER_TIME, others_ns > 0 ? others_ns : 0);
    facts_set_text(out, FACT_NOISE_BUSIEST, busiest);
}

static void compare_siblings(const struct noise_watch *before, const struct noise_watch *after,
                             struct facts *out)
{
    double highest = -1;

    CPUSET_FOREACH (cpu, &before->siblings) {
        const struct cpu_time time = totals_cpu(&before->totals, &after->totals, cpu);

        if (cpu_time_load(&time) > highest) {
            highest = cpu_time_load(&time);
            facts_set_integer(out, FACT_NOISE_SIBLING_CPU, cpu);
            facts_set_real(out, FACT_NOISE_SIBLING_LOAD, highest);
        }
    }
}

static void compare_cpu_times(const struct noise_watch *before, const struct noise_watch *after,
                              int64_t own_cpu_ns, struct facts *out)
{
    static const enum fact_id ids[] = {FACT_NOISE_OTHER_TIME, FACT_NOISE_BUSIEST,
                                       FACT_NOISE_STEAL_TIME, FACT_NOISE_SIBLING_CPU,
                                       FACT_NOISE_SIBLING_LOAD};
    const struct cpu_time time = totals_cpus(&before->totals, &after->totals, &before->cpus);
    const char *obstacle = span_ns(before, after) < NOISE_SPAN_MIN_NS
                               ? "over too soon for the kernel's CPU accounting to tell"
                           : !time.total_ns ? "/proc/stat does not count the time of these CPUs"
                                            : NULL;

    for (size_t i = 0; i < ARRAY_LEN(ids); i++)
        facts_mark(out, ids[i], FACT_ABSENT, obstacle ? obstacle : "no other CPU shares a core");
    if (obstacle)
        return;
    facts_set_integer(out, FACT_NOISE_STEAL_TIME, time.steal_ns);
    compare_processes(before, after, time.task_ns - own_cpu_ns, out);
    compare_siblings(before, after, out);
}

static void compare_pressure(const struct noise_watch *before, const struct noise_watch *after,
                             struct facts *out)
{
    static const enum fact_id ids[PRESSURE_KIND_COUNT] = {
        FACT_NOISE_PRESSURE_CPU, FACT_NOISE_PRESSURE_MEMORY, FACT_NOISE_PRESSURE_IO};

    for (enum pressure_kind kind = 0; kind < PRESSURE_KIND_COUNT; kind++) {
        const double share = totals_pressure(&before->totals, &after->totals, kind);

        if (isnan(share))
            facts_mark(out, ids[kind], FACT_ABSENT, "this kernel does not report pressure");
        else
            facts_set_real(out, ids[kind], share);
    }
}

void noise_watch_compare(const struct noise_watch *before, const struct noise_watch *after,
                         int64_t own_cpu_ns, struct facts *out)
{
    facts_set_integer(out, FACT_NOISE_SPAN, span_ns(before, after));
    facts_set_cpus(out, FACT_NOISE_CPUS, &before->cpus);
    facts_set_cpus(out, FACT_NOISE_SIBLINGS, &before->siblings);
    compare_cpu_times(before, after, own_cpu_ns, out);
    compare_pressure(before, after, out);
    set_total(out, FACT_NOISE_THERMAL_EVENTS,
              throttle_counts_growth(&before->throttles, &after->throttles),
              "this CPU does not count throttling events");
    set_total(out, FACT_NOISE_QUOTA_TIME, totals_growth(before->quota_ns, after->quota_ns),
              "no cgroup here accounts for a CPU quota");
    set_total(out, FACT_NOISE_SWAPPED, totals_growth(before->swapped_bytes, after->swapped_bytes),
              "/proc/vmstat does not count swapping");
}

struct noise_watch *noise_watch_start(const struct cpuset *cpus)
{
    struct cpuset own = {0};

    cpuset_get_affinity(&own);
    return noise_watch_read(&sysroot_live, cpus && cpuset_count(cpus) ? cpus : &own,
                            clock_monotonic_ns());
}

void noise_watch_finish(const struct noise_watch *watch, int64_t own_cpu_ns, struct facts *out)
{
    SCOPED(noise_watch) after = noise_watch_read(&sysroot_live, &watch->cpus, clock_monotonic_ns());

    noise_watch_compare(watch, after, own_cpu_ns, out);
}
