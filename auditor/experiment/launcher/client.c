#include "auditor/experiment/launcher/client.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/experiment/process/interrupt.h"
#include "core/base/clock.h"
#include "core/base/files.h"

#define HELD_NS (20 * NS_PER_MS)

enum {
    PUMP_INTERVAL_MS = 500,
    AWAITED_MAX = 2,
    /* Well within a socket's buffer, so that no write is still waiting when the commands run. */
    HELD_BYTES_MAX = 128 * 1024,
};

struct held {
    struct strbuf command; /* as the protocol has it */
    struct launch_listener listener;
};

/* The launcher's process. */
struct connection {
    pid_t pid;
    int socket;
    uint32_t serial;
};

struct launcher {
    struct connection connection;
    struct connection usual; /* set aside while a watching process stands in; else its pid is 0 */
    struct cpuset cpus;
    bool aslr_off;
    struct streams *streams; /* of the latest execution */
    bool reusable; /* they are quiet and untouched; new ones would be much of a short sample */

    struct held held[LAUNCH_COMMANDS_MAX];
    size_t held_count, held_bytes;
    int64_t held_ns;
    struct launch_request request; /* what the held ones have in common */
};

/* Not posix_spawn: glibc's leaves two of its own signals ignored, which commands would inherit. */
static pid_t spawn(const char *path, int socket, const struct file_watch *watch)
{
    const int log_fd = watch ? watch->log_fd : -1;
    AUTO_FREE char *number = xasprintf("%d", socket);
    AUTO_FREE char *log = xasprintf("%d", log_fd);
    char *const no_variables[] = {NULL}; /* a preload is meant for the command, not for this */
    const pid_t pid = fork();
    sigset_t all;

    if (pid != 0)
        return pid;
    /* Until it has its handlers, a signal to the whole job would kill it. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    fcntl(socket, F_SETFD, 0);
    fcntl(log_fd, F_SETFD, 0);
    execle(path, LAUNCHER_NAME, number, log, watch && watch->links ? watch->links : "", NULL,
           no_variables);
    _exit(127);
}

static int receive(const struct connection *connection, void *message, size_t bytes,
                   struct error *err)
{
    if (TEMP_FAILURE_RETRY(recv(connection->socket, message, bytes, MSG_WAITALL)) == (ssize_t)bytes)
        return 0;
    return error_set(err, EPIPE, "%s has gone; did the command kill its parent?", LAUNCHER_NAME);
}

static int pin(const struct connection *connection, const struct cpuset *cpus, struct error *err)
{
    struct cpuset granted = {0};

    if (sched_setaffinity(connection->pid, sizeof *cpus, (const cpu_set_t *)cpus) == 0)
        sched_getaffinity(connection->pid, sizeof granted, (cpu_set_t *)&granted);

    const struct cpuset refused = cpuset_minus(cpus, &granted);
    AUTO_FREE char *listed = cpuset_format(&refused);
    if (*listed)
        return error_set(
            err, EINVAL,
            "CPU %s is offline or outside this process's cpuset; choose others with --cpus",
            listed);
    return 0;
}

/* Close it after a failure too. */
static int connection_open(struct launcher *launcher, const struct file_watch *watch,
                           struct error *err)
{
    struct connection *connection = &launcher->connection;
    AUTO_FREE char *path = NULL;
    const unsigned long persona = (unsigned long)personality(0xffffffff);
    int32_t protocol;
    int ends[2];
    int rc = helper_find(LAUNCHER_NAME, &path, err);

    *connection = (struct connection){.socket = -1};
    if (rc < 0)
        return rc;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot make a socket for %s", path);
    connection->socket = ends[0];
    if (launcher->aslr_off && personality(persona | ADDR_NO_RANDOMIZE) < 0)
        rc = error_set(err, EPERM,
                       "cannot turn ASLR off: %s; a container's seccomp profile may forbid it, so "
                       "lift that or leave out --aslr off",
                       strerror(errno));
    else if ((connection->pid = spawn(path, ends[1], watch)) < 0)
        rc = error_errno(err, "cannot start %s", path);
    if (launcher->aslr_off)
        personality(persona); /* only the launcher is to inherit it */
    close(ends[1]);
    if (rc == 0 &&
        (receive(connection, &protocol, sizeof protocol, err) < 0 || protocol != LAUNCHER_PROTOCOL))
        rc = error_set(err, EPROTO,
                       "%s does not start, or belongs to another benchvet; install it again", path);
    return rc == 0 && cpuset_count(&launcher->cpus) ? pin(connection, &launcher->cpus, err) : rc;
}

static void connection_close(struct connection *connection)
{
    descriptor_drop(&connection->socket);
    if (connection->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(connection->pid, NULL, 0));
}

static void add_string(struct strbuf *text, const char *string)
{
    strbuf_add_bytes(text, string, strlen(string) + 1);
}

/* One command of a request. */
static struct strbuf pack(const struct launch *launch)
{
    const struct strlist *arguments = launch->arguments, *environment = launch->environment;
    struct launch_command command = {.argument_count = (uint32_t)arguments->count,
                                     .variable_count = (uint32_t)environment->count,
                                     .conditions = launch->conditions};
    struct strbuf text = {0};

    strbuf_add_bytes(&text, &command, sizeof command);
    add_string(&text, launch->directory ? launch->directory : "");
    add_string(&text, launch->path);
    for (size_t i = 0; i < arguments->count; i++)
        add_string(&text, arguments->items[i]);
    for (size_t i = 0; i < environment->count; i++)
        add_string(&text, environment->items[i]);
    command.text_bytes = (uint32_t)(text.length - sizeof command);
    memcpy(text.data, &command, sizeof command);
    return text;
}

/* Starts the commands. The socket becomes readable when they have ended. */
static int connection_send(struct connection *connection, struct launch_request request,
                           const int streams[static LAUNCH_STREAMS], const struct strbuf *commands,
                           struct error *err)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(LAUNCH_STREAMS * sizeof(int))] = {0};
    struct iovec parts[] = {{&request, sizeof request}, {commands->data, commands->length}};
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = ARRAY_LEN(parts),
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = (struct cmsghdr *)control;

    request.serial = connection->serial = connection->serial % LAUNCH_SERIAL_MASK + 1;
    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(LAUNCH_STREAMS * sizeof(int)),
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), streams, LAUNCH_STREAMS * sizeof(int));

    const ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(connection->socket, &message, MSG_NOSIGNAL));
    const size_t done = (size_t)sent - sizeof request;
    if (sent < (ssize_t)sizeof request ||
        fd_write_all(connection->socket, commands->data + done, commands->length - done) < 0)
        return error_errno(err, "cannot reach %s", LAUNCHER_NAME);
    return 0;
}

