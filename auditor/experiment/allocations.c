#include "auditor/experiment/allocations.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "auditor/experiment/allocations/tally.h"
#include "auditor/experiment/preload.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"

struct allocations {
    int tally_fd;
    int library_fd;
    char *note; /* whose allocations are in the count beside the program's; may be NULL */
};

/* Children reach our descriptors by name, so they inherit none and a kill leaves no file. */
static char *descriptor_path(int fd)
{
    return xasprintf("/proc/%d/fd/%d", (int)getpid(), fd);
}

static int preload_library(struct allocations *allocations, const struct strlist *argv,
                           struct pairs *env, struct error *err)
{
    AUTO_FREE char *path = NULL;
    int rc = helper_find(TALLY_LIBRARY, &path, err);

    if (rc < 0)
        return rc;
    if (strpbrk(path, PRELOAD_SEPARATORS)) {
        allocations->library_fd = open(path, O_RDONLY | O_CLOEXEC);
        if (allocations->library_fd < 0)
            return error_errno(err, "cannot open %s", path);
        free(path);
        path = descriptor_path(allocations->library_fd);
    }
    rc = preload_allocator(path, argv, env, err);
    if (rc == -ELIBACC)
        return error_set(err, ELIBACC,
                         "the program uses another C library or architecture than benchvet");
    /* Whether a program that cannot be seen beforehand was counted shows afterwards. */
    return rc == -ENOENT ? 0 : rc;
}

static char *describe_others(const struct strlist *argv, const struct pairs *env)
{
    AUTO(target) struct target target = target_resolve(argv, env);

    if (target.launcher)
        strlist_add(&target.route, target.launcher->name);
    if (target.route.count == 0)
        return NULL;
    AUTO_FREE char *others = strlist_join(&target.route, ", ");
    return xasprintf("includes what %s allocated", others);
}

int allocations_begin(const struct strlist *argv, struct pairs *env, struct allocations **out,
                      struct error *err)
{
    SCOPED(allocations) allocations = xcalloc(1, sizeof(*allocations));

    allocations->library_fd = -1;
    allocations->tally_fd = memfd_create("benchvet-tally", MFD_CLOEXEC);
    if (allocations->tally_fd < 0 || ftruncate(allocations->tally_fd, sizeof(struct tally)) < 0)
        return error_errno(err, "cannot make the memory to count in");
    int rc = preload_library(allocations, argv, env, err);
    if (rc < 0)
        return rc;
    AUTO_FREE char *tally_path = descriptor_path(allocations->tally_fd);
    pairs_set(env, TALLY_VARIABLE, tally_path);
    allocations->note = describe_others(argv, env);
    *out = TAKE(allocations);
    return 0;
}

void allocations_declare(struct benchmark *benchmark)
{
    benchmark_metric(benchmark, METRIC_ALLOCATIONS, UNIT_COUNT, false);
    benchmark_metric(benchmark, METRIC_ALLOCATED_BYTES, UNIT_BYTE, false);
    benchmark_metric(benchmark, METRIC_PEAK_LIVE_BYTES, UNIT_BYTE, false);
}

static struct metric *add_count(struct benchmark *benchmark, const char *name, uint64_t value)
{
    struct metric *metric = benchmark_find_metric(benchmark, name);

    metric_add(metric, (double)value, 0, 0);
    return metric;
}

void allocations_finish(const struct allocations *allocations, struct benchmark *benchmark)
{
    struct tally tally;

    if (pread(allocations->tally_fd, &tally, sizeof(tally), 0) != sizeof(tally) ||
        tally.programs_counted == 0) {
        allocations_skip(benchmark, "the program did not use the counting library");
        return;
    }
    const uint64_t programs = tally.programs_started + 1;
    if (tally.programs_counted < programs) {
        AUTO_FREE char *reason = xasprintf("%" PRIu64 " of the %" PRIu64
                                           " programs that ran could not be counted: static, with "
                                           "a malloc of their own, or started without LD_PRELOAD",
                                           programs - tally.programs_counted, programs);

        allocations_skip(benchmark, reason);
        return;
    }
    allocations_declare(benchmark);
    text_set(&add_count(benchmark, METRIC_ALLOCATIONS, tally.allocations)->note, allocations->note);
    add_count(benchmark, METRIC_ALLOCATED_BYTES, tally.bytes);
    if (tally.peak_is_partial)
        text_set(&benchmark_find_metric(benchmark, METRIC_PEAK_LIVE_BYTES)->note,
                 "not measurable: the program left no address space to remember sizes in");
    else
        add_count(benchmark, METRIC_PEAK_LIVE_BYTES, tally.peak_live_bytes);
}

void allocations_skip(struct benchmark *benchmark, const char *reason)
{
    AUTO_FREE char *note = xasprintf("not measurable: %s", reason);

    text_set(&benchmark_metric(benchmark, METRIC_ALLOCATIONS, UNIT_COUNT, false)->note, note);
}

void allocations_free(struct allocations *allocations)
{
    if (!allocations)
        return;
    descriptor_drop(&allocations->tally_fd);
    descriptor_drop(&allocations->library_fd);
    free(allocations->note);
    free(allocations);
}
