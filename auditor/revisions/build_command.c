#include "auditor/revisions/build_command.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/revisions/git.h"
#include "core/base/clock.h"

/*
 * The build is a session of its own, with a guard that ends it all when our end of its standard
 * input closes. Otherwise the build of a killed benchvet would write into the next one's folder.
 */
static const char guarded[] = "exec 3<&0 </dev/null; "
                              "( { read -r _ <&3; kill 0; } >/dev/null 2>&1 & ); "
                              "exec /bin/sh -c \"$1\" 3<&-";

enum {
    TAIL_BYTES = 800, /* what an error has room for */
    TAIL_LINES = 15,
    TICK_MS = 100,
};

static int start(const char *command, const char *folder, const struct pairs *variables, int input,
                 int output, pid_t *out)
{
    const char *const argv[] = {"/bin/sh", "-c", guarded, "sh", command, NULL};
    AUTO(strlist) struct strlist environment = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;

    /* Of two settings of a variable, a shell takes the last. */
    git_environment(&environment);
    strlist_add_owned(&environment, xasprintf("PWD=%s", folder));
    if (variables)
        pairs_list(variables, &environment);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, folder);

    const int code =
        posix_spawn(out, argv[0], &actions, &attributes, (char *const *)argv, environment.items);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return -code;
}

/* Reads once, and keeps the end. Gives the number of bytes: 0 at the end, -1 if none came. */
static ssize_t read_tail(int fd, int timeout_ms, struct strbuf *tail)
{
    char chunk[65536]; /* all that a pipe holds */
    const ssize_t got = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0
                            ? read(fd, chunk, sizeof chunk)
                            : -1;

    for (ssize_t i = 0; i < got; i++)
        if (chunk[i])
            strbuf_add_char(tail, chunk[i] == '\r' ? (char)'\n' : chunk[i]);
    if (tail->length > TAIL_BYTES) {
        memmove(tail->data, tail->data + tail->length - TAIL_BYTES, TAIL_BYTES);
        strbuf_truncate(tail, TAIL_BYTES);
    }
    return got;
}

/* The last lines that are not empty, joined by `separator`. */
static char *last_lines(const struct strbuf *tail, size_t most, const char *separator)
{
    AUTO(strlist) struct strlist lines = {0};
    AUTO_FREE char *text = xstrdup(strbuf_text(tail));

    /* Untrimmed, so that a compiler's caret stays under its place. */
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            strlist_add(&lines, line);
    /* Of a full tail, the first line has lost its start. */
    const size_t whole = lines.count - (tail->length == TAIL_BYTES && lines.count > 1);
    const size_t shown = whole < most ? whole : most;

    return shown ? strlist_join(&(struct strlist){lines.items + lines.count - shown, shown},
                                separator)
                 : xstrdup("");
}

static int refuse(int status, const struct strbuf *tail, struct error *err)
{
    AUTO_FREE char *lines = last_lines(tail, TAIL_LINES, "\n  ");

    return error_set(err, -BUILD_FAILED, "it %s %d%s%s",
                     WIFSIGNALED(status) ? "was killed by signal" : "exited with status",
                     WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status),
                     *lines ? ", and its output ends:\n  " : ", and printed nothing", lines);
}

static int follow(pid_t pid, int output, int *guard, const struct build_watch *watch,
                  struct error *err)
{
    const int64_t started_ns = clock_monotonic_ns();
    AUTO(strbuf) struct strbuf tail = {0};
    int status = 0;
    pid_t ended;

    while ((ended = waitpid(pid, &status, WNOHANG)) == 0) {
        if (read_tail(output, TICK_MS, &tail) == 0)
            clock_sleep_ns(NS_PER_MS);

        AUTO_FREE char *line = last_lines(&tail, 1, "");
        if (*guard >= 0 && !watch->proceed(watch->context, clock_monotonic_ns() - started_ns, line))
            descriptor_drop(guard);
    }
    if (ended < 0)
        return error_errno(err, "cannot wait for the build");
    if (*guard < 0)
        return error_set(err, EINTR, "it was interrupted");
    read_tail(output, 0, &tail);
    return status == 0 ? 0 : refuse(status, &tail, err);
}

int build_command_run(const char *command, const char *folder, const struct build_watch *watch,
                      struct error *err)
{
    int input[2] = {-1, -1}, output[2] = {-1, -1};
    int rc = pipe2(input, O_CLOEXEC) < 0 || pipe2(output, O_CLOEXEC) < 0 ? -errno : 0;
    AUTO_CLOSE int guard = input[1];
    AUTO_CLOSE int reader = output[0];
    pid_t pid = 0;

    if (rc == 0)
        rc = start(command, folder, watch->variables, input[0], output[1], &pid);
    descriptor_drop(&input[0]);
    descriptor_drop(&output[1]);
    if (rc < 0)
        return error_set(err, -rc, "cannot start /bin/sh in %s: %s", folder, strerror(-rc));
    return follow(pid, reader, &guard, watch, err);
}