/* Has the running command's tree sent `signal` (0: none), and killed if it stays. */
static void connection_abort(const struct connection *connection, int signal)
{
    const union sigval value = {.sival_int = launch_abort_value(connection->serial, signal)};

    sigqueue(connection->pid, LAUNCHER_ABORT_SIGNAL, value);
}

int launcher_start(const struct cpuset *cpus, bool aslr_off, struct launcher **out,
                   struct error *err)
{
    SCOPED(launcher) launcher = xcalloc(1, sizeof *launcher);

    launcher->cpus = cpus ? *cpus : (struct cpuset){0};
    launcher->aslr_off = aslr_off;

    const int rc = connection_open(launcher, NULL, err);
    if (rc == 0)
        *out = TAKE(launcher);
    return rc;
}

static void end_watch(struct launcher *launcher)
{
    if (!launcher->usual.pid)
        return;
    connection_close(&launcher->connection);
    launcher->connection = launcher->usual;
    launcher->usual.pid = 0;
}

/* Forgets the first `count` of the held commands, and any that is no longer wanted. */
static void drop_held(struct launcher *launcher, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < launcher->held_count; i++) {
        struct held *held = &launcher->held[i];

        if (i >= count && held->listener.is_wanted(held->listener.context)) {
            launcher->held[kept++] = *held;
        } else {
            strbuf_clear(&held->command);
            free(held->listener.context);
        }
    }
    launcher->held_count = kept;
}

void launcher_free(struct launcher *launcher)
{
    if (!launcher)
        return;
    drop_held(launcher, SIZE_MAX);
    end_watch(launcher);
    connection_close(&launcher->connection);
    streams_free(launcher->streams);
    free(launcher);
}

pid_t launcher_pid(const struct launcher *launcher)
{
    return launcher->connection.pid;
}

