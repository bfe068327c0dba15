#include "auditor/experiment/launcher/client.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "probes/machine/fields.h"

/* Well within a socket's buffer, so that no write is still waiting when the commands run. */
#define REQUEST_BYTES_MAX (128 * 1024)

struct launcher {
    pid_t pid;
    int socket;
    uint32_t serial;
    struct strbuf text; /* the commands of the next request */
    uint32_t commands;
    struct launch_answer answer;
    uint32_t taken;
};

/* Not posix_spawn: glibc's leaves two of its own signals ignored, and commands would inherit that.
 */
static pid_t spawn(const char *path, int socket, bool aslr_off)
{
    AUTO_FREE char *number = xasprintf("%d", socket);
    char *const no_variables[] = {NULL}; /* a preload is meant for the command, not for this */
    const pid_t pid = fork();
    sigset_t all;

    if (pid != 0)
        return pid;
    /* Until it has its handlers, a signal to the whole job would kill it. */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    fcntl(socket, F_SETFD, 0);
    execle(path, LAUNCHER_NAME, number, aslr_off ? LAUNCHER_NO_ASLR : "", NULL, no_variables);
    _exit(127);
}

static int receive(const struct launcher *launcher, void *message, size_t bytes, struct error *err)
{
    if (TEMP_FAILURE_RETRY(recv(launcher->socket, message, bytes, MSG_WAITALL)) == (ssize_t)bytes)
        return 0;
    return error_set(err, EPIPE, "%s has gone; did the command kill its parent?", LAUNCHER_NAME);
}

static int pin(const struct launcher *launcher, const struct cpuset *cpus, struct error *err)
{
    struct cpuset granted = {0};

    if (sched_setaffinity(launcher->pid, sizeof *cpus, (const cpu_set_t *)cpus) == 0)
        sched_getaffinity(launcher->pid, sizeof granted, (cpu_set_t *)&granted);

    const struct cpuset refused = cpuset_minus(cpus, &granted);
    AUTO_FREE char *listed = cpuset_format(&refused);
    if (*listed)
        return error_set(
            err, EINVAL,
            "CPU %s is offline or outside this process's cpuset; choose others with --cpus",
            listed);
    return 0;
}

static int await_greeting(const struct launcher *launcher, const char *path, struct error *err)
{
    struct launch_greeting greeting;

    if (receive(launcher, &greeting, sizeof greeting, err) < 0 ||
        greeting.protocol != LAUNCHER_PROTOCOL)
        return error_set(err, EPROTO,
                         "%s does not start, or belongs to another benchvet; install it again",
                         path);
    if (greeting.aslr_errno)
        return error_set(
            err, greeting.aslr_errno,
            "cannot turn ASLR off: %s; a container's seccomp profile may forbid it, so "
            "lift that or leave out --aslr off",
            strerror(greeting.aslr_errno));
    return 0;
}

int launcher_start(const struct cpuset *cpus, bool aslr_off, struct launcher **out,
                   struct error *err)
{
    AUTO_FREE char *path = NULL;
    int ends[2];
    int rc = helper_find(LAUNCHER_NAME, &path, err);

    if (rc < 0)
        return rc;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot make a socket for %s", path);

    SCOPED(launcher) launcher = xcalloc(1, sizeof *launcher);
    launcher->socket = ends[0];
    launcher->pid = spawn(path, ends[1], aslr_off);
    rc = launcher->pid < 0 ? error_errno(err, "cannot start %s", path) : 0;
    close(ends[1]);
    if (rc == 0)
        rc = await_greeting(launcher, path, err);
    if (rc == 0 && cpus && cpuset_count(cpus))
        rc = pin(launcher, cpus, err);
    if (rc == 0)
        *out = TAKE(launcher);
    return rc;
}

void launcher_free(struct launcher *launcher)
{
    if (!launcher)
        return;
    close(launcher->socket);
    if (launcher->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(launcher->pid, NULL, 0));
    strbuf_clear(&launcher->text);
    free(launcher);
}

pid_t launcher_pid(const struct launcher *launcher)
{
    return launcher->pid;
}

int launcher_fd(const struct launcher *launcher)
{
    return launcher->socket;
}

static void add_strings(struct strbuf *text, const struct strlist *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        strbuf_add_bytes(text, strings->items[i], strlen(strings->items[i]) + 1);
}

bool launcher_add(struct launcher *launcher, const char *path, const struct strlist *arguments,
                  const struct strlist *environment)
{
    struct strbuf *text = &launcher->text;
    struct launch_command command = {(uint32_t)arguments->count, (uint32_t)environment->count, 0};
    const size_t start = text->length;

    strbuf_add_bytes(text, &command, sizeof command);
    strbuf_add_bytes(text, path, strlen(path) + 1);
    add_strings(text, arguments);
    add_strings(text, environment);
    if (launcher->commands == LAUNCH_COMMANDS_MAX || (start && text->length > REQUEST_BYTES_MAX)) {
        strbuf_truncate(text, start);
        return false;
    }
    command.text_bytes = (uint32_t)(text->length - start - sizeof command);
    memcpy(text->data + start, &command, sizeof command);
    launcher->commands++;
    return true;
}

int launcher_send(struct launcher *launcher, const struct launch *launch, struct error *err)
{
    struct strbuf *text = &launcher->text;

    launcher->serial = launcher->serial % LAUNCH_SERIAL_MASK + 1;
    struct launch_request request = {.timeout_ns = launch->timeout_ns,
                                     .serial = launcher->serial,
                                     .commands = launcher->commands,
                                     .keep_strays = launch->keep_strays};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof launch->streams)] = {0};
    struct iovec parts[] = {{&request, sizeof request}, {text->data, text->length}};
    struct msghdr message = {.msg_iov = parts,
                             .msg_iovlen = ARRAY_LEN(parts),
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = (struct cmsghdr *)control;

    *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof launch->streams),
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), launch->streams, sizeof launch->streams);

    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(launcher->socket, &message, MSG_NOSIGNAL));
    size_t done = (size_t)sent - sizeof request;
    const bool whole = sent >= (ssize_t)sizeof request &&
                       fd_write_all(launcher->socket, text->data + done, text->length - done) == 0;

    strbuf_truncate(text, 0);
    launcher->commands = 0;
    return whole ? 0 : error_errno(err, "cannot reach %s", LAUNCHER_NAME);
}

int launcher_receive(struct launcher *launcher, struct error *err)
{
    launcher->taken = launcher->answer.count = 0;
    return receive(launcher, &launcher->answer, sizeof launcher->answer, err);
}

size_t launcher_results_left(const struct launcher *launcher)
{
    return launcher->answer.count - launcher->taken;
}

struct launch_result launcher_take_result(struct launcher *launcher)
{
    return launcher->answer.results[launcher->taken++];
}

void launcher_abort(struct launcher *launcher, int signal)
{
    const union sigval value = {.sival_int = launch_abort_value(launcher->serial, signal)};

    sigqueue(launcher->pid, LAUNCHER_ABORT_SIGNAL, value);
}

/* A child whose exec fails has had no memory but the launcher's. */
int64_t launcher_memory_floor_bytes(struct launcher *launcher)
{
    const struct strlist none = {0};
    const struct launch launch = {.streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                                  .keep_strays = true};

    launcher_add(launcher, "", &none, &none);
    if (launcher_send(launcher, &launch, NULL) < 0 || launcher_receive(launcher, NULL) < 0)
        return 0;
    return launcher_take_result(launcher).usage.ru_maxrss * INT64_C(1024);
}
