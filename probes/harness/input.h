/* Turns whatever is imported into a regular file of unpacked text, which can be read many times. */
#pragma once

#include "core/base/error.h"

#define NAME_THE_ENCODING "name its encoding with --encoding, or save it as UTF-8"

/* Takes `fd`, a file or a pipe; gzipped or not; in `encoding`, else UTF-8 or UTF-16. On success,
 * replaces it. */
int input_prepare(int *fd, const char *encoding, struct error *err);

/* Replaces the regular file `fd`, whose offset is left alone, with a copy in UTF-8. */
int input_convert(int *fd, const char *encoding, struct error *err);
