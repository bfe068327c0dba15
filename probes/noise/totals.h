/* The kernel's running totals of CPU time and of pressure. Only their differences mean anything. */
#pragma once

#include "probes/noise/processes.h"

enum {
    TOTAL_UNKNOWN = -1 /* as field_count gives it */
};

enum pressure_kind {
    PRESSURE_CPU,
    PRESSURE_MEMORY,
    PRESSURE_IO,
    PRESSURE_KIND_COUNT,
};

/* Counted in ticks of 10 ms. */
struct cpu_time {
    int64_t task_ns;      /* running processes and guests */
    int64_t interrupt_ns; /* hard and soft */
    int64_t steal_ns;
    int64_t total_ns; /* these and idle time; 0 for a CPU that is offline */
};

/* `{0}` is empty. */
struct kernel_totals {
    int64_t time_ns;       /* when they were read, on the monotonic clock */
    struct cpuset online;  /* empty if /proc/stat cannot be read */
    struct cpu_time *cpus; /* indexed by CPU number */
    size_t cpu_count;
    int64_t pressure_ns[PRESSURE_KIND_COUNT]; /* in which some task stalled; or TOTAL_UNKNOWN */
    struct process_table processes;           /* empty unless they were asked for */
};

struct kernel_totals totals_read(const struct sysroot *root, bool with_processes);
void kernel_totals_clear(struct kernel_totals *totals);

/* What one CPU did between two readings. All zero unless it was online in both. */
struct cpu_time totals_cpu(const struct kernel_totals *before, const struct kernel_totals *after,
                           int cpu);

/* The same, summed over `cpus`. */
struct cpu_time totals_cpus(const struct kernel_totals *before, const struct kernel_totals *after,
                            const struct cpuset *cpus);

/* Fractions from 0 to 1; NaN if no time was counted. */
double cpu_time_load(const struct cpu_time *time);
double cpu_time_steal(const struct cpu_time *time);
double totals_pressure(const struct kernel_totals *before, const struct kernel_totals *after,
                       enum pressure_kind kind);

/* How much a total grew; TOTAL_UNKNOWN if either end is. A total that was reset grew by 0. */
int64_t totals_growth(int64_t before, int64_t after);
