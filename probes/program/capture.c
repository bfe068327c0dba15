#include "probes/program/capture.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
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

/* Not posix_spawn, which cannot make the program end when we are killed. */
static pid_t start(const struct capture_request *request, int output)
{
    AUTO_CLOSE int input = open_input(request->input);
    AUTO_CLOSE int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const pid_t pid = input < 0 ? -1 : fork();

    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (dup2(output, STDOUT_FILENO) >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(request->with_stderr ? output : null, STDERR_FILENO) >= 0 &&
        (!request->folder || chdir(request->folder) == 0))
        execvpe(request->argv[0], (char *const *)request->argv, request->environment);
    raise(SIGKILL); /* it is to have no exit status */
    _exit(1);
}

int capture_output(const struct capture_request *request, struct strbuf *out)
{
    int ends[2];
    int status;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    pid_t pid = start(request, ends[1]);
    close(ends[1]);
    int rc = fd_read_all(
        ends[0], request->output_max_bytes ? request->output_max_bytes : OUTPUT_MAX_BYTES, out);
    close(ends[0]);
    if (pid < 0)
        return -1;
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return rc == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
