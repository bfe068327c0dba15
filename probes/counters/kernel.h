/* The kernel's side of counting, as a table of functions so that tests can script it. */
#pragma once

#include <sys/types.h>

#include "probes/counters/pfm.h"

enum {
    CORE_PMUS_MAX = 4
};

struct perf_count {
    uint64_t value, enabled_ns, running_ns;
};

struct perf_kernel {
    /* A descriptor, or a negative errno. */
    int (*open)(const struct perf_event_attr *attr, pid_t pid);
    bool (*read)(int fd, struct perf_count *out);
    const char *sysroot; /* put before /sys and /proc */
};

extern const struct perf_kernel perf_kernel_live;

/* The types of the PMUs of a CPU with several kinds of core. Returns 0 for any other CPU. */
size_t perf_hybrid_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX]);

/* Whether the kernel has a driver for the counters of the cores. */
bool perf_has_core_pmu(const struct perf_kernel *kernel);

/* kernel.perf_event_paranoid; false if it cannot be read. */
bool perf_paranoia(const struct perf_kernel *kernel, int64_t *out);