static struct launch_request request_for(const struct launch *launch)
{
    /* A stray could open nothing once its watcher is gone. */
    return (struct launch_request){.timeout_ns = launch->timeout_ns,
                                   .commands = 1,
                                   .keep_strays = launch->keep_strays && !launch->watch,
                                   .times_wakeup = launch->times_wakeup};
}

static int send_request(struct launcher *launcher, const struct streams_request *streams,
                        struct launch_request request, const struct strbuf *commands,
                        struct error *err)
{
    const bool quiet = streams_request_is_quiet(streams);
    int fds[LAUNCH_STREAMS], rc = 0;

    if (!quiet || !launcher->reusable) {
        streams_free(TAKE(launcher->streams));
        rc = streams_open(streams, &launcher->streams, err);
    }
    launcher->reusable = quiet && rc == 0;
    if (rc < 0)
        return rc;
    streams_for_command(launcher->streams, fds);
    interrupt_take_resumption(); /* a pause between executions does no harm */
    return connection_send(&launcher->connection, request, fds, commands, err);
}

/* Returns when all have answered. */
static int wait_for(struct launcher *const *launchers, size_t count, struct error *err)
{
    struct pollfd watched[1 + AWAITED_MAX * (1 + STREAMS_RELAYS)] = {
        {.fd = interrupt_fd(), .events = POLLIN}};
    struct pollfd *answers = watched + 1;
    int forward;

    for (size_t i = 0; i < count; i++) {
        answers[i] = (struct pollfd){.fd = launchers[i]->connection.socket, .events = POLLIN};
        streams_watch(launchers[i]->streams, answers + count + i * STREAMS_RELAYS);
    }
    for (size_t left = count; left;) {
        if (poll(watched, 1 + count * (1 + STREAMS_RELAYS), PUMP_INTERVAL_MS) < 0 && errno != EINTR)
            return error_errno(err, "cannot wait for the command");
        for (size_t i = 0; i < count; i++) {
            left -= answers[i].revents != 0;
            answers[i] = answers[i].revents ? (struct pollfd){.fd = -1} : answers[i];
        }

        const bool aborts = left && watched[0].revents && interrupt_take(&forward);
        for (size_t i = 0; left && i < count; i++) {
            if (aborts)
                connection_abort(&launchers[i]->connection, forward);
            streams_pump(launchers[i]->streams);
        }
    }
    return 0;
}

static int take_answer(struct launcher *launcher, struct launch_answer *out, struct error *err)
{
    const int rc = receive(&launcher->connection, out, sizeof *out, err);

    end_watch(launcher);
    if (rc < 0)
        return rc;
    launcher->reusable = launcher->reusable && !out->results[out->count - 1].strays &&
                         streams_untouched(launcher->streams);
    return streams_finish(launcher->streams, err);
}

/* The launcher ends its answer at an interrupt, so only the last result can be cut short. */
static struct launched launched_of(const struct launcher *launcher,
                                   const struct launch_answer *answer, size_t index)
{
    return (struct launched){answer->results[index], launcher->streams,
                             index + 1 == answer->count && interrupt_signal()};
}

/* Has the launcher execute the held commands, as far as it will in one go. */
static int execute_held(struct launcher *launcher, const struct streams_request *streams,
                        struct error *err)
{
    AUTO(strbuf) struct strbuf commands = {0};
    struct launch_answer answer = {0};

    for (size_t i = 0; i < launcher->held_count; i++)
        strbuf_add_bytes(&commands, launcher->held[i].command.data,
                         launcher->held[i].command.length);
    launcher->request.commands = (uint32_t)launcher->held_count;

    int rc = send_request(launcher, streams, launcher->request, &commands, err);
    if (rc == 0)
        rc = wait_for(&launcher, 1, err);
    if (rc == 0)
        rc = take_answer(launcher, &answer, err);
    for (size_t i = 0; rc == 0 && i < answer.count; i++) {
        const struct launched launched = launched_of(launcher, &answer, i);

        launcher->held[i].listener.ended(launcher->held[i].listener.context, &launched);
    }
    drop_held(launcher, rc < 0 ? SIZE_MAX : answer.count);
    return rc;
}

int launcher_settle(struct launcher *launcher, struct error *err)
{
    int rc = 0;

    launcher->held_bytes = 0;
    launcher->held_ns = 0;
    drop_held(launcher, 0);
    while (rc == 0 && launcher->held_count)
        rc = execute_held(launcher, &(struct streams_request){0}, err);
    return rc;
}

