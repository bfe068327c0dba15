#include "auditor/tune/holder.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/tune/hold.h"
#include "auditor/tune/plan.h"
#include "core/base/text.h"

static void add_option(struct strlist *argv, const char *name, char *value)
{
    if (*value)
        strlist_add_owned(argv, xasprintf("--%s=%s", name, value));
    free(value);
}

static int build_command(const struct tune_request *request, struct strlist *argv,
                         struct error *err)
{
    char *program = realpath("/proc/self/exe", NULL);

    if (!program)
        return error_errno(err, "cannot find benchvet's own file, to start it as root");
    if (geteuid() != 0) {
        strlist_add(argv, "sudo");
        strlist_add(argv, "--");
    }
    strlist_add_owned(argv, program);
    strlist_add(argv, "hold");
    add_option(argv, "cpus", cpuset_format(&request->cpus));
    add_option(argv, "with", tune_topics_format(request->with));
    add_option(argv, "without", tune_topics_format(request->without));
    add_option(argv, "vary", tune_topics_format(request->vary));
    if (request->shield)
        strlist_add(argv, "--shield");
    return 0;
}

/* Our ends of the pipes close on exec, so no benchmark can keep the machine tuned. */
static int spawn(struct holder *holder, const struct strlist *argv, struct error *err)
{
    int lifeline[2] = {-1, -1}, reports[2] = {-1, -1};
    /* Unlike a pipe, a socket can be written to without the risk of SIGPIPE. */
    const bool piped = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, lifeline) == 0 &&
                       pipe2(reports, O_CLOEXEC) == 0;
    AUTO_CLOSE int its_input = lifeline[0];
    AUTO_CLOSE int its_output = reports[1];
    AUTO_CLOSE int our_output = lifeline[1];
    AUTO_CLOSE int our_input = reports[0];
    posix_spawn_file_actions_t actions;
    pid_t pid;

    if (!piped || !(holder->reports = fdopen(our_input, "r")))
        return error_errno(err, "cannot make a pipe for `--tune`");
    descriptor_take(&our_input);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, its_input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, its_output, STDOUT_FILENO);

    const int code = posix_spawnp(&pid, argv->items[0], &actions, NULL, argv->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = code;
    if (code != 0)
        return error_errno(err,
                           "`--tune` needs root: run `benchvet tune` as root beforehand instead, "
                           "as %s cannot be started",
                           argv->items[0]);
    holder->pid = pid;
    holder->lifeline_fd = descriptor_take(&our_output);
    return 0;
}

/* Reads reports up to `awaited`. Gives -EPIPE, without a message, if they end before it. */
static int await(const struct holder *holder, const char *awaited, struct strlist *notes,
                 struct error *err)
{
    char buffer[sizeof(struct error) + sizeof HOLD_ERROR];

    for (;;) {
        if (!fgets(buffer, sizeof buffer, holder->reports)) {
            if (feof(holder->reports) || errno != EINTR)
                return -EPIPE;
            clearerr(holder->reports);
            continue;
        }

        const char *line = text_trim(buffer);
        if (text_equal(line, awaited))
            return 0;
        if (text_starts(line, HOLD_ERROR))
            return error_set(err, EIO, "%s", text_after(line, HOLD_ERROR));
        if (notes && text_starts(line, HOLD_NOTE))
            strlist_add(notes, text_after(line, HOLD_NOTE));
    }
}

int holder_start(const struct tune_request *request, struct holder *holder, struct strlist *notes,
                 struct error *err)
{
    AUTO(tune_steps) struct tune_steps rehearsed = {0};
    AUTO(strlist) struct strlist argv = {0};
    /* A rehearsal, so that nobody is asked for a password in vain. */
    int rc = plan_tuning(&sysroot_live, request, &rehearsed, err);
    if (rc == 0)
        rc = build_command(request, &argv, err);
    if (rc == 0)
        rc = spawn(holder, &argv, err);
    if (rc == 0)
        rc = await(holder, HOLD_TUNED, notes, err);
    if (rc == -EPIPE)
        return error_set(err, EPERM,
                         "`--tune` could not become root; allow it in sudo, or run "
                         "`benchvet tune` as root beforehand");
    return rc;
}

/* `rc` is the holder's last answer. */
static int reap(struct holder *holder, int rc, struct error *err)
{
    descriptor_drop(&holder->lifeline_fd);
    while (waitpid(holder->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    holder->pid = 0;
    if (rc == -EPIPE)
        return error_set(err, EPIPE,
                         "the process that held the tuning was killed, so the machine may still "
                         "be tuned; `sudo benchvet tune --restore` brings it back");
    return rc;
}

int holder_switch(struct holder *holder, const char *switches, struct error *err)
{
    AUTO_FREE char *line = xasprintf(HOLD_SWITCH "%s\n", switches);

    if (!holder->pid)
        return error_set(err, EPIPE, "the machine is no longer tuned");

    const int rc = send(holder->lifeline_fd, line, strlen(line), MSG_NOSIGNAL) < 0
                       ? -EPIPE
                       : await(holder, HOLD_TUNED, NULL, err);

    return rc < 0 ? reap(holder, rc, err) : 0;
}

int holder_stop(struct holder *holder, struct error *err)
{
    if (!holder->pid)
        return 0;
    descriptor_drop(&holder->lifeline_fd);
    return reap(holder, await(holder, HOLD_RESTORED, NULL, err), err);
}

void holder_clear(struct holder *holder)
{
    holder_stop(holder, NULL);
    if (holder->reports)
        fclose(TAKE(holder->reports));
}
