/*
 * The launcher: it starts and times commands for benchvet. It is a program of its own, with only
 * libc, because a child's peak memory starts from that of its parent.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "auditor/experiment/launcher/helper/execute.h"
#include "auditor/experiment/launcher/helper/links.h"
#include "auditor/experiment/launcher/helper/watch.h"
#include "core/base/clock.h"

#define QUICK_NS (20 * NS_PER_MS)

enum {
    CPUS_MAX = 8192 /* the kernel's largest NR_CPUS */
};

static int set_cpus(uint32_t first, uint32_t count)
{
    cpu_set_t mask[CPUS_MAX / CPU_SETSIZE] = {0};

    for (uint32_t i = 0; i < count; i++)
        CPU_SET_S(first + i, sizeof mask, mask);
    return sched_setaffinity(0, sizeof mask, mask);
}

static int set_switch(enum launch_switch which, bool on)
{
    if (which == LAUNCH_ASLR) {
        const unsigned long randomised =
            (unsigned long)personality(0xffffffff) & ~(unsigned long)ADDR_NO_RANDOMIZE;

        return personality(on ? randomised : randomised | ADDR_NO_RANDOMIZE);
    }
    if (which == LAUNCH_THP)
        return prctl(PR_SET_THP_DISABLE, on ? 0UL : 1UL, 0UL, 0UL, 0UL);
    /* A mitigation is on when the speculation is disabled. */
    return prctl(PR_SET_SPECULATION_CTRL,
                 which == LAUNCH_SSBD ? PR_SPEC_STORE_BYPASS : PR_SPEC_INDIRECT_BRANCH,
                 on ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0UL, 0UL);
}

/* Takes them on, for the command to inherit. False leaves the cause in errno. */
static bool adopt(const struct launch_conditions *conditions)
{
    for (enum launch_switch which = 0; which < LAUNCH_SWITCH_COUNT; which++) {
        if (conditions->set[which] && set_switch(which, conditions->on[which]) < 0)
            return false;
    }
    return conditions->cpu_count == 0 ||
           set_cpus(conditions->first_cpu, conditions->cpu_count) == 0;
}

/* Makes the descriptors that come with the request this process's standard streams. */
static bool receive_request(int socket, struct launch_request *request)
{
    int streams[LAUNCH_STREAMS];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof streams)];
    struct iovec body = {request, sizeof *request};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};

    /* Asleep in recvmsg, it would also be woken each time that benchvet reads a result. */
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, -1));
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_WAITALL)) != (ssize_t)sizeof *request)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    if (!rights || rights->cmsg_len != CMSG_LEN(sizeof streams))
        return false;
    memcpy(streams, CMSG_DATA(rights), sizeof streams);
    for (int fd = 0; fd < LAUNCH_STREAMS; fd++) {
        dup2(streams[fd], fd);
        close(streams[fd]);
    }
    return true;
}

static bool receive_bytes(int socket, void *destination, size_t bytes)
{
    char *text = destination;

    while (bytes) {
        ssize_t got = TEMP_FAILURE_RETRY(read(socket, text, bytes));

        if (got <= 0)
            return false;
        text += got;
        bytes -= (size_t)got;
    }
    return true;
}

/* Points `list` at the `count` strings that follow the one at `text`. Returns the last of them. */
static char *list_strings(char *text, char **list, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        text += strlen(text) + 1;
        list[i] = text;
    }
    list[count] = NULL;
    return text;
}

/* "" is the directory that the launcher started in. */
static bool enter(const char *directory)
{
    static int home_fd = -1;

    if (!*directory)
        return home_fd < 0 || fchdir(home_fd) == 0;
    if (home_fd < 0)
        home_fd = open(".", O_PATH | O_CLOEXEC);
    return chdir(directory) == 0;
}

/* Reads the next command, and executes it unless `out` is NULL. */
static bool take_command(int socket, const struct launch_request *request,
                         struct launch_result *out)
{
    struct launch_command command;

    if (!receive_bytes(socket, &command, sizeof command))
        return false;

    const size_t pointers = (size_t)command.argument_count + command.variable_count + 2;
    char **arguments = malloc(pointers * sizeof *arguments + command.text_bytes);
    const bool received =
        arguments && receive_bytes(socket, arguments + pointers, command.text_bytes);

    if (received && out) {
        char **variables = arguments + command.argument_count + 1;
        char *directory = (char *)(arguments + pointers);
        char *path = directory + strlen(directory) + 1;

        list_strings(list_strings(path, arguments, command.argument_count), variables,
                     command.variable_count);
        *out = enter(directory) && adopt(&command.conditions)
                   ? execute(request, path, arguments, variables)
                   : (struct launch_result){.exec_errno = errno};
    }
    free(arguments);
    return received;
}

/* Anything else is for benchvet to see before another command runs. */
static bool was_uneventful(const struct launch_result *result)
{
    return result->wait_status == 0 && !result->exec_errno && !result->timed_out &&
           !result->aborted && !result->strays && result->wall_ns < QUICK_NS &&
           lseek(STDERR_FILENO, 0, SEEK_END) == 0;
}

/* `has_strays`: whether the last execution left a process running; it is brought up to date. */
static bool serve(int socket, int null_fd, bool *has_strays)
{
    const int64_t stray_cpu_ns = *has_strays ? execute_tend_strays(socket) : 0;
    struct launch_answer answer = {0};
    struct launch_request request;

    if (!receive_request(socket, &request))
        return false;
    for (uint32_t i = 0; i < request.commands && i < LAUNCH_COMMANDS_MAX; i++) {
        const bool due = i == 0 || (answer.count == i && was_uneventful(&answer.results[i - 1]));

        if (!take_command(socket, &request, due ? &answer.results[i] : NULL))
            return false;
        answer.count += due;
        *has_strays = due ? answer.results[i].strays > 0 : *has_strays;
    }
    answer.results[0].orphan_cpu_ns += stray_cpu_ns;
    for (int fd = 0; fd < LAUNCH_STREAMS; fd++)
        dup2(null_fd, fd);
    return TEMP_FAILURE_RETRY(send(socket, &answer, sizeof answer, MSG_NOSIGNAL)) > 0;
}

int main(int argc, char **argv)
{
    const int32_t protocol = LAUNCHER_PROTOCOL;
    const int socket = argc > 1 ? (int)strtol(argv[1], NULL, 10) : -1;
    const int log_fd = argc > 2 ? (int)strtol(argv[2], NULL, 10) : -1;
    const int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (socket < LAUNCH_STREAMS || fcntl(socket, F_SETFD, FD_CLOEXEC) < 0 || null_fd < 0) {
        fputs(LAUNCHER_NAME " is started by benchvet, and is of no use by itself\n", stderr);
        return 2;
    }
    execute_prepare();
    links_begin(argc > 3 ? argv[3] : "");
    if (log_fd >= 0)
        watch_start(log_fd, GIVE_UP_SIGNAL);
    if (send(socket, &protocol, sizeof protocol, MSG_NOSIGNAL) < 0)
        return 2;
    for (bool has_strays = false; serve(socket, null_fd, &has_strays);)
        continue;
    return 0;
}
