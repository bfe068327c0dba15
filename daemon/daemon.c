#include "daemon/daemon.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "daemon/instance.h"
#include "daemon/server.h"
#include "daemon/status.h"

enum {
    POLL_SIGNALS = SERVER_DESCRIPTORS,
    POLL_TRIPWIRE,
    POLL_COUNT,
};

struct daemon {
    const struct monitor_config *config;
    int signals;
    struct instance instance;
    struct server server; /* closed while its socket cannot be made again */
    struct monitor *monitor;
};

static void daemon_clear(struct daemon *daemon)
{
    monitor_free(TAKE(daemon->monitor));
    server_clear(&daemon->server);
    instance_clear(&daemon->instance);
    descriptor_drop(&daemon->signals);
}

static json_t *answer(enum request request, void *context)
{
    const struct daemon *daemon = context;

    if (request == REQUEST_SYNC && instance_stands(&daemon->instance))
        monitor_sync(daemon->monitor);
    return status_json(daemon->monitor, daemon->server.path);
}

static int open_server(struct daemon *daemon, struct error *err)
{
    server_clear(&daemon->server);

    int rc = server_open(&daemon->server, daemon->config->history, answer, daemon, err);
    if (rc == 0 && (rc = instance_publish(&daemon->instance, daemon->server.path, err)) < 0)
        server_clear(&daemon->server);
    return rc;
}

static int catch_signals(struct error *err)
{
    sigset_t ending;

    /* A closed log and a file size limit are failed writes like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN) /* under nohup */
        signal(SIGHUP, SIG_IGN);
    else
        sigaddset(&ending, SIGHUP);
    sigprocmask(SIG_BLOCK, &ending, NULL);

    const int fd = signalfd(-1, &ending, SFD_CLOEXEC);
    return fd < 0 ? error_errno(err, "cannot wait for signals") : fd;
}

static int begin(struct daemon *daemon, struct error *err)
{
    const char *history = daemon->config->history;
    AUTO_FREE char *folder = path_folder(history);
    int rc = daemon->signals = catch_signals(err);

    if (rc < 0 || (rc = folder_make(folder, 0700, err)) < 0 ||
        (rc = instance_take(history, &daemon->instance, err)) < 0 ||
        (rc = open_server(daemon, err)) < 0)
        return rc;
    return monitor_open(daemon->config, &daemon->monitor, err);
}

/* Cleaners and logouts remove files. Fails if the history's folder is gone, or has a new daemon. */
static int take_step(struct daemon *daemon, bool woken, struct error *err)
{
    const bool claimed = instance_stands(&daemon->instance);

    if (!claimed) {
        instance_clear(&daemon->instance);

        const int rc = instance_take(daemon->config->history, &daemon->instance, err);
        if (rc < 0)
            return rc;
    }
    monitor_step(daemon->monitor, woken);
    if (!claimed || !server_reachable(&daemon->server))
        monitor_note(daemon->monitor, TASK_SOCKET, open_server(daemon, err), err);
    return 0;
}

static void wait_for_work(const struct daemon *daemon, struct pollfd fds[static POLL_COUNT])
{
    const struct monitor *monitor = daemon->monitor;
    const int64_t now_ns = clock_monotonic_ns();
    int64_t until_ns = INT64_MAX;

    for (size_t i = 0; i < POLL_COUNT; i++)
        fds[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    if (daemon->server.path)
        until_ns = server_prepare(&daemon->server, fds);
    if (monitor->look_due_ns < until_ns)
        until_ns = monitor->look_due_ns;
    fds[POLL_SIGNALS].fd = daemon->signals;
    if (now_ns >= monitor->rested_ns)
        fds[POLL_TRIPWIRE].fd = monitor->tripwire.inotify;
    else if (monitor->rested_ns < until_ns)
        until_ns = monitor->rested_ns;

    const int64_t left_ns = until_ns > now_ns ? until_ns - now_ns : 0;
    ppoll(fds, POLL_COUNT, &(struct timespec){left_ns / NS_PER_S, left_ns % NS_PER_S}, NULL);
}

static int serve(struct daemon *daemon, struct error *err)
{
    for (;;) {
        struct pollfd fds[POLL_COUNT];

        wait_for_work(daemon, fds);
        if (fds[POLL_SIGNALS].revents)
            return monitor_finish(daemon->monitor, err);

        const int64_t now_ns = clock_monotonic_ns();
        if (daemon->server.path)
            server_serve(&daemon->server, fds, now_ns);
        if (fds[POLL_TRIPWIRE].revents || now_ns >= daemon->monitor->look_due_ns) {
            const int rc = take_step(daemon, fds[POLL_TRIPWIRE].revents != 0, err);

            if (rc < 0)
                return rc;
        }
    }
}

int daemon_run(const struct monitor_config *config, struct error *err)
{
    AUTO(daemon) struct daemon daemon = {.config = config, .signals = -1};
    const int rc = begin(&daemon, err);

    return rc < 0 ? rc : serve(&daemon, err);
}

/* How the start went: what the background process sends to the one that waits. */
struct outcome {
    int rc;
    struct error err;
};

/* Keeps no terminal, folder, pipe or lock of its starter's in use. */
static int detach(int kept_fd, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    const int null = open("/dev/null", O_RDWR);

    if (null < 0 || setsid() < 0 || chdir("/") < 0)
        return error_errno(err, "cannot go to the background");
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fd != kept_fd)
            dup2(null, fd);
    sysroot_list(&sysroot_live, &names, "proc/self/fd");
    for (size_t i = 0; i < names.count; i++) {
        int64_t fd;

        if (parse_i64(names.items[i], &fd) && fd > STDERR_FILENO && fd != kept_fd)
            close((int)fd);
    }
    return 0;
}

static int run_detached(const struct monitor_config *config, int starter)
{
    AUTO(daemon) struct daemon daemon = {.config = config, .signals = -1};
    struct outcome outcome = {0};

    int rc = detach(starter, &outcome.err);
    if (rc >= 0)
        rc = begin(&daemon, &outcome.err);
    if (rc < 0) /* before the starter goes on, which may be to try again */
        daemon_clear(&daemon);
    outcome.rc = rc;
    fd_write_all(starter, &outcome, sizeof outcome);
    close(starter);
    return rc < 0 ? rc : serve(&daemon, &outcome.err);
}

int daemon_start(const struct monitor_config *config, pid_t *out_pid, struct error *err)
{
    struct outcome outcome;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "cannot start the daemon");

    AUTO_CLOSE int reading = ends[0];
    AUTO_CLOSE int writing = ends[1];
    fflush(NULL);
    const pid_t pid = fork();
    if (pid < 0)
        return error_errno(err, "cannot start the daemon");
    if (pid == 0)
        _exit(run_detached(config, writing) < 0 ? EXIT_FAILURE : EXIT_SUCCESS);

    _Static_assert(sizeof outcome <= PIPE_BUF, "it arrives in one piece");
    descriptor_drop(&writing);
    if (read(reading, &outcome, sizeof outcome) != sizeof outcome)
        return error_set(err, ECHILD, "the daemon ended at once; `benchvet daemon run` shows why");
    if (outcome.rc < 0)
        return error_set(err, -outcome.rc, "%s", outcome.err.message);
    *out_pid = pid;
    return 0;
}
