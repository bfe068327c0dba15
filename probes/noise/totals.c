#include "probes/noise/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"

/* The columns of /proc/stat. Guests' time follows, but is already part of user and nice. */
enum column {
    USER,
    NICE,
    SYSTEM,
    IDLE,
    IOWAIT,
    IRQ,
    SOFTIRQ,
    STEAL,
    COLUMN_COUNT
};

int64_t totals_growth(int64_t before, int64_t after)
{
    if (before == TOTAL_UNKNOWN || after == TOTAL_UNKNOWN)
        return TOTAL_UNKNOWN;
    return after > before ? after - before : 0;
}

/* `text` follows the "cpu" of a line. The line that sums all CPUs has no number there. */
static void add_cpu(struct kernel_totals *totals, const char *text)
{
    int64_t cpu, ns[COLUMN_COUNT];

    if (*text == ' ' || !(text = count_read(text, 1, &cpu)) || cpu >= CPUSET_MAX)
        return;
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (!(text = count_read(text, tick_ns(), &ns[column])))
            return;
    while (totals->cpu_count <= (size_t)cpu)
        (void)ARRAY_PUSH(totals->cpus, totals->cpu_count);

    struct cpu_time *time = &totals->cpus[cpu];
    time->task_ns = ns[USER] + ns[NICE] + ns[SYSTEM];
    time->interrupt_ns = ns[IRQ] + ns[SOFTIRQ];
    time->steal_ns = ns[STEAL];
    time->total_ns = time->task_ns + time->interrupt_ns + time->steal_ns + ns[IDLE] + ns[IOWAIT];
    cpuset_add(&totals->online, (int)cpu);
}

/* The first line is "some avg10=0.00 avg60=0.00 avg300=0.00 total=MICROSECONDS". */
static int64_t read_pressure_ns(const struct sysroot *root, const char *resource)
{
    AUTO_FREE char *text = sysroot_text(root, "proc/pressure/%s", resource);
    const char *total = text ? strstr(text, "total=") : NULL;
    int64_t ns;

    return total && count_read(total + strlen("total="), NS_PER_US, &ns) ? ns : TOTAL_UNKNOWN;
}

struct kernel_totals totals_read(const struct sysroot *root, bool with_processes)
{
    static const char *const resources[PRESSURE_KIND_COUNT] = {"cpu", "memory", "io"};
    struct kernel_totals totals = {.time_ns = clock_monotonic_ns()};
    AUTO_FREE char *stat = sysroot_text(root, "proc/stat");

    for (const char *line = stat; line && text_starts(line, "cpu"); line = line_next(line))
        add_cpu(&totals, line + strlen("cpu"));
    for (int kind = 0; kind < PRESSURE_KIND_COUNT; kind++)
        totals.pressure_ns[kind] = read_pressure_ns(root, resources[kind]);
    if (with_processes)
        totals.processes = process_table_read(root);
    return totals;
}

void kernel_totals_clear(struct kernel_totals *totals)
{
    free(totals->cpus);
    process_table_clear(&totals->processes);
    *totals = (struct kernel_totals){0};
}

struct cpu_time totals_cpu(const struct kernel_totals *before, const struct kernel_totals *after,
                           int cpu)
{
    if (!cpuset_has(&before->online, cpu) || !cpuset_has(&after->online, cpu))
        return (struct cpu_time){0};

    const struct cpu_time *from = &before->cpus[cpu], *to = &after->cpus[cpu];
    return (struct cpu_time){.task_ns = totals_growth(from->task_ns, to->task_ns),
                             .interrupt_ns = totals_growth(from->interrupt_ns, to->interrupt_ns),
                             .steal_ns = totals_growth(from->steal_ns, to->steal_ns),
                             .total_ns = totals_growth(from->total_ns, to->total_ns)};
}

struct cpu_time totals_cpus(const struct kernel_totals *before, const struct kernel_totals *after,
                            const struct cpuset *cpus)
{
    struct cpu_time sum = {0};

    CPUSET_FOREACH (cpu, cpus) {
        const struct cpu_time time = totals_cpu(before, after, cpu);

        sum.task_ns += time.task_ns;
        sum.interrupt_ns += time.interrupt_ns;
        sum.steal_ns += time.steal_ns;
        sum.total_ns += time.total_ns;
    }
    return sum;
}

static double fraction(int64_t part_ns, int64_t whole_ns)
{
    return part_ns < 0 || whole_ns <= 0 ? NAN : fmin(1, (double)part_ns / (double)whole_ns);
}

double cpu_time_load(const struct cpu_time *time)
{
    return fraction(time->task_ns + time->interrupt_ns, time->total_ns);
}

double cpu_time_steal(const struct cpu_time *time)
{
    return fraction(time->steal_ns, time->total_ns);
}

double totals_pressure(const struct kernel_totals *before, const struct kernel_totals *after,
                       enum pressure_kind kind)
{
    return fraction(totals_growth(before->pressure_ns[kind], after->pressure_ns[kind]),
                    after->time_ns - before->time_ns);
}
