#include "auditor/experiment/launcher/client.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditor/experiment/launcher/connection.h"
#include "auditor/experiment/process/interrupt.h"
#include "core/base/clock.h"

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

struct launcher {
    struct connection connection;
    struct streams *streams; /* of the latest execution */
    bool
        reusable; /* they are quiet and untouched; opening others would be much of a short sample */

    struct held held[LAUNCH_COMMANDS_MAX];
    size_t held_count, held_bytes;
    int64_t held_ns;
    struct launch_request request; /* what the held ones have in common */
};

int launcher_start(const struct cpuset *cpus, bool aslr_off, struct launcher **out,
                   struct error *err)
{
    SCOPED(launcher) launcher = xcalloc(1, sizeof *launcher);
    const int rc = connection_open(&launcher->connection, cpus, aslr_off, err);

    if (rc == 0)
        *out = TAKE(launcher);
    return rc;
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
    return (struct launch_request){
        .timeout_ns = launch->timeout_ns, .commands = 1, .keep_strays = launch->keep_strays};
}

static struct strbuf pack(const struct launch *launch)
{
    return connection_pack(launch->path, launch->directory, launch->arguments, launch->environment,
                           &launch->conditions);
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
    const int rc = connection_receive(&launcher->connection, out, err);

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
    const int rc = launcher_settle(launcher, err);

    return rc < 0 ? rc
                  : send_request(launcher, &launch->streams, request_for(launch), &command, err);
}

bool launcher_has_ended(const struct launcher *launcher, int wait_ms)
{
    return poll(&(struct pollfd){.fd = launcher->connection.socket, .events = POLLIN}, 1, wait_ms) >
           0;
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

/* A child whose exec fails has had no memory but the launcher's. */
int64_t launcher_memory_floor_bytes(struct launcher *launcher)
{
    const struct strlist none = {0};
    const struct launch launch = {
        .path = "", .arguments = &none, .environment = &none, .keep_strays = true};
    struct launched launched;

    if (launcher_execute(launcher, &launch, &launched, NULL) != 0)
        return 0;
    return launched.result.usage.ru_maxrss * INT64_C(1024);
}

int launcher_adopt(struct launcher *launcher, const struct launch_conditions *conditions,
                   bool *out_refused, struct error *err)
{
    const struct strlist none = {0};
    const struct launch launch = {
        .path = "", .arguments = &none, .environment = &none, .conditions = *conditions};
    struct launched launched;
    const int rc = launcher_execute(launcher, &launch, &launched, err);

    /* The command does not exist, so ENOENT means that all steps before it worked. */
    if (rc == 0)
        *out_refused = launched.result.exec_errno != ENOENT;
    return rc;
}
