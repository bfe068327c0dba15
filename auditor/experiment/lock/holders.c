#define _FILE_OFFSET_BITS 64

#include "auditor/experiment/lock/holders.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"

/*
 * Byte N stands for CPU N, and the one after them for a waiter. A holder's "nameplate" starts at
 * pid * NAMEPLATE_SPAN + seconds since 1970, and its length tells the kind of lock.
 */
#define NAMEPLATE_SPAN (INT64_C(1) << 36)

enum {
    WAITER_BYTE = CPUSET_MAX,
    NAMEPLATE_EXCLUSIVE = 1,
    NAMEPLATE_SHARED = 2,
    COMMAND_SHOWN_BYTES = 100,
    PID_MAX = 1 << 22, /* the kernel's PID_MAX_LIMIT */
};

/* A failure loses only the information: the lock itself still excludes. */
static void mark(int fd, short type, int64_t start, int64_t length)
{
    (void)fcntl(fd, F_SETLK, &(struct flock){.l_type = type, .l_start = start, .l_len = length});
}

/* Some mark within the range; a length of 0 has no end. */
static bool find(int fd, int64_t start, int64_t length, struct flock *out)
{
    *out = (struct flock){.l_type = F_WRLCK, .l_start = start, .l_len = length};
    return fcntl(fd, F_GETLK, out) == 0 && out->l_type != F_UNLCK;
}

void lock_mark_holder(int fd, bool shared)
{
    mark(fd, F_RDLCK, getpid() * NAMEPLATE_SPAN + clock_wall_ns() / NS_PER_S,
         shared ? NAMEPLATE_SHARED : NAMEPLATE_EXCLUSIVE);
}

bool lock_find_holder(int fd, int64_t pid, struct lock_holder *out)
{
    struct flock range;

    if (pid < 0 || pid > PID_MAX ||
        !find(fd, (pid ? pid : 1) * NAMEPLATE_SPAN, pid ? NAMEPLATE_SPAN : 0, &range))
        return false;

    const int64_t since_s = range.l_start % NAMEPLATE_SPAN;
    *out = (struct lock_holder){
        .pid = range.l_pid > 0 ? range.l_pid : 0,
        .since_ns = since_s < INT64_MAX / NS_PER_S ? since_s * NS_PER_S : 0,
        .shared = range.l_len == NAMEPLATE_SHARED,
    };
    return true;
}

void lock_mark_cpus(int fd, const struct cpuset *cpus)
{
    CPUSET_FOREACH (cpu, cpus)
        mark(fd, F_RDLCK, cpu, 1);
}

struct cpuset lock_find_cpus(int fd)
{
    struct cpuset cpus = {0};
    struct flock range;

    for (int cpu = 0; cpu < CPUSET_MAX && find(fd, cpu, CPUSET_MAX - cpu, &range); cpu++) {
        if (find(fd, cpu, 1, &range))
            cpuset_add(&cpus, cpu);
    }
    return cpus;
}

void lock_mark_waiter(int fd, bool waiting)
{
    mark(fd, waiting ? F_RDLCK : F_UNLCK, WAITER_BYTE, 1);
}

bool lock_find_waiter(int fd)
{
    struct flock range;

    return find(fd, WAITER_BYTE, 1, &range);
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
