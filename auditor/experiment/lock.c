#define _FILE_OFFSET_BITS 64

#include "auditor/experiment/lock.h"

#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "auditor/experiment/process/interrupt.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/machine/task_stat.h"

/* The pids of the enclosing holders, for commands that are no longer their descendants. */
#define HOLDERS_VARIABLE "BENCHVET_LOCK_HOLDERS"

#define DEFAULT_TIMEOUT_NS (600 * NS_PER_S)

/*
 * Holders and waiters mark themselves with POSIX read locks on ranges of the file. Those need only
 * a read-only descriptor and end with their process, so there is no content to go stale or to
 * overwrite a planted file with. A process does not see its own marks, and loses them when it
 * closes any descriptor of the file.
 *
 * Byte N stands for CPU N, and the one after them for somebody who waits to hold the lock alone. A
 * holder's "nameplate" starts at pid * NAMEPLATE_SPAN + seconds since 1970, and its length tells
 * the kind of lock.
 */
#define NAMEPLATE_SPAN (INT64_C(1) << 36)

enum {
    WAITER_BYTE = CPUSET_MAX,
    NAMEPLATE_EXCLUSIVE = 1,
    NAMEPLATE_SHARED = 2,
    COMMAND_SHOWN_BYTES = 100,
    PID_MAX = 1 << 22, /* the kernel's PID_MAX_LIMIT */
    ANCESTORS_MAX = 256,
};

struct lock {
    int fd;     /* read-only and close-on-exec; -1 if closed */
    char *path; /* what was opened */
    char *note; /* why that is not the usual path, if the user should know; else NULL */
};

