/* --drive: a harness runs one benchmark a process, so the process shows how that behaves. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/execute.h"
#include "core/base/text.h"

/* Of a benchmark's CPU time: what a harness's own helper threads may take. */
#define THREADS_SHARE_MAX 0.1

enum {
    LIST_MAX_BYTES = 64 << 20,
    OWN_BLOCKS_MAX = 10,
};

static bool wanted(const struct spec *spec)
{
    return spec->drive;
}

/* A harness picks its own number of iterations, and each process has another benchmark. */
static int open_drive(void *state, struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const char *other = spec->results                         ? "--results"
                        : spec->column                        ? "--column"
                        : spec->metrics.count                 ? "--metric"
                        : spec->plan.servers.count            ? "--server"
                        : collector_counters.wanted(spec)     ? "--counters"
                        : spec->count_allocations             ? "--count-allocations"
                        : collector_instructions.wanted(spec) ? "counting instructions"
                                                              : NULL;

    (void)state;
    return other
               ? error_set(err, EINVAL,
                           "--drive takes the harness's own figures, so leave out either it or %s",
                           other)
               : 0;
}

/* Instructing each command once shows a missing helper before anything runs. */
static int begin(void *state, struct experiment *experiment, struct error *err)
{
    int rc = 0;

    (void)state;
    for (size_t i = 0; rc == 0 && i < experiment->plan.count; i++) {
        struct command *command = &experiment->plan.commands[i];
        struct drive *drive = command->drive = xcalloc(1, sizeof *drive);

        drive->driver = experiment->driver;
        command->filtered = true;
        if ((rc = temporary_make(&drive->folder, err)) < 0)
            break;
        drive->output = path_from(drive->folder.path, "output");

        AUTO_FREE char *usage = path_from(drive->output, DRIVE_USAGE_FILE);
        pairs_set(&command->variables, DRIVE_USAGE_VARIABLE, usage);
        if ((rc = command_instruct(command, DRIVE_TOGETHER, err)) == 0)
            rc = command_instruct(command, DRIVE_LIST, err);
    }
    return rc;
}

static int enter(void *state, struct experiment *experiment, struct command *command,
                 struct error *err)
{
    struct drive *drive = command->drive;
    AUTO_FREE char *failure = NULL;

    (void)state, (void)err;
    if (drive->step != DRIVE_LIST || !drive->driver->probes)
        return 0;
    command_instruct(command, DRIVE_PROBE, NULL);
    drive->is_recent =
        execute_untimed(experiment, command, NULL, &command->variables, &failure) == STEP_DONE;
    return command_instruct(command, DRIVE_LIST, NULL);
}

static double iteration_ns(const struct run *run, const char *name)
{
    double most_ns = 0;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *cpu = benchmark_find_metric(run->benchmarks[i], METRIC_CPU_TIME);

        if (cpu && cpu->count && text_equal(run->benchmarks[i]->own_name, name))
            most_ns = fmax(most_ns, cpu->samples->value);
    }
    return most_ns;
}

static void prepare(void *state, struct experiment *experiment, struct command *command,
                    bool together)
{
    (void)state;
    folder_remove(command->drive->output, NULL);
    folder_make(command->drive->output, 0700, NULL);
    if (!together)
        return;
    command->drive->iteration_ns = iteration_ns(experiment->run, command->drive->name);
    command_instruct(command, DRIVE_TOGETHER, NULL);
}

static int take_list(struct experiment *experiment, const struct ended *ended,
                     const struct runs *reported, int rc, struct error *err)
{
    struct command *command = ended->command;
    const struct driver *driver = command->drive->driver;
    const char *only = experiment->spec->only;
    AUTO(strlist) struct strlist names = {0};
    AUTO(strbuf) struct strbuf output = {0};

    if (driver->read_list && lseek(ended->captured_fd, 0, SEEK_SET) == 0) {
        fd_read_all(ended->captured_fd, LIST_MAX_BYTES, &output);
        driver->read_list(output.data, &names);
    }
    for (size_t i = 0; reported->count && i < reported->items[0]->benchmark_count; i++)
        strlist_add(&names, reported->items[0]->benchmarks[i]->name);
    for (size_t i = 0; i < names.count; i++) {
        if (only && strlist_contains(&names, only) && !text_equal(names.items[i], only))
            continue;
        strset_add(&command->listed, names.items[i]);
        strset_add(&experiment->listed, names.items[i]);
    }
    if (names.count)
        return 0;
    if (rc == 0)
        error_set(err, ENOMSG, "it reported none");
    error_prefix(err, "no benchmark of %s ran when they were listed", driver->title);
    return rc < 0 ? rc : -ENOMSG;
}

