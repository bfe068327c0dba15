/* A snapshot as a folder that --sysroot reads. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* `files` is from snapshot_take. The folder must be new or empty. Gives the number of files. */
int snapshot_folder_write(const char *folder, const struct pairs *files, size_t *out_count,
                          struct error *err);
