/* Records what the linkers of a build do, in the form that file_watch_log.h describes. */
#pragma once

#include <sys/types.h>

#include "probes/program/file_watch_log.h"

/* From now on they are recorded in `folder`, unless that is empty. */
void links_begin(const char *folder);

/* The thread is held as it opens the file `name`, which is at `path`. It runs `program`. */
void links_note(pid_t thread, const char *program, enum watch_record kind, const char *name,
                const char *path);
