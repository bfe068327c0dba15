/* Finds and opens the file behind the lock, in folders where anybody may have planted anything. */
#pragma once

#include "core/base/error.h"

struct lock_file {
    int fd;     /* read-only and close-on-exec; -1 if closed */
    char *path; /* what was opened */
    char *note; /* why that is not the usual path, if the user should know; else NULL */
};

/* `depth` counts the holders that enclose the caller: each depth has a file of its own. */
int lock_file_open(unsigned depth, bool create, struct lock_file *out, struct error *err);

/* False once the file was removed or replaced: locking it then excludes nobody. */
bool lock_file_current(const struct lock_file *file);

void lock_file_clear(struct lock_file *file);
