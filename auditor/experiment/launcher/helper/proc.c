#include "auditor/experiment/launcher/helper/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ANCESTORS_MAX = 4096 /* a reused pid could close a loop */
};

struct process {
    pid_t parent;
    char state;
    char name[16];
};

static bool read_start(pid_t pid, const char *file, char *text, size_t size)
{
    char path[64];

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
    char text[160];

    if (!read_start(pid, "stat", text, sizeof text))
        return false;
    const char *opening = strchr(text, '('), *closing = strrchr(text, ')');
    if (!opening || !closing || strlen(closing) < 5)
        return false;
    snprintf(out->name, sizeof out->name, "%.*s", (int)(closing - opening - 1), opening + 1);
    out->state = closing[2];
    out->parent = (pid_t)strtol(closing + 4, NULL, 10);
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

void proc_read_scheduling(pid_t pid, struct launch_result *result)
{
    char text[1024];
    const char *field;

    /* "RUNNING_NS WAITING_NS SLICES"; all zero where the kernel keeps no such record. */
    if (read_start(pid, "schedstat", text, sizeof text) && strncmp(text, "0 0 0", 5) != 0 &&
        (field = strchr(text, ' ')))
        result->runqueue_wait_ns = strtoll(field, NULL, 10);
    if (read_start(pid, "sched", text, sizeof text) && (field = strstr(text, "se.nr_migrations")) &&
        (field = strchr(field, ':')))
        result->migrations = strtoll(field + 1, NULL, 10);
}
