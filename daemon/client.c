#include "daemon/client.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "daemon/instance.h"
#include "daemon/status.h"

#define STATUS_PATIENCE_NS (5 * NS_PER_S)
#define SYNC_PATIENCE_NS NS_PER_S
#define STOP_PATIENCE_NS (20 * NS_PER_S)
#define RETRY_NS (10 * NS_PER_MS)

bool daemon_is_running(const char *history)
{
    struct instance_owner daemon;

    return instance_find(history, &daemon);
}

static int read_reply(int fd, int64_t deadline_ns, struct strbuf *out)
{
    for (;;) {
        const int rc = fd_read_all(fd, REPLY_LIMIT_BYTES - out->length, out);
        const int64_t left_ns = deadline_ns - clock_monotonic_ns();
        struct pollfd readable = {.fd = fd, .events = POLLIN};

        if (rc != -EAGAIN)
            return rc;
        if (left_ns <= 0)
            return -ETIMEDOUT;
        poll(&readable, 1, (int)(left_ns / NS_PER_MS) + 1);
    }
}

static int exchange(const char *socket_path, enum request request, int64_t deadline_ns,
                    json_t **out)
{
    AUTO_CLOSE int fd = socket_connect(socket_path);
    AUTO(strbuf) struct strbuf reply = {0};
    const char *line = request_lines[request];

    if (fd < 0)
        return descriptor_take(&fd);
    if (send(fd, line, strlen(line), MSG_NOSIGNAL) < 0)
        return error_negative(errno);

    const int rc = read_reply(fd, deadline_ns, &reply);
    if (rc < 0)
        return rc;
    *out = reply_parse(strbuf_text(&reply), reply.length);
    return *out ? 0 : -EPROTO;
}

/* Keeps trying, as the daemon may be starting or stopping. Leaves `*out` NULL if there is none. */
static int ask(const char *history, enum request request, int64_t patience_ns, json_t **out,
               struct error *err)
{
    const int64_t deadline_ns = clock_monotonic_ns() + patience_ns;
    struct instance_owner daemon;

    for (*out = NULL; instance_find(history, &daemon); clock_sleep_ns(RETRY_NS)) {
        const int rc = exchange(daemon.socket_path, request, deadline_ns, out);

        if (rc == 0)
            break;
        if (rc == -EACCES)
            return error_set(err, EACCES,
                             "the daemon of %s (pid %d) is another user's; ask as that user",
                             history, daemon.pid);
        if (clock_monotonic_ns() >= deadline_ns)
            return error_set(err, -rc,
                             "the daemon (pid %d) does not answer: %s; `benchvet daemon stop` "
                             "ends it",
                             daemon.pid, strerror(-rc));
    }
    return 0;
}

int daemon_status(const char *history, json_t **out, struct error *err)
{
    const int rc = ask(history, REQUEST_STATUS, STATUS_PATIENCE_NS, out, err);

    if (rc < 0 || *out)
        return rc;
    *out = json_document();
    json_put(*out, "running", json_false());
    json_put_text(*out, "history", history);
    json_put(*out, "findings", json_array());
    return 0;
}

size_t daemon_sync(const char *history)
{
    json_t *status;

    ask(history, REQUEST_SYNC, SYNC_PATIENCE_NS, &status, NULL);

    const json_int_t waiting = json_integer_value(json_object_get(status, "pending_events"));
    json_decref(status);
    return waiting > 0 ? (size_t)waiting : 0;
}

int daemon_stop(const char *history, pid_t *out_pid, struct error *err)
{
    const int64_t deadline_ns = clock_monotonic_ns() + STOP_PATIENCE_NS;
    struct instance_owner daemon, now;

    *out_pid = 0;
    if (!instance_find(history, &daemon))
        return 0;
    if (!daemon.pid)
        return error_set(err, ESRCH, "the daemon runs outside this container; stop it there");
    if (kill(daemon.pid, SIGTERM) < 0 && errno != ESRCH)
        return error_errno(err, "cannot stop the daemon (pid %d)", daemon.pid);
    kill(daemon.pid, SIGCONT);
    while (instance_find(history, &now) && now.pid == daemon.pid) {
        if (clock_monotonic_ns() >= deadline_ns)
            return error_set(err, ETIMEDOUT, "the daemon does not end; `kill -KILL %d` forces it",
                             daemon.pid);
        clock_sleep_ns(RETRY_NS);
    }
    *out_pid = daemon.pid;
    return 0;
}