/* Never through a link, and never stuck on a FIFO. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)

static const char *const default_paths[] = {"/run/lock/benchvet.lock", "/tmp/benchvet.lock"};

static int parse_timeout(const struct option_row *row, const char *text, void *field,
                         struct error *err)
{
    struct lock_options *options = field;

    options->timeout_given = true;
    return option_duration(row, text, &options->timeout_ns, err);
}

#define TIMEOUT_ROW                                                                      \
    {                                                                                    \
        .name = "lock-timeout", .value = "TIME", .parse = parse_timeout,                 \
        .help = "give up after waiting this long for the machine's lock (default: 10m)", \
    }

const struct option_row lock_option_rows[] = {
    TIMEOUT_ROW,
    {.name = "no-lock",
     .help = "start at once, even while another benchmark runs",
     .parse = option_switch,
     .offset = offsetof(struct lock_options, no_lock)},
    {0},
};

const struct option_row lock_timeout_rows[] = {TIMEOUT_ROW, {0}};

/* A failure loses only the information: the lock itself still excludes. */
static void mark(int fd, short type, int64_t start, int64_t length)
{
    (void)fcntl(fd, F_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

/* Some mark within the range; a length of 0 has no end. */
static bool find_mark(int fd, int64_t start, int64_t length, struct flock *out)
{
    *out = (struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = length};
    return fcntl(fd, F_GETLK, out) == 0 && out->l_type != F_UNLCK;
}

/* `pid` is as the holder knows itself, or 0 for any holder. It leaves `out->cpus` empty. */
static bool find_holder(int fd, int64_t pid, struct lock_holder *out)
{
    struct flock range;

    if (pid < 0 || pid > PID_MAX ||
        !find_mark(fd, (pid ? pid : 1) * NAMEPLATE_SPAN, pid ? NAMEPLATE_SPAN : 0, &range))
        return false;

    const int64_t since_s = range.l_start % NAMEPLATE_SPAN;
    *out = (struct lock_holder){
        .pid = range.l_pid > 0 ? range.l_pid : 0,
        .since_ns = since_s < INT64_MAX / NS_PER_S ? since_s * NS_PER_S : 0,
        .shared = range.l_len == NAMEPLATE_SHARED,
    };
    return true;
}

static bool find_waiter(int fd)
{
    struct flock range;

    return find_mark(fd, WAITER_BYTE, 1, &range);
}

static void describe_process(pid_t pid, struct strbuf *text)
{
    AUTO_CLOSE int fd = open(label_printf("/proc/%d/cmdline", pid).text, O_RDONLY | O_CLOEXEC);
    char words[COMMAND_SHOWN_BYTES + 1] = "";
    const ssize_t length = fd < 0 ? 0 : read(fd, words, COMMAND_SHOWN_BYTES);
    char *command = words + (path_name(words) - words);
    struct stat status;

    if (length <= 0 || stat(label_printf("/proc/%d", pid).text, &status) < 0) {
        strbuf_printf(text, "process %d", pid);
        return;
    }
    for (ssize_t i = 0; i < length; i++) {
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

static int open_or_create(const char *path, bool create)
{
    /* Without O_CREAT first: fs.protected_regular refuses that on another user's file. */
    int fd = open(path, OPEN_FLAGS);

    if (fd >= 0 || errno != ENOENT || !create)
        return fd;

    mode_t mask = umask(0);
    fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0444);
    umask(mask);
    return fd < 0 && errno == EEXIST ? open(path, OPEN_FLAGS) : fd;
}

/*
 * Gives a descriptor or a negative errno; -EEXIST if something unusable is there. Root passes over
 * a public path that others cannot read, as they must, so that all end up on the same file.
 */
static int open_plain_file(const char *path, bool create, bool public)
{
    AUTO_CLOSE int fd = open_or_create(path, create);
    const int failure = error_negative(errno);
    struct stat status;

    if (fd < 0)
        return failure != -ENOENT && lstat(path, &status) == 0 ? -EEXIST : failure;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
        (public && !(status.st_mode & S_IROTH)))
        return -EEXIST;
    return descriptor_take(&fd);
}

/*
 * Anybody may have planted anything in these folders. `depth` counts the holders that enclose the
 * caller: each depth has a file of its own.
 */
static int open_lock(unsigned depth, bool create, struct lock *out, struct error *err)
{
    const char *chosen = getenv("BENCHVET_LOCK");
    const bool public = !chosen || !*chosen;
    const char *const *paths = public ? default_paths : &chosen;
    const size_t count = public ? ARRAY_LEN(default_paths) : 1;
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *planted = NULL;
    int fd = -ENOENT;

    for (size_t i = 0; i < count && fd < 0; i++) {
        free(path);
        path = depth ? xasprintf("%s.%u", paths[i], depth) : xstrdup(paths[i]);
        fd = open_plain_file(path, create, public);
        if (fd == -EEXIST && !planted)
            planted = xstrdup(path);
    }
    if (fd == -EEXIST && depth == 0) {
        AUTO_FREE char *blocked = TAKE(path);

        path = path_folder(blocked);
        fd = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
        fd = fd < 0 ? -errno : fd;
    }
    if (fd < 0) {
        errno = -fd;
        return error_errno(err, "cannot open the lock %s ($BENCHVET_LOCK chooses another)", path);
    }
    *out = (struct lock){.fd = fd};
    if (planted)
        out->note = xasprintf("%s is not a plain readable file; locking %s instead", planted, path);
    out->path = TAKE(path);
    return 0;
}

/* False once the file was removed or replaced: locking it then excludes nobody. */
static bool is_current(const struct lock *lock)
{
    struct stat opened, named;

    return fstat(lock->fd, &opened) == 0 && stat(lock->path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

static void lock_clear(struct lock *lock)
{
    descriptor_drop(&lock->fd);
    free(TAKE(lock->path));
    free(TAKE(lock->note));
}

bool lock_peek(struct lock_holder *out)
{
    AUTO(lock) struct lock lock = {.fd = -1};
    struct flock range;

    if (open_lock(0, false, &lock, NULL) < 0 || !find_holder(lock.fd, 0, out))
        return false;
    for (int cpu = 0; cpu < CPUSET_MAX && find_mark(lock.fd, cpu, CPUSET_MAX - cpu, &range);
         cpu++) {
        if (find_mark(lock.fd, cpu, 1, &range))
            cpuset_add(&out->cpus, cpu);
    }
    return true;
}

static char *describe_current_holder(int fd)
{
    struct lock_holder holder = {0};

    /* One that has only just taken the lock needs a moment to put up its name. */
    if (!find_holder(fd, 0, &holder)) {
        clock_sleep_ns(20 * NS_PER_MS);
        find_holder(fd, 0, &holder);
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

    if (!find_holder(fd, 0, &holder))
        return false;
    strlist_split(&listed, variable ? variable : "", ",");
    for (size_t i = 0; i < listed.count; i++) {
        if (parse_i64(listed.items[i], &pid) && pid > 0 && find_holder(fd, pid, &holder))
            return true;
    }
    pid = getppid();
    for (int i = 0; i < ANCESTORS_MAX && pid > 0;
         i++, pid = task_stat_read(&sysroot_live, (int)pid).parent) {
        if (find_holder(fd, pid, &holder) && holder.pid == pid)
            return true;
    }
    return false;
}

static void wake_up(int number)
{
    (void)number;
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

    const int rc = flock(fd, operation) == 0 ? 0 : -errno;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    sigaction(SIGALRM, &old_action, NULL);
    return rc == -EINTR && clock_monotonic_ns() >= deadline_ns ? -ETIMEDOUT : rc;
}

struct lock_request {
    bool shared;
    int64_t timeout_ns; /* 0: fail rather than wait */
    lock_listener *notify;
    void *context;
};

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

    while (rc == 0 && shared && find_waiter(fd)) {
        flock(fd, LOCK_UN);
        clock_sleep_ns(pause_ns);
        rc = flock_until(fd, LOCK_SH, deadline_ns);
    }
    return rc;
}

static int acquire(const struct lock *lock, const struct lock_request *request, int64_t deadline_ns,
                   struct error *err)
{
    const bool shared = request->shared;
    int rc = -EWOULDBLOCK;

    if (!shared || !find_waiter(lock->fd))
        rc = flock(lock->fd, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ? 0 : -errno;
    if (rc == -EWOULDBLOCK) {
        mark(lock->fd, shared ? F_UNLCK : F_RDLCK, WAITER_BYTE, 1);
        tell_of_wait(lock->fd, request);
        rc = wait_for_turn(lock->fd, shared, deadline_ns);
        mark(lock->fd, F_UNLCK, WAITER_BYTE, 1);
    }
    if (rc == -ETIMEDOUT) {
        AUTO_FREE char *holder = describe_current_holder(lock->fd);

        return error_set(err, ETIMEDOUT,
                         "the lock %s is still held by %s; a longer `--lock-timeout` waits for it",
                         lock->path, holder);
    }
    if (rc == -EINTR)
        return error_set(err, EINTR, "interrupted while waiting for the lock");
    errno = -rc;
    return rc < 0 ? error_errno(err, "cannot lock %s", lock->path) : 0;
}

int lock_take(const struct lock_options *options, bool shared, lock_listener *notify, void *context,
              struct lock **out, struct error *err)
{
    const int64_t timeout_ns = options->timeout_given ? options->timeout_ns : DEFAULT_TIMEOUT_NS;
    const int64_t longest_ns = INT64_MAX / 2;
    const int64_t deadline_ns =
        clock_monotonic_ns() + (timeout_ns < longest_ns ? timeout_ns : longest_ns);
    const struct lock_request request = {shared, timeout_ns, notify, context};
    SCOPED(lock) lock = xcalloc(1, sizeof *lock);

    lock->fd = -1;
    *out = NULL;
    if (options->no_lock)
        return 0;
    for (unsigned depth = 0;; lock_clear(lock)) {
        int rc = open_lock(depth, true, lock, err);

        if (rc < 0 && depth > 0)
            break; /* the enclosing holder still keeps everyone else out */
        if (rc < 0)
            return rc;
        if (held_by_encloser(lock->fd)) {
            depth++;
            continue;
        }
        if (lock->note && notify)
            notify(context, lock->note);
        /* After a campaign's first experiment, Ctrl-C no longer kills us. */
        interrupt_end_waits(true);
        rc = acquire(lock, &request, deadline_ns, err);
        interrupt_end_waits(false);
        if (rc < 0)
            return rc;
        if (is_current(lock)) {
            mark(lock->fd, F_RDLCK, getpid() * NAMEPLATE_SPAN + clock_wall_ns() / NS_PER_S,
                 shared ? NAMEPLATE_SHARED : NAMEPLATE_EXCLUSIVE);
            break;
        }
    }
    *out = TAKE(lock);
    return 0;
}

void lock_announce_cpus(const struct lock *lock, const struct cpuset *cpus)
{
    if (!lock)
        return;
    CPUSET_FOREACH (cpu, cpus)
        mark(lock->fd, F_RDLCK, cpu, 1);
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
    if (lock->fd >= 0)
        flock(lock->fd, LOCK_UN);
    lock_clear(lock);
    free(lock);
}
