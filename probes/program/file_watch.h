/*
 * The files that a command and its descendants tried to use, as a watching launcher saw them; or
 * those that anyone opened in some folders.
 */
#pragma once

#include "core/base/strset.h"
#include "probes/program/file_watch_log.h"

struct file_use {
    enum watch_record kind;
    char *path;  /* as it was asked for */
    char *real;  /* without links; `path` if nothing is there now */
    bool exists; /* as a regular file */
    bool runs;   /* it is a program or a shared library */
};

struct file_watch {
    int log_fd;            /* for launchers to append to */
    const char *links;     /* the folder in which they record links; may be NULL */
    struct file_use *uses; /* in their order */
    size_t count;
    struct strset written; /* the real paths that were created or updated */
    uint64_t repeats;      /* the calls beside `uses` */
    char *gap;             /* why `uses` is not complete, to follow "as"; NULL if it is */
    bool refused;          /* the command did not run to its end, and has to run unwatched */
    size_t taken_bytes;
    int folders_fd;         /* of inotify, or -1 */
    struct strlist folders; /* by their watch descriptors, from 1 */
};

struct file_watch *file_watch_new(void);
void file_watch_free(struct file_watch *watch);
DEFINE_SCOPED(file_watch);

/* From now on it also gets what any process opens in `folder` itself, if there is such a folder. */
void file_watch_add_folder(struct file_watch *watch, const char *folder);

/* Takes in what has happened since the last call. */
void file_watch_read(struct file_watch *watch);

/* Whether a file of that name and mode is a program or a shared library. */
bool file_runs(const char *path, unsigned mode);
