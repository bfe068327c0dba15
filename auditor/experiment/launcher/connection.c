#include "auditor/experiment/launcher/connection.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"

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

static int await_greeting(const struct connection *connection, const char *path, struct error *err)
{
    struct launch_greeting greeting;

    if (receive(connection, &greeting, sizeof greeting, err) < 0 ||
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

int connection_open(struct connection *connection, const struct cpuset *cpus, bool aslr_off,
                    struct error *err)
{
    AUTO_FREE char *path = NULL;
    int ends[2];
    int rc = helper_find(LAUNCHER_NAME, &path, err);

    *connection = (struct connection){.socket = -1};
    if (rc < 0)
        return rc;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(err, "cannot make a socket for %s", path);
    connection->socket = ends[0];
    connection->pid = spawn(path, ends[1], aslr_off);
    rc = connection->pid < 0 ? error_errno(err, "cannot start %s", path) : 0;
    close(ends[1]);
    if (rc == 0)
        rc = await_greeting(connection, path, err);
    return rc == 0 && cpus && cpuset_count(cpus) ? pin(connection, cpus, err) : rc;
}

void connection_close(struct connection *connection)
{
    descriptor_drop(&connection->socket);
    if (connection->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(connection->pid, NULL, 0));
}

static void add_string(struct strbuf *text, const char *string)
{
    strbuf_add_bytes(text, string, strlen(string) + 1);
}

struct strbuf connection_pack(const char *path, const char *directory,
                              const struct strlist *arguments, const struct strlist *environment,
                              const struct launch_conditions *conditions)
{
    struct launch_command command = {.argument_count = (uint32_t)arguments->count,
                                     .variable_count = (uint32_t)environment->count,
                                     .conditions = *conditions};
    struct strbuf text = {0};

    strbuf_add_bytes(&text, &command, sizeof command);
    add_string(&text, directory ? directory : "");
    add_string(&text, path);
    for (size_t i = 0; i < arguments->count; i++)
        add_string(&text, arguments->items[i]);
    for (size_t i = 0; i < environment->count; i++)
        add_string(&text, environment->items[i]);
    command.text_bytes = (uint32_t)(text.length - sizeof command);
    memcpy(text.data, &command, sizeof command);
    return text;
}

int connection_send(struct connection *connection, struct launch_request request,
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

int connection_receive(const struct connection *connection, struct launch_answer *out,
                       struct error *err)
{
    return receive(connection, out, sizeof *out, err);
}

void connection_abort(const struct connection *connection, int signal)
{
    const union sigval value = {.sival_int = launch_abort_value(connection->serial, signal)};

    sigqueue(connection->pid, LAUNCHER_ABORT_SIGNAL, value);
}