int launcher_submit(struct launcher *launcher, const struct launch *launch,
                    struct launch_listener listener, struct error *err)
{
    const struct held held = {pack(launch), listener};
    const bool may_wait = launch->expected_ns > 0 && launch->expected_ns < HELD_NS / 2 &&
                          streams_request_is_quiet(&launch->streams);
    const bool joins = may_wait && launcher->held_count < LAUNCH_COMMANDS_MAX &&
                       launcher->held_ns + launch->expected_ns <= HELD_NS &&
                       launcher->held_bytes + held.command.length <= HELD_BYTES_MAX;
    const int rc = joins ? 0 : launcher_settle(launcher, err);

    launcher->held[launcher->held_count++] = held;
    launcher->request = request_for(launch);
    if (rc < 0 || !joins)
        drop_held(launcher, rc < 0 ? SIZE_MAX : 0);
    if (!may_wait)
        return launcher->held_count ? execute_held(launcher, &launch->streams, err) : rc;
    launcher->held_bytes += held.command.length;
    launcher->held_ns += launch->expected_ns;
    return rc;
}

int launcher_begin(struct launcher *launcher, const struct launch *launch, struct error *err)
{
    AUTO(strbuf) struct strbuf command = pack(launch);
    int rc = launcher_settle(launcher, err);

    if (rc == 0 && launch->watch) {
        launcher->usual = launcher->connection;
        if ((rc = connection_open(launcher, launch->watch, err)) < 0)
            end_watch(launcher);
    }
    return rc < 0 ? rc
                  : send_request(launcher, &launch->streams, request_for(launch), &command, err);
}

bool launcher_has_ended(const struct launcher *launcher, int wait_ms)
{
    return poll(&(struct pollfd){.fd = launcher->connection.socket, .events = POLLIN}, 1, wait_ms) >
           0;
}

const struct streams *launcher_streams(const struct launcher *launcher)
{
    return launcher->streams;
}

int launcher_finish(struct launcher *launcher, struct launched *out, struct error *err)
{
    struct launch_answer answer = {0};

    if (!launcher_has_ended(launcher, 0))
        connection_abort(&launcher->connection, SIGTERM);

    const int rc = take_answer(launcher, &answer, err);
    if (rc == 0)
        *out = launched_of(launcher, &answer, 0);
    return rc;
}

static int execute_all(struct launcher *const *launchers, const struct launch *launches,
                       size_t count, struct launched *out, struct error *err)
{
    struct launch_answer answer = {0};
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = launcher_begin(launchers[i], &launches[i], err);
    if (rc == 0)
        rc = wait_for(launchers, count, err);
    for (size_t i = 0; rc == 0 && i < count; i++)
        if ((rc = take_answer(launchers[i], &answer, err)) == 0)
            out[i] = launched_of(launchers[i], &answer, 0);
    return rc;
}

int launcher_execute(struct launcher *launcher, const struct launch *launch, struct launched *out,
                     struct error *err)
{
    return execute_all(&launcher, launch, 1, out, err);
}

int launchers_execute_together(struct launcher *const launchers[static 2],
                               const struct launch launches[static 2],
                               struct launched out[static 2], struct error *err)
{
    return execute_all(launchers, launches, 2, out, err);
}

/* Goes through all the steps of an execution, up to an exec that finds no program. */
static int rehearse(struct launcher *launcher, struct launch launch, struct launched *out,
                    struct error *err)
{
    launch.path = "";
    launch.arguments = launch.environment = &(const struct strlist){0};
    return launcher_execute(launcher, &launch, out, err);
}

/* A child whose exec fails has had no memory but the launcher's. */
int64_t launcher_memory_floor_bytes(struct launcher *launcher)
{
    struct launched launched = {0};

    rehearse(launcher, (struct launch){.keep_strays = true}, &launched, NULL);
    return launched.result.usage.ru_maxrss * INT64_C(1024);
}

int launcher_adopt(struct launcher *launcher, const struct launch_conditions *conditions,
                   bool *out_refused, struct error *err)
{
    struct launched launched;
    const int rc = rehearse(launcher, (struct launch){.conditions = *conditions}, &launched, err);

    if (rc == 0)
        *out_refused = launched.result.exec_errno != ENOENT;
    return rc;
}
