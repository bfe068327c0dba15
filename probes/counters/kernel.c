#include "probes/counters/kernel.h"

#include <unistd.h>

#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"

enum {
    NUMBER_MAX_BYTES = 4096
};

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

const struct perf_kernel perf_kernel_live = {.open = live_open, .read = live_read, .sysroot = ""};

static bool read_number(const char *folder, const char *name, int64_t *out)
{
    AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
    AUTO(strbuf) struct strbuf text = {0};

    return file_read(path, NUMBER_MAX_BYTES, &text, NULL) == 0 && text.data &&
           parse_i64(text_trim(text.data), out);
}

/* A core's PMU is "cpu", or lists its CPUs in `cpus`; other PMUs have a `cpumask`. */
static size_t find_core_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX])
{
    AUTO_FREE char *devices = xasprintf("%s" PMU_FOLDER, kernel->sysroot);
    AUTO(strlist) struct strlist names = {0};
    size_t count = 0;

    folder_list(devices, &names, NULL);
    for (size_t i = 0; i < names.count && count < CORE_PMUS_MAX; i++) {
        AUTO_FREE char *pmu = xasprintf("%s/%s", devices, names.items[i]);
        AUTO_FREE char *cpus = xasprintf("%s/cpus", pmu);
        int64_t type;

        if ((text_equal(names.items[i], "cpu") || access(cpus, F_OK) == 0) &&
            read_number(pmu, "type", &type))
            out[count++] = (uint32_t)type;
    }
    return count;
}

size_t perf_hybrid_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX])
{
    const size_t count = find_core_pmus(kernel, out);

    return count > 1 ? count : 0;
}

bool perf_has_core_pmu(const struct perf_kernel *kernel)
{
    uint32_t types[CORE_PMUS_MAX];

    return find_core_pmus(kernel, types) > 0;
}

bool perf_paranoia(const struct perf_kernel *kernel, int64_t *out)
{
    return read_number(kernel->sysroot, "proc/sys/kernel/perf_event_paranoid", out);
}
