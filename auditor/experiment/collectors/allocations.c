/* --count-allocations: the heap allocations of one untimed execution, through a preload. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "auditor/experiment/allocations/tally.h"
#include "auditor/experiment/collectors/profiled.h"
#include "auditor/experiment/setup/allocators.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/program/allocator.h"

struct allocations {
    int tally_fd;
    int library_fd;
    char *note; /* whose allocations are in the count beside the program's; may be NULL */
};

static void allocations_clear(struct allocations *allocations)
{
    descriptor_drop(&allocations->tally_fd);
    descriptor_drop(&allocations->library_fd);
    free(allocations->note);
}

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
    return rc;
}

static char *describe_others(const struct strlist *argv, const struct pairs *env)
{
    AUTO(target) struct target target = target_resolve(argv, env);

    if (target.launcher)
        strlist_add(&target.route, target.launcher);
    if (target.route.count == 0)
        return NULL;
    AUTO_FREE char *others = strlist_join(&target.route, ", ");
    return xasprintf("includes what %s allocated", others);
}

/* Adds to `env` what the execution needs. */
static int begin_counting(struct allocations *allocations, const struct command *command,
                          struct pairs *env, struct error *err)
{
    VISIT(command->variant->directory);
    const struct strlist *argv = &command->arguments;

    allocations->tally_fd = memfd_create("benchvet-tally", MFD_CLOEXEC);
    if (allocations->tally_fd < 0 || ftruncate(allocations->tally_fd, sizeof(struct tally)) < 0)
        return error_errno(err, "cannot make the memory to count in");
    int rc = preload_library(allocations, argv, env, err);
    if (rc < 0)
        return rc;
    AUTO_FREE char *tally_path = descriptor_path(allocations->tally_fd);
    pairs_set(env, TALLY_VARIABLE, tally_path);
    allocations->note = describe_others(argv, env);
    return 0;
}

static void declare(void *state, struct benchmark *benchmark)
{
    (void)state;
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

static void skip(struct benchmark *benchmark, const char *reason)
{
    AUTO_FREE char *note = xasprintf("not measurable: %s", reason);

    text_set(&benchmark_metric(benchmark, METRIC_ALLOCATIONS, UNIT_COUNT, false)->note, note);
}

static void record_counts(const struct allocations *allocations, struct benchmark *benchmark)
{
    struct tally tally;

    if (pread(allocations->tally_fd, &tally, sizeof(tally), 0) != sizeof(tally) ||
        tally.programs_counted == 0) {
        skip(benchmark, "the program did not use the counting library");
        return;
    }
    const uint64_t programs = tally.programs_started + 1;
    if (tally.programs_counted < programs) {
        AUTO_FREE char *reason = xasprintf("%" PRIu64 " of the %" PRIu64
                                           " programs that ran could not be counted: static, with "
                                           "a malloc of their own, or started without LD_PRELOAD",
                                           programs - tally.programs_counted, programs);

        skip(benchmark, reason);
        return;
    }
    declare(NULL, benchmark);
    text_set(&add_count(benchmark, METRIC_ALLOCATIONS, tally.allocations)->note, allocations->note);
    add_count(benchmark, METRIC_ALLOCATED_BYTES, tally.bytes);
    if (tally.peak_is_partial)
        text_set(&benchmark_find_metric(benchmark, METRIC_PEAK_LIVE_BYTES)->note,
                 "not measurable: the program left no address space to remember sizes in");
    else
        add_count(benchmark, METRIC_PEAK_LIVE_BYTES, tally.peak_live_bytes);
}

static enum step count(void *state, struct experiment *experiment, struct command *command,
                       const struct round *round)
{
    AUTO(allocations) struct allocations allocations = {.tally_fd = -1, .library_fd = -1};
    AUTO(pairs) struct pairs variables = {0};
    AUTO_FREE char *failure = NULL;
    struct error reason;

    (void)state;
    pairs_extend(&variables, &command->variables);
    pairs_set(&variables, ITERATION_VARIABLE, round_iteration(round).text);
    if (begin_counting(&allocations, command, &variables, &reason) < 0) {
        skip(command->benchmark, reason.message);
        return STEP_DONE;
    }
    if (execute_untimed(experiment, command, NULL, &variables, &failure) == STEP_STOP)
        return STEP_STOP;
    if (failure) {
        error_format(&reason, "while they were counted, it %.*s", (int)strcspn(failure, "\n"),
                     failure);
        skip(command->benchmark, reason.message);
    } else {
        record_counts(&allocations, command->benchmark);
    }
    return STEP_DONE;
}

static bool wanted(const struct spec *spec)
{
    return spec->count_allocations;
}

static bool wants_round(void *state, const struct experiment *experiment, uint32_t number)
{
    (void)state, (void)experiment;
    return number == 0;
}

const struct collector collector_allocations = {.wanted = wanted,
                                                .declare = declare,
                                                .untimed = count,
                                                .wants_round = wants_round,
                                                .of_process = true};

/* A harness picks how much work it does, so the counts of its process say nothing. */
static bool wanted_by_profile(const struct spec *spec)
{
    return spec->profile && !spec->count_allocations && spec->kind == KIND_RUN;
}

static bool profile_wants_round(void *state, const struct experiment *experiment, uint32_t number)
{
    (void)state;
    return number == 0 && profile_suspects_allocator(experiment);
}

const struct collector collector_suspected_allocations = {
    .wanted = wanted_by_profile, .untimed = count, .wants_round = profile_wants_round};
