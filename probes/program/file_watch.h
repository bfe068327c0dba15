/*
 * The files that a command and its descendants tried to use, as a watching launcher saw them; or
 * those that anyone opened, among some files and folders.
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
    int inotify_fd;       /* or -1 */
    struct strlist added; /* by their watch descriptors, from 1 */
};

struct file_watch *file_watch_new(void);
void file_watch_free(struct file_watch *watch);
DEFINE_SCOPED(file_watch);

/* From now on it also gets what any process opens of that file, or directly in that folder. */
void file_watch_add(struct file_watch *watch, const char *path);

/* Drops what has happened to those since the last reading. `watch` may be NULL. */
void file_watch_skip(const struct file_watch *watch);

/* Takes in what has happened since the last call. */
void file_watch_read(struct file_watch *watch);

/* Whether a file of that name and mode is a program or a shared library. */
bool file_runs(const char *path, unsigned mode);

/* The file whose use the opening of `path` stands for: mostly itself. */
char *file_source(const char *path);
