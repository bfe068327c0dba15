/* The kernel's side of counting, as a table of functions so that tests can script it. */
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

struct perf_kernel {
    /* A descriptor, or a negative errno. */
    int (*open)(const struct perf_event_attr *attr, pid_t pid);
    bool (*read)(int fd, struct perf_count *out);
    const struct sysroot *root;
};

extern const struct perf_kernel perf_kernel_live;

/* The types of the cores' PMUs: one for each kind of core, and none without a driver. */
size_t perf_core_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX]);

bool perf_has_core_pmu(const struct perf_kernel *kernel);
