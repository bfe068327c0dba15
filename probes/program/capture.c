#include "probes/program/capture.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"

enum {
    OUTPUT_MAX_BYTES = 64 << 20
};

static pid_t start(const struct capture_request *request, int output)
{
    posix_spawn_file_actions_t actions;
    pid_t pid;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (request->folder)
        posix_spawn_file_actions_addchdir_np(&actions, request->folder);
    if (request->with_stderr)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int rc = posix_spawnp(&pid, request->argv[0], &actions, NULL, (char *const *)request->argv,
                          request->environment);
    posix_spawn_file_actions_destroy(&actions);
    return rc == 0 ? pid : -1;
}

int capture_output(const struct capture_request *request, struct strbuf *out)
{
    int ends[2];
    int status;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    pid_t pid = start(request, ends[1]);
    close(ends[1]);
    int rc = fd_read_all(ends[0], OUTPUT_MAX_BYTES, out);
    close(ends[0]);
    if (pid < 0)
        return -1;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return rc == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
