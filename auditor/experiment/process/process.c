#include "auditor/experiment/process/process.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/units.h"
#include "probes/program/program.h"

/* Every new process waits a little for a CPU to wake up; a disturbed one waits beyond both. */
#define SLICE_NS 4e6 /* for which the scheduler lets a task run, at the slowest usual tick */
#define DISTURBED_WAIT_NS (200 * NS_PER_US)
#define DISTURBED_SHARE 0.05

static const struct {
    int number;
    const char *name;
    bool is_crash;
} signals[] = {
    {SIGHUP, "SIGHUP", false},  {SIGINT, "SIGINT", false},   {SIGQUIT, "SIGQUIT", false},
    {SIGILL, "SIGILL", true},   {SIGTRAP, "SIGTRAP", true},  {SIGABRT, "SIGABRT", true},
    {SIGBUS, "SIGBUS", true},   {SIGFPE, "SIGFPE", true},    {SIGKILL, "SIGKILL", true},
    {SIGSEGV, "SIGSEGV", true}, {SIGPIPE, "SIGPIPE", false}, {SIGALRM, "SIGALRM", false},
    {SIGTERM, "SIGTERM", true}, {SIGXCPU, "SIGXCPU", true},  {SIGXFSZ, "SIGXFSZ", true},
    {SIGSYS, "SIGSYS", true},   {SIGUSR1, "SIGUSR1", false}, {SIGUSR2, "SIGUSR2", false},
};

void process_environment(const struct pairs *variables, struct strlist *out)
{
    for (char **entry = environ; *entry; entry++) {
        AUTO_FREE char *name = xstrndup(*entry, strcspn(*entry, "="));

        if (!pairs_get(variables, name))
            strlist_add(out, *entry);
    }
    pairs_list(variables, out);
}

/* NULL if it has no name here, or if `crashes_only` and it is none. */
static const char *signal_name(int number, bool crashes_only)
{
    for (size_t i = 0; i < ARRAY_LEN(signals); i++)
        if (signals[i].number == number && (signals[i].is_crash || !crashes_only))
            return signals[i].name;
    return NULL;
}

static char *describe_exit(int code, const struct accepted_exits *accepted)
{
    const char *crash = signal_name(code - STATUS_SIGNAL_BASE, true);

    if (code == 0 || (accepted && accepted->listed[code]))
        return NULL;
    if (crash)
        return xasprintf("exited with status %d, a shell's report of %s", code, crash);
    if (code == STATUS_NOT_FOUND || code == STATUS_NOT_EXECUTABLE)
        return xasprintf("exited with status %d, a shell's report of a program that %s", code,
                         code == STATUS_NOT_FOUND ? "was not found" : "cannot be executed");
    return accepted && accepted->any ? NULL : xasprintf("exited with status %d", code);
}

static char *describe_end(const struct launch_result *result, const struct accepted_exits *accepted)
{
    const int signal = WTERMSIG(result->wait_status);

    if (result->exec_errno)
        return xasprintf("could not be started: %s%s", strerror(result->exec_errno),
                         result->exec_errno == ENOEXEC  ? "; is it built for this CPU?"
                         : result->exec_errno == ENOENT ? "; is its interpreter installed?"
                                                        : "");
    if (result->timed_out)
        return xasprintf("timed out after %s", format_duration(result->wall_ns).text);
    if (result->stopped)
        return xstrdup(
            "was stopped by a signal, or a process that it started was, and nothing continued it");
    if (WIFEXITED(result->wait_status))
        return describe_exit(WEXITSTATUS(result->wait_status), accepted);
    if (signal_name(signal, false))
        return xasprintf("was killed by %s (%s)", signal_name(signal, false), strsignal(signal));
    return xasprintf("was killed by signal %d", signal);
}

char *process_failure(const struct launch_result *result, const struct streams *streams,
                      const struct accepted_exits *accepted)
{
    AUTO_FREE char *end = describe_end(result, accepted);
    AUTO_FREE char *tail = end ? streams_error_tail(streams) : NULL;

    return end && *tail ? xasprintf("%s\n%s", end, tail) : TAKE(end);
}

