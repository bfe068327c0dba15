#include "probes/program/capture.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"

enum {
    OUTPUT_MAX_BYTES = 64 << 20
};

/* Gives a file to read it from, or -1. */
static int open_input(const struct strlist *input)
{
    AUTO_CLOSE int fd =
        input ? memfd_create("input", MFD_CLOEXEC) : open("/dev/null", O_RDONLY | O_CLOEXEC);

    for (size_t i = 0; input && i < input->count; i++)
        if (fd_write_all(fd, input->items[i], strlen(input->items[i]) + 1) < 0)
            return -1;
    lseek(fd, 0, SEEK_SET);
    return descriptor_take(&fd);
}

static pid_t start(const struct capture_request *request, int output)
{
    posix_spawn_file_actions_t actions;
    AUTO_CLOSE int input = open_input(request->input);
    pid_t pid;

    if (input < 0)
        return -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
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
