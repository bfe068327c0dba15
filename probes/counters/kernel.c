#include "probes/counters/kernel.h"

#include <unistd.h>

#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"

#define PMU_FOLDER "sys/bus/event_source/devices"

static int live_open(const struct perf_event_attr *attr, pid_t pid)
{
    struct perf_event_attr copy = *attr; /* the kernel may write its own size into it */
    const int fd = perf_event_open(&copy, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

    return fd < 0 ? -errno : fd;
}

static bool live_read(int fd, struct perf_count *out)
{
    return read(fd, out, sizeof(*out)) == sizeof(*out);
}

const struct perf_kernel perf_kernel_live = {
    .open = live_open, .read = live_read, .root = &sysroot_live};

/* A core's PMU is "cpu", or lists its CPUs in `cpus`; other PMUs have a `cpumask`. */
size_t perf_core_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX])
{
    AUTO(strlist) struct strlist names = {0};
    size_t count = 0;

    sysroot_list(kernel->root, &names, PMU_FOLDER);
    for (size_t i = 0; i < names.count && count < CORE_PMUS_MAX; i++) {
        const char *name = names.items[i];
        int64_t type;

        if ((text_equal(name, "cpu") ||
             sysroot_exists(kernel->root, PMU_FOLDER "/%s/cpus", name)) &&
            sysroot_integer(kernel->root, &type, PMU_FOLDER "/%s/type", name))
            out[count++] = (uint32_t)type;
    }
    return count;
}

bool perf_has_core_pmu(const struct perf_kernel *kernel)
{
    uint32_t types[CORE_PMUS_MAX];

    return perf_core_pmus(kernel, types) > 0;
}