int process_status(const struct launch_result *result)
{
    if (result->exec_errno)
        return result->exec_errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
    if (result->timed_out)
        return STATUS_TIMED_OUT;
    return WIFEXITED(result->wait_status) ? WEXITSTATUS(result->wait_status)
                                          : STATUS_SIGNAL_BASE + WTERMSIG(result->wait_status);
}

int64_t process_cpu_ns(const struct launch_result *result)
{
    return clock_cpu_ns(&result->usage) + result->orphan_cpu_ns;
}

struct execution process_execution(const struct launch_result *result)
{
    const int status = result->wait_status;
    const bool exited = WIFEXITED(status) && !result->timed_out && !result->exec_errno;

    return (struct execution){.exit_code = exited ? WEXITSTATUS(status) : -1,
                              .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

static double off_cpu_ns(const struct launch_result *result)
{
    return (double)(result->wall_ns - clock_cpu_ns(&result->usage));
}

/*
 * Time that is neither on the CPU nor in the run queue is a wait. The kernel tells the time in the
 * queue only of the first thread, so there is a second bound: two that share a CPU queue equally
 * long while both are alive, and one alone queues for about a slice whenever it is preempted.
 */
uint32_t process_waited_ppm(const struct launch_result *own, const struct launch_result *partner)
{
    const double cpu_ns = fmax(1, (double)clock_cpu_ns(&own->usage));
    double queued_ns = (double)own->usage.ru_nivcsw * SLICE_NS;

    if (partner) {
        const double partner_ns = fmax(1, (double)clock_cpu_ns(&partner->usage));
        const double others = fmin(off_cpu_ns(own) / cpu_ns, off_cpu_ns(partner) / partner_ns) - 1;

        queued_ns = off_cpu_ns(partner) + fmax(0, cpu_ns - partner_ns) * fmax(0, others);
    }

    const double waited_ns = off_cpu_ns(own) - fmax((double)own->runqueue_wait_ns, queued_ns);
    /* The launcher queues too, before the start and after the end, behind as many tasks. */
    const double launcher_ns = 2 * SLICE_NS * fmax(1, (double)own->runqueue_wait_ns / cpu_ns);
    return (uint32_t)fmin(fmax(0, waited_ns - launcher_ns) / cpu_ns * 1e6, INT32_MAX);
}

bool process_was_disturbed(const struct launch_result *result)
{
    return result->runqueue_wait_ns > fmax(DISTURBED_WAIT_NS, DISTURBED_SHARE * result->wall_ns);
}

int hooks_run(struct hooks *hooks, const char *script, const char *directory,
              const struct pairs *variables, char **out_failure, struct error *err)
{
    AUTO(strlist) struct strlist arguments = {0};
    AUTO(strlist) struct strlist environment = {0};
    struct launched launched = {0};
    AUTO_FREE char *path = NULL;
    int rc = program_find(hooks->shell->items[0], NULL, &path, err);

    strlist_extend(&arguments, hooks->shell);
    strlist_add(&arguments, script);
    process_environment(variables, &environment);
    if (rc == 0 && !hooks->launcher)
        rc = launcher_start(NULL, false, &hooks->launcher, err);

    const struct launch launch = {.path = path,
                                  .directory = directory,
                                  .arguments = &arguments,
                                  .environment = &environment,
                                  .streams = {.output = hooks->shown ? "inherit" : NULL,
                                              .shown_fd = hooks->shown_fd,
                                              .lasting = true},
                                  .keep_strays = true};
    if (rc == 0)
        rc = launcher_execute(hooks->launcher, &launch, &launched, err);
    if (rc < 0) {
        hooks_clear(hooks); /* its launcher may be gone, and --cleanup needs one */
        return rc;
    }
    hooks->cpu_ns += process_cpu_ns(&launched.result);
    *out_failure = process_failure(&launched.result, launched.streams, NULL);
    return 0;
}

void hooks_clear(struct hooks *hooks)
{
    launcher_free(hooks->launcher);
    hooks->launcher = NULL;
}
