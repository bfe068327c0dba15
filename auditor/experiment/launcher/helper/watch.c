#include "auditor/experiment/launcher/helper/watch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <search.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "auditor/experiment/launcher/helper/links.h"
#include "probes/program/file_watch_log.h"

/* The headers may be older than the kernel. The versions are those that brought each. */
#define RESPONSE_CONTINUE 1U                   /* 5.5 */
#define CALL_OPENAT2 437                       /* 5.6 */
#define FILTER_WAIT_KILLABLE (1U << 5)         /* 5.19 */
#define LISTENER_SET_FLAGS _IOW('!', 4, __u64) /* 6.6 */
#define LISTENER_SAME_CPU 1UL

enum {
    NONE = -1,
    TEXT_BYTES = 2 * PATH_MAX,
};

/* A system call, and the places of its arguments. */
static const struct call {
    int number;
    int folder, path, flags;
    enum watch_record kind; /* if it has no flags */
} calls[] = {
    {SYS_openat, 0, 1, 2, WATCH_READ},          {CALL_OPENAT2, 0, 1, 2, WATCH_READ},
    {SYS_execve, NONE, 0, NONE, WATCH_EXECUTE}, {SYS_execveat, 0, 1, NONE, WATCH_EXECUTE},
    {SYS_renameat2, 2, 3, NONE, WATCH_CREATE},  {SYS_linkat, 2, 3, NONE, WATCH_CREATE},
#ifdef SYS_renameat
    {SYS_renameat, 2, 3, NONE, WATCH_CREATE},
#endif
#ifdef SYS_open
    {SYS_open, NONE, 0, 1, WATCH_READ},         {SYS_creat, NONE, 0, NONE, WATCH_CREATE},
    {SYS_rename, NONE, 1, NONE, WATCH_CREATE},  {SYS_link, NONE, 1, NONE, WATCH_CREATE},
#endif
};

#define CALL_COUNT (sizeof calls / sizeof *calls)

struct watcher {
    int log_fd, give_up_signal;
    int listener; /* -1 if there is none */
    sem_t ready;
    bool unprivileged; /* setuid programs would get no privileges */
    uint32_t arch; /* of the first call, which is our own; others number their calls otherwise */
    void *logged;
};

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void log_record(struct watcher *watcher, enum watch_record kind, const char *text)
{
    char record[TEXT_BYTES + 1], *copy;

    snprintf(record, sizeof record, "%c%s", kind, text);
    if (!*text || tfind(record, &watcher->logged, by_text))
        snprintf(record, sizeof record, "%c", WATCH_AGAIN);
    else if ((copy = strdup(record)))
        tsearch(copy, &watcher->logged, by_text);
    if (write(watcher->log_fd, record, strlen(record) + 1) < 0)
        kill(getpid(), watcher->give_up_signal);
}

static void refuse(struct watcher *watcher, const char *cause, const char *detail)
{
    char reason[TEXT_BYTES];

    snprintf(reason, sizeof reason, "%s (%.*s)", cause, PATH_MAX, detail);
    log_record(watcher, WATCH_REFUSED, reason);
    kill(getpid(), watcher->give_up_signal);
}

/* Reads as much as is mapped there. */
static bool peek(pid_t pid, uint64_t address, void *out, size_t bytes)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct iovec theirs = {(void *)(uintptr_t)address, bytes};

    return process_vm_readv(pid, &(struct iovec){out, bytes}, 1, &theirs, 1, 0) > 0;
}

/* Where /proc/PID/NAME leads; empty if it cannot be read. */
static void follow(pid_t pid, const char *name, char out[static PATH_MAX])
{
    char link[64];

    snprintf(link, sizeof link, "/proc/%d/%s", (int)pid, name);

    const ssize_t length = readlink(link, out, PATH_MAX - 1);
    out[length > 0 ? length : 0] = '\0';
}

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Empty for what is no file, or means another one in each process. */
static void make_absolute(pid_t pid, int folder_fd, const char *name, char out[static TEXT_BYTES])
{
    char folder[PATH_MAX] = "", link[32] = "cwd";

    if (folder_fd != AT_FDCWD)
        snprintf(link, sizeof link, "fd/%d", folder_fd);
    if (*name != '/')
        follow(pid, link, folder);
    snprintf(out, TEXT_BYTES, "%s%s%s", folder, *folder && *name ? "/" : "", name);
    if (*out != '/' || starts(out, "/proc/") || starts(out, "/sys/") ||
        (starts(out, "/dev/") && !starts(out, "/dev/shm/")))
        *out = '\0';
}

static enum watch_record kind_of_open(const char *program, uint64_t flags)
{
    if (flags & (O_TRUNC | O_EXCL))
        return WATCH_CREATE;
    if (flags & (O_ACCMODE | O_CREAT))
        return WATCH_UPDATE;
    return *program && strcmp(strrchr(program, '/'), "/git") == 0 ? WATCH_READ_BY_GIT : WATCH_READ;
}

