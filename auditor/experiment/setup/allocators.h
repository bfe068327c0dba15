/*
 * Allocators as variants. For `argv` and `env`, see probes/program/program.h. A program that does
 * not exist is not refused, as --setup may build it: ask again once it is there.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

#define PRELOAD_SEPARATORS " :"

/*
 * Puts `library`, a path or a soname, first in the LD_PRELOAD of `env`. Fails with ELIBACC if the
 * loader cannot load it, with ENOTSUP if the program is beyond any preload, and with EINVAL if
 * this one would not serve it; `env` then stays as it was.
 */
int preload_allocator(const char *library, const struct strlist *argv, struct pairs *env,
                      struct error *err);

/* Refuses a word that is neither an allocator's name nor a library's. It needs no program. */
int allocators_check_names(const struct strlist *names, struct error *err);

/*
 * Sets in `env` what makes the command use `allocator`: glibc, musl, jemalloc, mimalloc, tcmalloc
 * or a library's path. Refuses, with the cause, one that is missing or would not take effect.
 */
int allocators_select(const char *allocator, const struct strlist *argv, struct pairs *env,
                      struct error *err);

/* Refuses a command whose own LD_PRELOAD is missing or would not take effect. */
int allocators_check_preload(const struct strlist *argv, const struct pairs *env,
                             struct error *err);
