#include "daemon/daemon.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "daemon/instance.h"
#include "daemon/status.h"

#define PATIENCE_NS (5 * NS_PER_S) /* for a whole exchange, so that dribbling does not help */

enum {
    CLIENTS_MAX = 16, /* one more pushes out the oldest */
    /* The descriptors that are polled, after those of the clients. */
    POLL_LISTENER = CLIENTS_MAX,
    POLL_SIGNALS,
    POLL_TRIPWIRE,
    POLL_COUNT,
};

/* It is served from within the one poll loop, and never waited for. `{0}` is a free place. */
struct client {
    int64_t deadline_ns; /* never 0 in a place that is taken */
    int fd;
    char request[REQUEST_SIZE];
    size_t received;
    char *reply; /* NULL until the request is whole */
    size_t sent;
};

struct daemon {
    const struct monitor_config *config;
    int signals;
    struct claim instance;
    struct claim listener; /* closed while its socket cannot be made again */
    struct client clients[CLIENTS_MAX];
    struct monitor monitor;
};

static void dismiss(struct client *client)
{
    if (client->deadline_ns)
        close(client->fd);
    free(client->reply);
    *client = (struct client){0};
}

static void stop_listening(struct daemon *daemon)
{
    for (size_t i = 0; i < CLIENTS_MAX; i++)
        dismiss(&daemon->clients[i]);
    claim_clear(&daemon->listener);
}

static int start_listening(struct daemon *daemon, struct error *err)
{
    stop_listening(daemon);

    const int rc =
        instance_listen(daemon->config->history, &daemon->instance, &daemon->listener, err);
    if (rc < 0)
        stop_listening(daemon);
    return rc;
}

static void daemon_clear(struct daemon *daemon)
{
    monitor_clear(&daemon->monitor);
    stop_listening(daemon);
    claim_clear(&daemon->instance);
    descriptor_drop(&daemon->signals);
}

/* This and the next give false when the exchange is over, for better or worse. */
static bool receive(struct daemon *daemon, struct client *client)
{
    const ssize_t got = read(client->fd, client->request + client->received,
                             sizeof client->request - client->received);

    if (got <= 0)
        return got < 0 && errno == EAGAIN;
    client->received += (size_t)got;

    const enum request request = request_parse(client->request, client->received);
    if (request == REQUEST_PARTIAL || request == REQUEST_GARBLED)
        return request == REQUEST_PARTIAL;
    if (request == REQUEST_SYNC && claim_stands(&daemon->instance))
        monitor_sync(&daemon->monitor);

    json_t *reply = status_json(&daemon->monitor, daemon->listener.path);
    client->reply = json_dumps(reply, JSON_COMPACT);
    json_decref(reply);
    return client->reply != NULL;
}

static bool respond(struct client *client)
{
    const char *rest = client->reply + client->sent;
    const ssize_t put = send(client->fd, rest, strlen(rest), MSG_NOSIGNAL);

    if (put < 0)
        return errno == EAGAIN;
    client->sent += (size_t)put;
    return rest[put] != '\0';
}

static void attend(struct daemon *daemon, struct client *client)
{
    if ((!client->reply && !receive(daemon, client)) || (client->reply && !respond(client)))
        dismiss(client);
}

/* One at a time, so that a flood of them cannot keep the loop from its other work. */
static void admit(struct daemon *daemon, int64_t now_ns)
{
    AUTO_CLOSE int fd = accept4(daemon->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct client *place = &daemon->clients[0];

    if (fd < 0 || !socket_trusts(fd))
        return;
    for (size_t i = 1; i < CLIENTS_MAX; i++)
        if (daemon->clients[i].deadline_ns < place->deadline_ns)
            place = &daemon->clients[i];
    dismiss(place);
    place->fd = descriptor_take(&fd);
    place->deadline_ns = now_ns + PATIENCE_NS;
    attend(daemon, place);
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
        (rc = start_listening(daemon, err)) < 0)
        return rc;
    return monitor_open(daemon->config, &daemon->monitor, err);
}

/* Cleaners and logouts remove files. Fails if the history's folder is gone, or has a new daemon. */
static int take_step(struct daemon *daemon, bool woken, struct error *err)
{
    const bool claimed = claim_stands(&daemon->instance);
    const int rc = claimed ? 0 : instance_take(daemon->config->history, &daemon->instance, err);

    if (rc < 0)
        return rc;
    monitor_step(&daemon->monitor, woken);
    if (!claimed || !claim_stands(&daemon->listener))
        monitor_note(&daemon->monitor, TASK_SOCKET, start_listening(daemon, err), err);
    return 0;
}

static void wait_for_work(const struct daemon *daemon, struct pollfd fds[static POLL_COUNT])
{
    const struct monitor *monitor = &daemon->monitor;
    const int64_t now_ns = clock_monotonic_ns();
    int64_t until_ns = monitor->look_due_ns;

    for (size_t i = 0; i < POLL_COUNT; i++)
        fds[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (size_t i = 0; i < CLIENTS_MAX; i++) {
        const struct client *client = &daemon->clients[i];

        if (!client->deadline_ns)
            continue;
        fds[i] = (struct pollfd){.fd = client->fd, .events = client->reply ? POLLOUT : POLLIN};
        if (client->deadline_ns < until_ns)
            until_ns = client->deadline_ns;
    }
    if (daemon->listener.path)
        fds[POLL_LISTENER].fd = daemon->listener.fd;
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
            return monitor_finish(&daemon->monitor, err);

        const int64_t now_ns = clock_monotonic_ns();
        for (size_t i = 0; i < CLIENTS_MAX; i++) {
            if (fds[i].revents)
                attend(daemon, &daemon->clients[i]);
            if (now_ns >= daemon->clients[i].deadline_ns)
                dismiss(&daemon->clients[i]);
        }
        if (fds[POLL_LISTENER].revents)
            admit(daemon, now_ns);
        if (fds[POLL_TRIPWIRE].revents || now_ns >= daemon->monitor.look_due_ns) {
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