static bool gains_privileges(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 &&
           ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
            (geteuid() != 0 && ((file.st_mode & S_ISGID && file.st_gid != getegid()) ||
                                getxattr(path, "security.capability", NULL, 0) > 0)));
}

/* Its calls have other numbers, so the filter lets them pass. */
static bool has_other_word_size(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char ident[EI_NIDENT] = "";
    const bool is_elf = read(fd, ident, sizeof ident) > 0 && starts(ident, ELFMAG);

    close(fd);
    return is_elf && (ident[EI_CLASS] == ELFCLASS64) != (sizeof(long) == sizeof(int64_t));
}

/* Gives whether the call may go on. */
static bool observe(struct watcher *watcher, pid_t pid, const struct seccomp_data *data)
{
    const struct call *call = calls;
    char name[PATH_MAX] = "", path[TEXT_BYTES], program[PATH_MAX];

    while (call->number != data->nr)
        call++;

    uint64_t flags = call->flags == NONE ? 0 : data->args[call->flags];
    if (!peek(pid, data->args[call->path], name, sizeof name - 1) ||
        (call->number == CALL_OPENAT2 && !peek(pid, flags, &flags, sizeof flags))) {
        if (errno != EFAULT && errno != ESRCH)
            log_record(watcher, WATCH_MISSED, "the system hides one of its processes from others");
        return true;
    }
    make_absolute(pid, call->folder == NONE ? AT_FDCWD : (int)data->args[call->folder], name, path);
    if (call->kind == WATCH_EXECUTE && watcher->unprivileged && gains_privileges(path)) {
        refuse(watcher, "it starts a program that would lose its privileges", path);
        return false;
    }
    if (call->kind == WATCH_EXECUTE && has_other_word_size(path))
        log_record(watcher, WATCH_MISSED, "it starts a program with another word size");
    follow(pid, "exe", program);

    const enum watch_record kind = call->flags == NONE ? call->kind : kind_of_open(program, flags);
    log_record(watcher, kind, flags & O_PATH ? "" : path);
    if (kind != WATCH_EXECUTE && *path)
        links_note(pid, program, kind, name, path);
    return true;
}

static void *serve(void *context)
{
    struct watcher *watcher = context;

    TEMP_FAILURE_RETRY(sem_wait(&watcher->ready));
    while (watcher->listener >= 0) {
        struct seccomp_notif held = {0};

        if (ioctl(watcher->listener, SECCOMP_IOCTL_NOTIF_RECV, &held) < 0) {
            if (errno == EINTR || errno == ENOENT) /* a signal took the call back */
                continue;
            break;
        }
        watcher->arch = watcher->arch ? watcher->arch : held.data.arch;

        const bool goes_on = (pid_t)held.pid == getpid() || held.data.arch != watcher->arch ||
                             observe(watcher, (pid_t)held.pid, &held.data);
        struct seccomp_notif_resp answer = {
            .id = held.id, .error = goes_on ? 0 : -EPERM, .flags = goes_on ? RESPONSE_CONTINUE : 0};
        if (ioctl(watcher->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) < 0 && errno == EINVAL)
            break;
    }
    if (watcher->listener >= 0) {
        refuse(watcher, "that needs Linux 5.5", strerror(errno));
        close(watcher->listener);
    }
    return NULL;
}

/* Gives the listener, or -1. It affects only this thread, and what that starts. */
static int install_filter(void)
{
    struct sock_filter steps[CALL_COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALL_COUNT + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    const struct sock_fprog program = {CALL_COUNT + 3, steps};
    /* Before 5.16, a filter would also turn on the mitigations of speculation. */
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;

    for (size_t i = 0; i < CALL_COUNT; i++)
        steps[i + 1] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
                                                    (uint32_t)calls[i].number, CALL_COUNT - i, 0);

    const long fd =
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | FILTER_WAIT_KILLABLE, &program);
    return (int)(fd < 0 && errno == EINVAL
                     ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program)
                     : fd);
}

void watch_start(int log_fd, int give_up_signal)
{
    static struct watcher watcher;
    sigset_t all, usual;
    pthread_t thread;

    watcher = (struct watcher){.log_fd = log_fd, .give_up_signal = give_up_signal, .listener = -1};
    fcntl(log_fd, F_SETFD, FD_CLOEXEC);
    sem_init(&watcher.ready, 0, 0);
    /* The thread comes first, so that it is not filtered, and it takes no signal. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    errno = pthread_create(&thread, NULL, serve, &watcher);
    if (errno == 0 && (watcher.listener = install_filter()) < 0 && errno == EACCES) {
        watcher.unprivileged = prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0;
        watcher.listener = install_filter();
    }
    if (watcher.listener < 0)
        refuse(&watcher, "the system grants no seccomp listener", strerror(errno));
    else
        ioctl(watcher.listener, LISTENER_SET_FLAGS, LISTENER_SAME_CPU);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    sem_post(&watcher.ready);
}
