/* Whole files and folders, and their paths. Every error names the path. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/base/strlist.h"

/* Appends the file to `out`; EFBIG if it holds more than `limit_bytes`. */
int file_read(const char *path, size_t limit_bytes, struct strbuf *out, struct error *err);

/* The same from a descriptor, to its end. Returns 0 or a negative errno. */
int fd_read_all(int fd, size_t limit_bytes, struct strbuf *out);

/* Returns 0 or a negative errno. */
int fd_write_all(int fd, const void *bytes, size_t length);

/* Whether file_replace could be expected to work. Changes nothing: call it before long work. */
int file_check_writable(const char *path, struct error *err);

/* Writes a draft beside `path`, then renames, so that a failure leaves the old content. Follows a
 * link, and keeps the old permissions. "-" is stdout; a device or a pipe is written in place. */
int file_replace(const char *path, const void *bytes, size_t length, struct error *err);

#define DRAFT_PREFIX ".benchvet-" /* of a draft's name; only SIGKILL can leave one behind */

/* Whether two paths lead to one file that exists. */
bool file_is_same(const char *a, const char *b);

/* Creates the folder and its missing parents. */
int folder_make(const char *path, mode_t mode, struct error *err);

/* Adds the names in a folder, in no order, and without "." and "..". */
int folder_list(const char *path, struct strlist *out, struct error *err);

/* These two follow no link and enter no other file system. A missing folder is no error. */
int folder_remove(const char *path, struct error *err);
uint64_t folder_disk_bytes(const char *path); /* a file with hard links counts in part for each */

/* A private folder in TMPDIR for other programs' files, removed with them. `{0}` is none. */
struct temporary {
    char *path; /* absolute */
};

int temporary_make(struct temporary *out, struct error *err);
void temporary_clear(struct temporary *temporary);

/* `path` as seen from `folder`. A copy of it, if it is absolute or either is NULL. */
char *path_from(const char *folder, const char *path);

/* Absolute and without links; a copy of `path` if there is no such file. */
char *path_resolved(const char *path);

/* The folder part of `path` ("." if it has none), and the rest (which points into `path`). */
char *path_folder(const char *path);
const char *path_name(const char *path);

/* What follows `folder` in `path`, if that is the folder or in it: "" or "a/b". Else NULL. */
const char *path_within(const char *path, const char *folder);

/* `name` in the folder that an XDG `variable` gives, or else in `usual` under the home folder. */
char *path_xdg(const char *variable, const char *usual, const char *name);

/* Finds a file that ships with benchvet: beside the program, or in ../libexec/benchvet. */
int helper_find(const char *name, char **out_path, struct error *err);

/* A stay in another working directory, which ends with its scope. */
struct visit {
    int home_fd;
};

/* Stays here if `directory` is NULL or cannot be entered. */
struct visit visit_of(const char *directory);
void visit_clear(struct visit *visit);
#define VISIT(directory) \
    __attribute__((unused)) AUTO(visit) struct visit visit = visit_of(directory)