/* A filter may select more than one, and on one CPU Go leaves the end off a name. */
static struct benchmark *keep_only(struct run *reported, const char *name)
{
    const struct benchmark *best = reported->benchmark_count == 1 ? reported->benchmarks[0] : NULL;

    for (size_t i = 0; i < reported->benchmark_count; i++) {
        const struct benchmark *one = reported->benchmarks[i];

        if (text_starts(name, one->name) && (!best || strlen(one->name) > strlen(best->name)))
            best = one;
    }
    for (size_t i = reported->benchmark_count; i-- > 0;)
        if (reported->benchmarks[i] != best)
            run_remove_benchmark(reported, i);
    return best ? reported->benchmarks[0] : NULL;
}

/*
 * A harness blocks a few times to write its results or for its own threads. On a busy machine each
 * of those lasts while some other task queues. The ordinary rounds are judged by their least wait,
 * which that does not reach, but those together by their mean.
 */
static double excused_ns(const struct launch_result *result)
{
    const long blocks = result->usage.ru_nvcsw;

    return blocks > OWN_BLOCKS_MAX ? 0
                                   : 2.0 * (double)blocks * (double)result->runqueue_wait_ns /
                                         (double)(blocks + result->usage.ru_nivcsw);
}

/*
 * Time that is neither on the CPU nor in the run queue is a wait. All of it, and all work of other
 * threads, is charged to the time for which the benchmark was measured, however long the start was.
 */
static void observe_conduct(const struct ended *ended, const struct benchmark *benchmark,
                            struct execution *out)
{
    const struct launch_result *result = ended->result;
    const struct metric *time = benchmark_find_metric(benchmark, METRIC_TIME);
    const double cpu_ns = (double)process_cpu_ns(result), main_ns = (double)result->main_cpu_ns;
    const double once_ns = time && time->count && !out->together ? time->samples->value : 0;
    const double window_ns =
        fmax(1, fmin(cpu_ns, fmax((double)ended->command->drive->window_ns, once_ns)));
    double waited_ns = 0;

    /* Its exit counts as blocking once. Without more, time is missing only if a host took it. */
    if (result->usage.ru_nvcsw > 1)
        waited_ns = (double)(result->wall_ns - result->wakeup_ns - result->runqueue_wait_ns) -
                    cpu_ns - (out->together ? excused_ns(result) : 0);
    out->waited_ppm = (uint32_t)fmin(fmax(0, waited_ns) / window_ns * 1e6, INT32_MAX);
    out->conduct = result->runqueue_wait_ns < 0                       ? CONDUCT_NO_CLOCK
                   : cpu_ns - main_ns > THREADS_SHARE_MAX * window_ns ? CONDUCT_THREADS
                                                                      : CONDUCT_SERIAL;
}

void drive_keep_apart(struct experiment *experiment, const struct command *command,
                      enum conduct conduct)
{
    for (size_t i = 0; i < experiment->run->benchmark_count; i++) {
        struct benchmark *benchmark = experiment->run->benchmarks[i];

        if (benchmark->variant == command->variant &&
            text_equal(benchmark->own_name, command->drive->name))
            benchmark->executions[benchmark->execution_count - 1].conduct = conduct;
    }
    experiment->revised = true;
}

int drive_sift(struct experiment *experiment, struct ended *ended, struct runs *reported, int rc,
               struct error *err)
{
    const struct drive *drive = ended->command->drive;

    if (drive->step == DRIVE_LIST) {
        rc = take_list(experiment, ended, reported, rc, err);
        ended->command->harvested = rc == 0;
        runs_clear(reported);
        return rc;
    }

    struct benchmark *benchmark =
        reported->count ? keep_only(reported->items[0], drive->name) : NULL;
    if (benchmark) {
        observe_conduct(ended, benchmark, &ended->execution);
        if (drive->driver->amend)
            drive->driver->amend(drive, benchmark, &ended->execution);
        text_set(&benchmark->name, drive->name);
    }

    const bool is_sound = benchmark && !benchmark->failed;
    if (!ended->execution.together ||
        (is_sound && benchmark_find_metric(benchmark, METRIC_CPU_TIME)))
        return rc;
    drive_keep_apart(experiment, ended->command, is_sound ? CONDUCT_NO_CLOCK : CONDUCT_CLASH);
    runs_clear(reported);
    return 0;
}

const struct collector collector_drive = {.wanted = wanted,
                                          .open = open_drive,
                                          .begin = begin,
                                          .enter = enter,
                                          .prepare = prepare,
                                          .takes_together = true};
