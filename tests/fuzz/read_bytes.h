/* Imports bytes, and aborts if a run that comes out breaks what the model promises. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "core/base/files.h"
#include "probes/harness/harness.h"

static inline void check_metric(const struct metric *metric)
{
    for (size_t i = 0; i < metric->count; i++)
        if (!isfinite(metric->samples[i].value) ||
            (i > 0 && metric->samples[i].process < metric->samples[i - 1].process))
            abort();
}

static inline void check_run(const struct run *run)
{
    if (!run->format || !run->experiment.hex[0] || run->benchmark_count == 0)
        abort();
    for (size_t b = 0; b < run->benchmark_count; b++) {
        const struct benchmark *benchmark = run->benchmarks[b];

        if (!benchmark->failed && !(benchmark->metric_count && benchmark->metrics[0]->count))
            abort();
        for (size_t m = 0; m < benchmark->metric_count; m++)
            check_metric(benchmark->metrics[m]);
    }
}

static inline void read_bytes(const uint8_t *bytes, size_t length,
                              const struct harness_request *request)
{
    AUTO_CLOSE int fd = memfd_create("input", MFD_CLOEXEC);
    AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);
    AUTO(runs) struct runs runs = {0};
    struct error err = {""};

    if (fd_write_all(fd, bytes, length) < 0)
        abort();

    const bool refused = harness_read_path(path, request, &runs, &err) < 0;
    if (refused ? runs.count > 0 || !err.message[0] : runs.count == 0)
        abort();
    for (size_t i = 0; i < runs.count; i++)
        check_run(runs.items[i]);
}
