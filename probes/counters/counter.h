/* The counter of one event. */
#pragma once

#include <sys/types.h>

#include "probes/counters/pfm.h"
#include "probes/machine/sysroot.h"

enum {
    CORE_PMUS_MAX = 4
};

struct perf_count {
    uint64_t value, enabled_ns, running_ns;
};

/* The kernel's side of counting, as a table of functions so that tests can script it. */
struct perf_kernel {
    /* A descriptor, or a negative errno. */
    int (*open)(const struct perf_event_attr *attr, pid_t pid);
    bool (*read)(int fd, struct perf_count *out);
    const struct sysroot *root;
};

extern const struct perf_kernel perf_kernel_live;

/* Whether the kernel has a driver for the counters of the cores. */
bool perf_has_core_pmu(const struct perf_kernel *kernel);

struct counter {
    char *name; /* as the user gave it */
    const struct perf_kernel *kernel;
    struct perf_event_attr attr;
    char *obstacle;     /* why it cannot be counted, and the remedy; NULL if it can */
    char *open_failure; /* the same, for the current sample alone */
    bool user_only;     /* counting in the kernel was asked for, and refused */
    bool partial;       /* only some kinds of core count it */

    /* One descriptor, or on a hybrid CPU one for each kind of core. */
    struct {
        uint64_t config;
        int fd; /* -1 while closed */
    } parts[CORE_PMUS_MAX];
    size_t part_count;
};

struct count {
    double value;
    bool scaled; /* it shared a hardware counter, and is extrapolated */
};

/* Resolves the name, and tries the event on ourselves. Only a bad name is an error. */
int counter_init(struct counter *counter, const char *name, const struct perf_kernel *kernel,
                 struct error *err);
void counter_clear(struct counter *counter);

bool counter_is(const struct counter *counter, uint32_t type, uint64_t config);

/* See counters_open. Does nothing for an event with an obstacle. */
void counter_open(struct counter *counter, pid_t parent);

/* False if it is closed or never got a counter, which is not a count of zero. */
bool counter_read(const struct counter *counter, struct count *out);

void counter_close(struct counter *counter);
