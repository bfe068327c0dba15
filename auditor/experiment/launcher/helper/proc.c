#include "auditor/experiment/launcher/helper/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where a thread sleeps that only another process can wake. */
#define UNTIMED_WAITS "@(do_wait|do_signal_stop|*pipe_@(read|write|wait*))"

enum {
    ANCESTORS_MAX = 4096 /* a reused pid could close a loop */
};

/* Of `stat`, counted from 1. */
enum {
    FIELD_PARENT = 4,
    FIELD_UTIME = 14,
    FIELD_CSTIME = 17,
};

struct process {
    pid_t parent;
    char state;
    char name[16];
    uint64_t ticks; /* with those of the children that it waited for */
};

static bool read_start(pid_t pid, const char *file, char *text, size_t size)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* "PID (NAME) STATE PARENT ...", where the name may hold brackets of its own. */
static bool read_process(pid_t pid, struct process *out)
{
    char text[512], *rest;

    if (!read_start(pid, "stat", text, sizeof text))
        return false;
    const char *opening = strchr(text, '('), *closing = strrchr(text, ')');
    if (!opening || !closing || strlen(closing) < 5)
        return false;
    snprintf(out->name, sizeof out->name, "%.*s", (int)(closing - opening - 1), opening + 1);
    out->state = closing[2];
    out->parent = (pid_t)strtol(closing + 4, &rest, 10);
    out->ticks = 0;
    for (int field = FIELD_PARENT + 1; field <= FIELD_CSTIME; field++) {
        const uint64_t value = strtoull(rest, &rest, 10);

        out->ticks += field >= FIELD_UTIME ? value : 0;
    }
    return true;
}

static bool descends_from(struct process process, pid_t ancestor)
{
    for (int depth = 0; depth < ANCESTORS_MAX && process.parent != ancestor; depth++)
        if (process.parent <= 1 || !read_process(process.parent, &process))
            return false;
    return process.parent == ancestor;
}

/*
 * By parent and not by process group: the command stays in the terminal's foreground group, and a
 * child that calls setsid is still found, since orphans come to the launcher.
 */
uint32_t proc_signal_descendants(int signal, char name[static 16])
{
    DIR *proc = opendir("/proc");
    const pid_t self = getpid();
    uint32_t count = 0;

    if (!proc)
        return 0;
    for (const struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct process process;

        if (pid <= 0 || !read_process(pid, &process) || !descends_from(process, self))
            continue;
        /* Also to a zombie: that may be a main thread whose other threads still run. */
        if (signal)
            kill(pid, signal);
        if (process.state != 'Z' && !count++)
            memcpy(name, process.name, sizeof process.name);
    }
    closedir(proc);
    return count;
}

static void add_descendants(pid_t parent, struct activity *activity)
{
    char text[4096], file[NAME_MAX + sizeof "task//children"];
    struct process process;

    snprintf(file, sizeof file, "/proc/%d/task", (int)parent);

    DIR *threads = opendir(file);
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        snprintf(file, sizeof file, "task/%s/wchan", entry->d_name);
        if (parent != getpid() && read_start(parent, file, text, sizeof text))
            activity->may_wake |= fnmatch(UNTIMED_WAITS, text, FNM_EXTMATCH) != 0;
        snprintf(file, sizeof file, "task/%s/children", entry->d_name);
        if (!read_start(parent, file, text, sizeof text))
            continue;
        for (char *rest = text; strchr(rest, ' '); rest++) {
            const pid_t pid = (pid_t)strtol(rest, &rest, 10);

            if (!read_process(pid, &process))
                continue;
            activity->ticks += process.ticks;
            activity->stopped |= process.state == 'T';
            activity->works |= process.state == 'R' || process.state == 'D';
            add_descendants(pid, activity);
        }
    }
    if (threads)
        closedir(threads);
}

struct activity proc_read_activity(void)
{
    struct activity activity = {0};

    add_descendants(getpid(), &activity);
    return activity;
}

/* "RUNNING_NS WAITING_NS SLICES"; all zero where the kernel keeps no such record. */
int64_t proc_queued_ns(pid_t pid, int64_t *out_cpu_ns)
{
    char text[80], *rest;

    if (!read_start(pid, "schedstat", text, sizeof text) || strncmp(text, "0 0 0", 5) == 0)
        return -1;
    *out_cpu_ns = strtoll(text, &rest, 10);
    return strtoll(rest, NULL, 10);
}

void proc_read_scheduling(pid_t pid, struct launch_result *result)
{
    char text[1024];
    const char *field;

    result->runqueue_wait_ns = proc_queued_ns(pid, &result->main_cpu_ns);
    if (read_start(pid, "sched", text, sizeof text) && (field = strstr(text, "se.nr_migrations")) &&
        (field = strchr(field, ':')))
        result->migrations = strtoll(field + 1, NULL, 10);
}
