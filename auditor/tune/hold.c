#include "auditor/tune/hold.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/tune/tuner.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/task_stat.h"

/* Gives a descriptor that becomes readable at SIGTERM. */
static int block_signals(void)
{
    sigset_t signals;

    /* Ctrl-C, a hangup, a closed pipe or a kill of the whole job must not prevent the restore. */
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    setsid();
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Cuts a line that is too long. False once the lifeline has ended or SIGTERM has come. */
static bool await_line(int lifeline_fd, int signal_fd, char *line, size_t size)
{
    struct pollfd watched[] = {{.fd = lifeline_fd, .events = POLLIN},
                               {.fd = signal_fd, .events = POLLIN}};
    size_t length = 0;

    while (poll(watched, ARRAY_LEN(watched), -1) > 0 && !watched[1].revents &&
           read(lifeline_fd, &line[length], 1) == 1) {
        if (line[length] == '\n') {
            line[length] = '\0';
            return true;
        }
        length += length + 1 < size;
    }
    return false;
}

static int serve_switches(struct tuner *tuner, const struct tune_request *request, int lifeline_fd,
                          int signal_fd, int report_fd, struct error *err)
{
    char line[256];
    int rc = 0;

    while (rc == 0 && await_line(lifeline_fd, signal_fd, line, sizeof line)) {
        struct tune_request switches;

        if (!text_starts(line, HOLD_SWITCH))
            continue;
        rc = tune_switches_parse(text_after(line, HOLD_SWITCH), request, &switches, err);
        if (rc == 0)
            rc = tuner_switch(tuner, &switches, err);
        if (rc == 0)
            dprintf(report_fd, HOLD_TUNED "\n");
    }
    return rc;
}

struct step_report {
    int fd;
    struct strlist changed; /* the labels of knobs */
};

static void report_line(void *context, const struct tune_line *line)
{
    struct step_report *report = context;
    const char *label = knobs[line->first->knob].label;

    if (line->first->outcome == STEP_DONE)
        strlist_add_once(&report->changed, label);
    if (line->first->reason)
        dprintf(report->fd, HOLD_NOTE "%s%s%s: %s\n", label, *line->where ? " of " : "",
                line->where, line->outcome);
}

static void report_steps(int fd, const struct tune_steps *steps)
{
    struct step_report report = {.fd = fd};

    tune_steps_summarise(steps, report_line, &report);

    AUTO_FREE char *list = strlist_join(&report.changed, ", ");
    strlist_clear(&report.changed);
    if (*list)
        dprintf(fd, HOLD_NOTE "tuned for this run: %s\n", list);
    else
        dprintf(fd, HOLD_NOTE "nothing was left to tune; `benchvet tune --dry-run` says why\n");
    for (size_t i = 0; i < steps->cautions.count; i++)
        dprintf(fd, HOLD_NOTE "%s\n", steps->cautions.items[i]);
    dprintf(fd, HOLD_TUNED "\n");
}

static bool look(pid_t pid, const char *name, struct stat *out)
{
    return stat(label_printf("/proc/%d/%s", (int)pid, name).text, out) == 0;
}

static bool asked_sudo(uid_t user)
{
    const char *named = getenv("SUDO_UID");
    uint64_t id;

    return named && parse_u64(named, &id) && id == user;
}

/*
 * The nearest ancestor that runs this same program, with only root's processes (sudo) between. If
 * there are any, it must belong to the user whom sudo names.
 * Nobody tells the holder a process id, so it can be made to move no other.
 */
static int find_caller(const struct sysroot *root, pid_t *out, struct error *err)
{
    struct stat own, program, process;

    if (!look(getpid(), "exe", &own))
        return error_errno(err, "--shield cannot find benchvet's own file");
    for (pid_t pid = getppid(); look(pid, "exe", &program) && look(pid, ".", &process);
         pid = task_stat_read(root, pid).parent) {
        const bool same = program.st_dev == own.st_dev && program.st_ino == own.st_ino;

        if (same && (pid == getppid() || asked_sudo(process.st_uid))) {
            *out = pid;
            return 0;
        }
        if (same || process.st_uid != 0)
            break;
    }
    return error_set(err, EPERM,
                     "a shield is only for the benchvet that asks for it; use `benchvet run --tune "
                     "--shield`");
}

static int hold(struct tuner *tuner, const struct tune_request *request, pid_t caller,
                int lifeline_fd, int signal_fd, int report_fd, struct error *err)
{
    AUTO(tune_steps) struct tune_steps made = {0};
    AUTO(tune_steps) struct tune_steps undone = {0};
    int rc = tuner_hold(tuner, request, caller, &made, err);

    if (rc == 0) {
        report_steps(report_fd, &made);
        rc = serve_switches(tuner, request, lifeline_fd, signal_fd, report_fd, err);
    }

    const int release_rc = tuner_release(tuner, &undone, err);
    return release_rc < 0 ? release_rc : rc;
}

int hold_serve(const struct tune_target *target, const struct tune_request *request,
               int lifeline_fd, int report_fd, struct error *err)
{
    AUTO_CLOSE int signal_fd = block_signals();
    AUTO(tuner) struct tuner tuner;
    pid_t caller = 0;
    int rc = tuner_open(&tuner, target, err);

    if (rc == 0 && request->shield)
        rc = find_caller(target->root, &caller, err);
    if (rc == 0)
        rc = hold(&tuner, request, caller, lifeline_fd, signal_fd, report_fd, err);
    if (rc == 0) {
        dprintf(report_fd, HOLD_RESTORED "\n");
        return 0;
    }

    /* With nobody left to tell, the caller prints it. */
    AUTO_FREE char *line = text_printable(err->message);
    return dprintf(report_fd, HOLD_ERROR "%s\n", line) < 0 ? rc : 1;
}
