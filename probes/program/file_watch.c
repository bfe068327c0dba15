#include "probes/program/file_watch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

#define USES (IN_OPEN | IN_CLOSE_WRITE)

enum {
    EVENTS_BYTES = 1 << 14
};

struct file_watch *file_watch_new(void)
{
    struct file_watch *watch = xcalloc(1, sizeof *watch);

    watch->inotify_fd = -1;
    watch->log_fd = memfd_create("watch", MFD_CLOEXEC);
    if (watch->log_fd < 0 || fcntl(watch->log_fd, F_SETFL, O_APPEND) < 0)
        watch->gap = xasprintf("there is no memory file for its log (%s)", strerror(errno));
    return watch;
}

void file_watch_free(struct file_watch *watch)
{
    if (!watch)
        return;
    for (size_t i = 0; i < watch->count; i++) {
        free(watch->uses[i].path);
        free(watch->uses[i].real);
    }
    free(watch->uses);
    strset_clear(&watch->written);
    free(watch->gap);
    descriptor_drop(&watch->log_fd);
    descriptor_drop(&watch->inotify_fd);
    strlist_clear(&watch->added);
    free(watch);
}

bool file_runs(const char *path, unsigned mode)
{
    return S_ISREG(mode) && (mode & S_IXUSR || text_matches(path_name(path), "*.so?(.[0-9]*)"));
}

/* Python opens DIR/__pycache__/NAME.TAG.pyc, and only looks at the date of DIR/NAME.py. */
char *file_source(const char *path)
{
    const char *name = path_name(path);
    AUTO_FREE char *cache = path_folder(path);
    AUTO_FREE char *folder = path_folder(cache);

    return text_ends(cache, "/__pycache__") && text_ends(name, ".pyc")
               ? xasprintf("%s/%.*s.py", folder, (int)strcspn(name, "."), name)
               : xstrdup(path);
}

static void add_use(struct file_watch *watch, enum watch_record kind, const char *path)
{
    struct stat status = {0};
    char *real = stat(path, &status) == 0 ? realpath(path, NULL) : NULL;

    real = real ? real : xstrdup(path);
    *ARRAY_PUSH(watch->uses, watch->count) = (struct file_use){
        kind, xstrdup(path), real, S_ISREG(status.st_mode), file_runs(real, status.st_mode)};
    if (kind == WATCH_CREATE || kind == WATCH_UPDATE)
        strset_add(&watch->written, real);
}

void file_watch_add(struct file_watch *watch, const char *path)
{
    if (watch->inotify_fd < 0)
        watch->inotify_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);

    const int number = inotify_add_watch(watch->inotify_fd, path, USES);
    if (number < 0 && errno != ENOENT && errno != ENOTDIR && errno != EACCES)
        text_set(&watch->gap, "the system grants too little of inotify");
    while (number > (int)watch->added.count)
        strlist_add(&watch->added, path);
}

void file_watch_skip(const struct file_watch *watch)
{
    char events[EVENTS_BYTES];

    while (watch && read(watch->inotify_fd, events, sizeof events) > 0)
        continue;
}

static void read_events(struct file_watch *watch)
{
    _Alignas(struct inotify_event) char events[EVENTS_BYTES];
    const struct inotify_event *event;

    for (ssize_t got; (got = read(watch->inotify_fd, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + got; at += sizeof *event + event->len) {
            event = (const void *)at;
            if (event->mask & IN_Q_OVERFLOW)
                text_set(&watch->gap, "more files were opened than inotify keeps");
            if (!(event->mask & USES) || event->mask & IN_ISDIR)
                continue;

            const char *added = watch->added.items[event->wd - 1];
            AUTO_FREE char *path = event->len ? path_from(added, event->name) : xstrdup(added);
            add_use(watch, event->mask & IN_OPEN ? WATCH_READ : WATCH_UPDATE, path);
        }
    }
}

void file_watch_read(struct file_watch *watch)
{
    const off_t size = lseek(watch->log_fd, 0, SEEK_END) - (off_t)watch->taken_bytes;
    AUTO_FREE char *log = xmalloc(size > 0 ? (size_t)size : 1);
    const ssize_t got =
        size > 0 ? pread(watch->log_fd, log, (size_t)size, (off_t)watch->taken_bytes) : 0;

    for (const char *at = log, *end; got > 0 && (end = memchr(at, 0, (size_t)(log + got - at)));
         at = end + 1) {
        watch->taken_bytes += (size_t)(end + 1 - at);
        watch->refused |= *at == WATCH_REFUSED;
        if (*at == WATCH_AGAIN)
            watch->repeats++;
        else if (*at == WATCH_MISSED || *at == WATCH_REFUSED)
            text_set(&watch->gap, at + 1);
        else
            add_use(watch, (enum watch_record)at[0], at + 1);
    }
    read_events(watch);
}
