#include "probes/program/capture.h"

#include <fcntl.h>
#include <poll.h>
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

/* To its end. Returns whether that was reached. */
static bool read_output(const struct capture_request *request, int fd, struct strbuf *out)
{
    const size_t most_bytes =
        out->length + (request->output_max_bytes ? request->output_max_bytes : OUTPUT_MAX_BYTES);
    struct pollfd watched[] = {{.fd = fd, .events = POLLIN},
                               {.fd = request->stop_fd ? *request->stop_fd : -1, .events = POLLIN}};
    char chunk[16384];

    for (;;) {
        if (poll(watched, ARRAY_LEN(watched), -1) < 0 && errno == EINTR)
            continue;

        const ssize_t got = watched[1].revents ? -1 : read(fd, chunk, sizeof chunk);
        if (got <= 0 || out->length + (size_t)got > most_bytes)
            return got == 0;
        strbuf_add_bytes(out, chunk, (size_t)got);
    }
}

int capture_output(const struct capture_request *request, struct strbuf *out)
{
    int ends[2];
    int status;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    pid_t pid = start(request, ends[1]);
    close(ends[1]);

    const bool is_whole = read_output(request, ends[0], out);
    close(ends[0]);
    if (pid < 0)
        return -1;
    if (!is_whole)
        kill(pid, SIGTERM);
    while (waitpid(pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return is_whole && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
