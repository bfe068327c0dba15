/* Live readings of a machine: each covers the time since the one before. */
#pragma once

#include "probes/noise/totals.h"

/* The dearer parts of a reading, to be or-ed together. Load, steal and pressure are always read. */
enum live_part {
    LIVE_FREQUENCY = 1 << 0,   /* a file a CPU; before Linux 5.19 a read may interrupt that CPU */
    LIVE_TEMPERATURE = 1 << 1, /* may ask the firmware */
    LIVE_PROCESSES = 1 << 2,   /* a file a process */
    LIVE_JITTER = 1 << 3,      /* keeps a CPU busy for 5 ms: not while a benchmark runs */
};

struct live_cpu {
    int cpu;
    double load; /* a fraction */
    double frequency_khz;
};

/*
 * What is unknown or was not asked for is NaN: so is the load of a capture, whose counters stand
 * still. `{0}` is empty.
 */
struct live_reading {
    int64_t time_ns; /* since 1970 */
    int64_t span_ns;
    struct live_cpu *cpus; /* those online, in order */
    size_t cpu_count;
    double load, steal;   /* fractions of all CPUs' time */
    double frequency_khz; /* the mean of the CPUs that tell it */
    double temperature_c; /* of the hottest CPU sensor */
    double pressure[PRESSURE_KIND_COUNT];
    double jitter;      /* the fraction of its time that a busy loop lost */
    bool has_processes; /* only if the reading before asked for them too */
    struct process_usage processes;
};

/*
 * Replaces `out` with the readings since `last` were read, and `last` with the totals of now. A
 * span under 0.1 s gives coarse loads.
 */
void live_sample(const struct sysroot *root, unsigned parts, struct kernel_totals *last,
                 struct live_reading *out);

void live_reading_clear(struct live_reading *reading);
