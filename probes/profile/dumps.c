#include "probes/profile/dumps.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

#define KEPT ".kept"
#define UNSEEN                                                                            \
    "it forks or executes a program where Valgrind cannot see, so work would be lost or " \
    "counted twice; do not strip a static program (in Go, by -ldflags=-s)"
#define LATE "a count was written over before it could be kept; try again on a less busy machine"

/* What a process did last. */
#define FORKED "forked"
#define STARTED "started"
#define DUMPED "dumped"

struct dumps {
    const char *folder;
    int events_fd, watch;
    pthread_t thread;
    struct pairs states; /* by pid */
    size_t kept;
    const char *problem;
};

/* The log is opened at the start, after a fork, and after an exec, which forgets the counts. */
static void note_start(struct dumps *dumps, const char *pid)
{
    const char *state = pairs_get(&dumps->states, pid);

    if (state && !text_equal(state, DUMPED))
        dumps->problem = UNSEEN;
    pairs_set(&dumps->states, pid, state || !dumps->states.count ? STARTED : FORKED);
}

/* A child inherits what its parent has not dumped, which without a dump is all from the start. */
static void check_inherited(struct dumps *dumps, const char *pid, const char *path)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (text_equal(pairs_get(&dumps->states, pid), FORKED) &&
        file_read(path, DUMP_MAX_BYTES, &text, NULL) == 0 &&
        text_has(strbuf_text(&text), "\ndesc: Timerange: Basic block 0 "))
        dumps->problem = UNSEEN;
}

static void note_dump(struct dumps *dumps, const char *name)
{
    const char *rest = text_after(name, COUNTS_PREFIX);
    AUTO_FREE char *pid = xstrndup(rest, strcspn(rest, "."));
    AUTO_FREE char *path = path_from(dumps->folder, name);

    check_inherited(dumps, pid, path);
    if (text_equal(pid, rest))
        return;

    AUTO_FREE char *kept = xasprintf("%s.%zu" KEPT, path, dumps->kept++);
    if (text_ends(name, KEPT) || rename(path, kept) < 0)
        dumps->problem = LATE;
    pairs_set(&dumps->states, pid, DUMPED);
}

static void note(struct dumps *dumps, const struct inotify_event *event)
{
    const char *name = event->len ? event->name : "";

    if (event->mask & IN_Q_OVERFLOW)
        dumps->problem = LATE;
    else if (event->mask & IN_OPEN && text_starts(name, LOG_PREFIX))
        note_start(dumps, text_after(name, LOG_PREFIX));
    else if (event->mask & IN_CLOSE_WRITE && text_starts(name, COUNTS_PREFIX))
        note_dump(dumps, name);
}

static void *follow(void *context)
{
    struct dumps *dumps = context;
    _Alignas(struct inotify_event) char buffer[4096];
    const struct inotify_event *event;
    ssize_t length;

    while ((length = TEMP_FAILURE_RETRY(read(dumps->events_fd, buffer, sizeof buffer))) > 0) {
        for (char *at = buffer; at < buffer + length; at += sizeof *event + event->len) {
            event = (const struct inotify_event *)at;
            note(dumps, event);
            if (event->mask & (IN_IGNORED | IN_Q_OVERFLOW))
                return NULL;
        }
    }
    return NULL;
}

int dumps_keep(const char *folder, struct dumps **out, struct error *err)
{
    AUTO_CLOSE int fd = inotify_init1(IN_CLOEXEC);
    const int watch = fd < 0 ? -1 : inotify_add_watch(fd, folder, IN_OPEN | IN_CLOSE_WRITE);

    if (watch < 0)
        return error_errno(err, "cannot watch %s (see the limits in /proc/sys/fs/inotify)", folder);

    AUTO_FREE struct dumps *dumps = xmalloc(sizeof *dumps);
    *dumps = (struct dumps){.folder = folder, .events_fd = fd, .watch = watch};
    if ((errno = pthread_create(&dumps->thread, NULL, follow, dumps)))
        return error_errno(err, "cannot start a thread");
    descriptor_take(&fd);
    *out = TAKE(dumps);
    return 0;
}

const char *dumps_finish(struct dumps *dumps)
{
    inotify_rm_watch(dumps->events_fd, dumps->watch);
    pthread_join(dumps->thread, NULL);

    const char *problem = dumps->problem;
    close(dumps->events_fd);
    pairs_clear(&dumps->states);
    free(dumps);
    return problem;
}
