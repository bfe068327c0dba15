#include "auditor/experiment/lock/lock.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "auditor/experiment/lock/lock_file.h"
#include "auditor/experiment/lock/lock_marks.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/machine/task_stat.h"

/* The pids of the enclosing holders, for commands that are no longer their descendants. */
#define HOLDERS_VARIABLE "BENCHVET_LOCK_HOLDERS"

enum {
    ANCESTORS_MAX = 256,
    COMMAND_SHOWN_BYTES = 100,
};

struct lock {
    struct lock_file file;
};

bool lock_peek(struct lock_holder *out)
{
    AUTO(lock_file) struct lock_file file = {.fd = -1};

    if (lock_file_open(0, false, &file, NULL) < 0 || !lock_find_holder(file.fd, 0, out))
        return false;
    out->cpus = lock_find_cpus(file.fd);
    return true;
}

/* The start of /proc/PID/NAME, terminated; gives its length. */
static size_t process_read(pid_t pid, const char *name, char *out, size_t size)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/%s", pid, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t got = fd < 0 ? 0 : read(fd, out, size - 1);
    const size_t length = got > 0 ? (size_t)got : 0;

    out[length] = '\0';
    return length;
}

static pid_t process_parent(pid_t pid)
{
    char line[1024];
    struct task_stat task;

    process_read(pid, "stat", line, sizeof line);
    return task_stat_parse(line, &task) ? task.parent : 0;
}

static void describe_process(pid_t pid, struct strbuf *text)
{
    AUTO_FREE char *folder = xasprintf("/proc/%d", pid);
    char words[COMMAND_SHOWN_BYTES + 1];
    const size_t length = process_read(pid, "cmdline", words, sizeof words);
    char *command = words + (path_name(words) - words);
    struct stat status;

    if (length == 0 || stat(folder, &status) < 0) {
        strbuf_printf(text, "process %d", pid);
        return;
    }
    for (size_t i = 0; i < length; i++) {
        if (words[i] == '\0')
            words[i] = ' ';
    }
    strbuf_printf(text, "`%s%s` (pid %d, user ", text_trim(command),
                  length == COMMAND_SHOWN_BYTES ? "..." : "", pid);

    const struct passwd *user = getpwuid(status.st_uid);
    if (user)
        strbuf_printf(text, "%s)", user->pw_name);
    else
        strbuf_printf(text, "%u)", status.st_uid);
}

char *lock_holder_describe(const struct lock_holder *holder)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (holder->pid)
        describe_process(holder->pid, &text);
    else
        strbuf_add(&text, "another process");
    if (holder->since_ns)
        strbuf_printf(&text, " since %s", format_time_local(holder->since_ns).text);
    return text_printable(strbuf_text(&text));
}

static char *describe_current_holder(int fd)
{
    struct lock_holder holder = {0};

    /* One that has only just taken the lock needs a moment to put up its name. */
    if (!lock_find_holder(fd, 0, &holder)) {
        clock_sleep_ns(20 * NS_PER_MS);
        lock_find_holder(fd, 0, &holder);
    }
    return lock_holder_describe(&holder);
}

/* Ancestry finds a holder across `sudo` and `env -i`; the variable, across a container or fork. */
static bool held_by_encloser(int fd)
{
    AUTO(strlist) struct strlist listed = {0};
    const char *variable = getenv(HOLDERS_VARIABLE);
    struct lock_holder holder;
    int64_t pid;

    if (!lock_find_holder(fd, 0, &holder))
        return false;
    strlist_split(&listed, variable ? variable : "", ",");
    for (size_t i = 0; i < listed.count; i++) {
        if (parse_i64(listed.items[i], &pid) && pid > 0 && lock_find_holder(fd, pid, &holder))
            return true;
    }
    pid = getppid();
    for (int i = 0; i < ANCESTORS_MAX && pid > 0; i++, pid = process_parent((pid_t)pid)) {
        if (lock_find_holder(fd, pid, &holder) && holder.pid == pid)
            return true;
    }
    return false;
}

static void wake_up(int number)
{
    (void)number;
}

/* An earlier experiment of this process has caught these, and they must still end the wait. */
static int flock_interruptibly(int fd, int operation)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction before[ARRAY_LEN(ending)];

    for (size_t i = 0; i < ARRAY_LEN(ending); i++) {
        sigaction(ending[i], NULL, &before[i]);

        struct sigaction action = before[i];
        action.sa_flags &= ~SA_RESTART;
        sigaction(ending[i], &action, NULL);
    }

    const int rc = flock(fd, operation) == 0 ? 0 : -errno;
    for (size_t i = 0; i < ARRAY_LEN(ending); i++)
        sigaction(ending[i], &before[i], NULL);
    return rc;
}

