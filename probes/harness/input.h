/*
 * Turns whatever is imported into a regular file of unpacked text, which can be read many times.
 * Both give its descriptor, or a negative errno.
 */
#pragma once

#include <sys/stat.h>

#include "core/base/error.h"

#define NAME_THE_ENCODING "name its encoding with --encoding, or save it as UTF-8"

/* Takes or replaces `fd`: a file or a pipe; gzipped or not; in `encoding`, else UTF-8 or UTF-16. */
int input_prepare(int *fd, const struct stat *status, const char *encoding, struct error *err);

/* Copies the regular file `fd`, whose offset is left alone, in UTF-8. */
int input_convert(int fd, const char *encoding, struct error *err);
