#include "probes/counters/counter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"

enum {
    PMU_TYPE_SHIFT = 32,    /* where a generic event's config names its PMU */
    PARANOIA_USER_ONLY = 2, /* the highest level at which a user may count at all */
};

/* Above this share of the time, an event counts as having had a counter to itself. */
#define UNSHARED 0.999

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

/* A type for each kind of core. Such a PMU is "cpu" or has `cpus`; others have a `cpumask`. */
static size_t perf_core_pmus(const struct perf_kernel *kernel, uint32_t out[static CORE_PMUS_MAX])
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

static bool is_hardware(const struct counter *counter)
{
    return counter->attr.type != PERF_TYPE_SOFTWARE && counter->attr.type != PERF_TYPE_TRACEPOINT;
}

/* These happen in the kernel, so counting in user space alone would succeed and read 0. */
static bool happens_in_kernel(const struct counter *counter)
{
    return counter->attr.exclude_user || counter->attr.type == PERF_TYPE_TRACEPOINT ||
           counter_is(counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           counter_is(counter, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS);
}

static char *explain_refusal(const struct counter *counter)
{
    const int needed = happens_in_kernel(counter) ? PARANOIA_USER_ONLY - 1 : PARANOIA_USER_ONLY;
    int64_t level;

    if (sysroot_integer(counter->kernel->root, &level, "proc/sys/kernel/perf_event_paranoid") &&
        level > needed)
        return xasprintf("kernel.perf_event_paranoid is %" PRId64
                         "; allow it with `sudo sysctl kernel.perf_event_paranoid=%d`",
                         level, needed);
    return xstrdup("a security policy forbids perf_event_open; in a container, allow it with "
                   "`--cap-add PERFMON`");
}

static char *explain(const struct counter *counter, int code)
{
    /* This comes first, as no permission would help. */
    if (is_hardware(counter) && !perf_has_core_pmu(counter->kernel))
        return xstrdup("this machine offers no hardware counters; use bare metal, or a virtual "
                       "machine with a virtual PMU");
    switch (code) {
    case EACCES:
    case EPERM:
        return explain_refusal(counter);
    case ENOSYS:
        return xstrdup("this kernel or sandbox has no perf_event_open; use one that has");
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
        return xstrdup("this CPU has no such event; `benchvet counters` lists those that it has");
    case EBUSY:
        return xstrdup("another program holds the counters; stop that profiler");
    case EMFILE:
        return xstrdup("too many files are open; raise `ulimit -n`, or count fewer events");
    default:
        return xasprintf("perf_event_open failed: %s", strerror(code));
    }
}

static int open_part(const struct counter *counter, uint64_t config, pid_t pid)
{
    struct perf_event_attr attr = counter->attr;

    attr.config = config;
    return counter->kernel->open(&attr, pid);
}

/* Keeps the part if it opens. */
static int try_part(struct counter *counter, uint64_t config)
{
    const int fd = open_part(counter, config, 0);

    if (fd < 0)
        return fd;
    close(fd);
    counter->parts[counter->part_count].config = config;
    counter->parts[counter->part_count++].fd = -1;
    return 0;
}

static int try_parts(struct counter *counter)
{
    uint32_t pmus[CORE_PMUS_MAX];
    const size_t kinds = is_hardware(counter) ? perf_core_pmus(counter->kernel, pmus) : 0;
    const bool generic =
        counter->attr.type == PERF_TYPE_HARDWARE || counter->attr.type == PERF_TYPE_HW_CACHE;

    for (size_t i = 0; generic && kinds > 1 && i < kinds; i++)
        try_part(counter, counter->attr.config | (uint64_t)pmus[i] << PMU_TYPE_SHIFT);
    /* A native code means something else on each kind of core, and older kernels know no types. */
    const int rc = counter->part_count > 0 ? 0 : try_part(counter, counter->attr.config);
    counter->partial = kinds > 1 && counter->part_count < kinds;
    return rc;
}

static int refuse_name(const char *name, int code, struct error *err)
{
    struct suggestion suggestion = {.typed = name};

    if (code == EINVAL)
        error_prefix(err, "libpfm4 cannot encode the event '%s'", name);
    if (code != ENOENT)
        return error_negative(code);
    suggestion_offer(&suggestion, "default");
    for (const struct event *generic = generic_events; generic->name; generic++)
        suggestion_offer(&suggestion, generic->name);
    if (suggestion.best)
        return error_set(err, EINVAL, "no event is called '%s'; did you mean %s?", name,
                         suggestion.best);
    return error_set(err, EINVAL, "no event is called '%s'; `benchvet counters` lists them", name);
}

int counter_init(struct counter *counter, const char *name, const struct perf_kernel *kernel,
                 struct error *err)
{
    struct perf_event_attr attr;
    int rc = pfm_encode(name, &attr, err);

    if (rc < 0)
        return refuse_name(name, -rc, err);
    attr.disabled = attr.inherit = attr.enable_on_exec = true;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    *counter = (struct counter){.name = xstrdup(name), .kernel = kernel, .attr = attr};

    rc = try_parts(counter);
    if ((rc == -EACCES || rc == -EPERM) && !attr.exclude_kernel && !happens_in_kernel(counter)) {
        counter->attr.exclude_kernel = counter->attr.exclude_hv = true;
        rc = try_parts(counter);
        counter->user_only = rc == 0;
    }
    if (rc < 0)
        counter->obstacle = explain(counter, -rc);
    return 0;
}

void counter_clear(struct counter *counter)
{
    counter_close(counter);
    free(counter->name);
    free(counter->obstacle);
    free(counter->open_failure);
    *counter = (struct counter){0};
}

bool counter_is(const struct counter *counter, uint32_t type, uint64_t config)
{
    return counter->attr.type == type && counter->attr.config == config;
}

void counter_open(struct counter *counter, pid_t parent)
{
    counter_close(counter);
    free(TAKE(counter->open_failure));
    for (size_t i = 0; i < counter->part_count; i++) {
        const int fd = open_part(counter, counter->parts[i].config, parent);

        if (fd < 0) {
            counter->open_failure = explain(counter, -fd);
            counter_close(counter);
            return;
        }
        counter->parts[i].fd = fd;
    }
}

bool counter_read(const struct counter *counter, struct count *out)
{
    struct perf_count total = {0};

    /* Each kind of core runs for its part of the time: sum first, as scaling each would inflate. */
    for (size_t i = 0; i < counter->part_count; i++) {
        struct perf_count part;

        if (counter->parts[i].fd < 0 || !counter->kernel->read(counter->parts[i].fd, &part))
            return false;
        total.value += part.value;
        total.running_ns += part.running_ns;
        if (part.enabled_ns > total.enabled_ns)
            total.enabled_ns = part.enabled_ns;
    }
    if (total.running_ns == 0)
        return false;
    const double share = (double)total.running_ns / (double)total.enabled_ns;
    /* Time on a core that cannot count the event looks like multiplexing, but is not. */
    out->scaled = share < UNSHARED && !counter->partial;
    out->value = (double)total.value / (out->scaled ? share : 1);
    return true;
}

void counter_close(struct counter *counter)
{
    for (size_t i = 0; i < counter->part_count; i++)
        descriptor_drop(&counter->parts[i].fd);
}