static int flock_until(int fd, int operation, int64_t deadline_ns)
{
    const int64_t left_ns = deadline_ns - clock_monotonic_ns() + NS_PER_US;
    /* It repeats, in case the first signal comes before flock has begun to wait. */
    const struct itimerval timer = {
        .it_value = {left_ns / NS_PER_S, left_ns % NS_PER_S / NS_PER_US},
        .it_interval = {0, 10 * NS_PER_MS / NS_PER_US},
    };
    struct sigaction old_action;
    sigset_t alarm_only, old_mask;

    if (left_ns < NS_PER_US)
        return -ETIMEDOUT;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake_up}, &old_action);
    sigprocmask(SIG_UNBLOCK, &alarm_only, &old_mask);
    setitimer(ITIMER_REAL, &timer, NULL);

    const int rc = flock_interruptibly(fd, operation);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    sigaction(SIGALRM, &old_action, NULL);
    return rc == -EINTR && clock_monotonic_ns() >= deadline_ns ? -ETIMEDOUT : rc;
}

static void tell_of_wait(int fd, const struct lock_request *request)
{
    if (!request->notify || request->timeout_ns == 0)
        return;

    AUTO_FREE char *holder = describe_current_holder(fd);
    AUTO_FREE char *text = xasprintf("waiting up to %s for the lock, held by %s",
                                     format_duration(request->timeout_ns).text, holder);
    request->notify(request->context, text);
}

/*
 * flock would let overlapping shared work keep a benchmark out for ever, so that stands back for
 * one that waits. This polls only while the lock is shared: behind a benchmark, flock sleeps.
 */
static int wait_for_turn(int fd, bool shared, int64_t deadline_ns)
{
    const int64_t pause_ns = 50 * NS_PER_MS;
    int rc = flock_until(fd, shared ? LOCK_SH : LOCK_EX, deadline_ns);

    while (rc == 0 && shared && lock_find_waiter(fd)) {
        flock(fd, LOCK_UN);
        clock_sleep_ns(pause_ns);
        rc = flock_until(fd, LOCK_SH, deadline_ns);
    }
    return rc;
}

static int acquire(const struct lock_file *file, const struct lock_request *request,
                   int64_t deadline_ns, struct error *err)
{
    const bool shared = request->shared;
    int rc = -EWOULDBLOCK;

    if (!shared || !lock_find_waiter(file->fd))
        rc = flock(file->fd, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ? 0 : -errno;
    if (rc == -EWOULDBLOCK) {
        lock_mark_waiter(file->fd, !shared);
        tell_of_wait(file->fd, request);
        rc = wait_for_turn(file->fd, shared, deadline_ns);
        lock_mark_waiter(file->fd, false);
    }
    if (rc == -ETIMEDOUT) {
        AUTO_FREE char *holder = describe_current_holder(file->fd);

        return error_set(err, ETIMEDOUT,
                         "the lock %s is still held by %s; a longer `--lock-timeout` waits for it",
                         file->path, holder);
    }
    if (rc == -EINTR)
        return error_set(err, EINTR, "interrupted while waiting for the lock");
    errno = -rc;
    return rc < 0 ? error_errno(err, "cannot lock %s", file->path) : 0;
}

int lock_take(const struct lock_request *request, struct lock **out, struct error *err)
{
    const int64_t longest_ns = INT64_MAX / 2;
    const int64_t deadline_ns =
        clock_monotonic_ns() +
        (request->timeout_ns < longest_ns ? request->timeout_ns : longest_ns);
    SCOPED(lock) lock = xcalloc(1, sizeof *lock);
    struct lock_file *file = &lock->file;

    file->fd = -1;
    for (unsigned depth = 0;; lock_file_clear(file)) {
        int rc = lock_file_open(depth, true, file, err);

        if (rc < 0 && depth > 0)
            break; /* the enclosing holder still keeps everyone else out */
        if (rc < 0)
            return rc;
        if (held_by_encloser(file->fd)) {
            depth++;
            continue;
        }
        if (file->note && request->notify)
            request->notify(request->context, file->note);
        rc = acquire(file, request, deadline_ns, err);
        if (rc < 0)
            return rc;
        if (lock_file_current(file)) {
            lock_mark_holder(file->fd, request->shared);
            break;
        }
    }
    *out = TAKE(lock);
    return 0;
}

void lock_announce_cpus(const struct lock *lock, const struct cpuset *cpus)
{
    if (lock)
        lock_mark_cpus(lock->file.fd, cpus);
}

void lock_environment(const struct lock *lock, struct pairs *environment)
{
    const char *outer = getenv(HOLDERS_VARIABLE);
    AUTO_FREE char *holders = xasprintf("%s%s%d", outer ? outer : "", outer ? "," : "", getpid());

    if (lock)
        pairs_set(environment, HOLDERS_VARIABLE, holders);
}

void lock_free(struct lock *lock)
{
    if (!lock)
        return;
    /* Closing would not do while a forked child has a copy of the descriptor. */
    if (lock->file.fd >= 0)
        flock(lock->file.fd, LOCK_UN);
    lock_file_clear(&lock->file);
    free(lock);
}
