/*
 * The one way to read /sys and /proc: the live ones, or those of a captured tree.
 *
 * Paths are printf formats, relative to the root and without a leading slash: "proc/cmdline". A
 * missing kernel file is a fact, not an error, so readers give NULL or false and leave the cause
 * in errno (EINVAL for content that does not parse).
 */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/error.h"
#include "core/base/strlist.h"

#define SYS_CPU "sys/devices/system/cpu"

/* `{0}` is the live machine. */
struct sysroot {
    bool captured; /* then nothing may come from system calls or from the CPU itself */
    int fd;        /* of a capture's folder */
    /*
     * If set, it gets a copy of what is read: a file's content under its path, and "" under "PATH/"
     * for each folder that was listed or found.
     */
    struct pairs *record;
};

extern const struct sysroot sysroot_live;

/* `path` is a folder that holds sys/ or proc/; NULL is the live machine. */
int sysroot_open(const char *path, struct sysroot *out, struct error *err);
void sysroot_clear(struct sysroot *root);

/* A descriptor of an existing file, or -1. In a capture, links resolve within the capture. */
PRINTF_LIKE(3, 4)
int sysroot_descriptor(const struct sysroot *root, int flags, const char *path, ...);

/* The content without NUL bytes and surrounding white space, for the caller to free. */
PRINTF_LIKE(2, 3) char *sysroot_text(const struct sysroot *root, const char *path, ...);

/* The same, up to the first empty line: the rest of a file such as cpuinfo is costly to produce. */
PRINTF_LIKE(2, 3) char *sysroot_paragraph(const struct sysroot *root, const char *path, ...);

PRINTF_LIKE(3, 4)
bool sysroot_integer(const struct sysroot *root, int64_t *out, const char *path, ...);

/* A CPU list, separated by commas or spaces. An empty file and "(null)" are the empty set. */
PRINTF_LIKE(3, 4)
bool sysroot_cpus(const struct sysroot *root, struct cpuset *out, const char *path, ...);

PRINTF_LIKE(2, 3) bool sysroot_exists(const struct sysroot *root, const char *path, ...);

/* Adds the names in a folder, and sorts `out` by bytes. Names that start with a dot are skipped. */
PRINTF_LIKE(3, 4)
bool sysroot_list(const struct sysroot *root, struct strlist *out, const char *path, ...);

/* The numbers N of a folder's entries named `prefix`N: "policy" finds policy0 and policy4. */
PRINTF_LIKE(4, 5)
bool sysroot_numbered(const struct sysroot *root, const char *prefix, struct cpuset *out,
                      const char *path, ...);
