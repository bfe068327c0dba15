/* Putting a library's malloc before all others, with proof that it takes effect. */
#pragma once

#include "probes/program/allocator.h"

#define PRELOAD_SEPARATORS " :"

/*
 * Puts `library`, a path or a soname, first in the LD_PRELOAD of `env`. Fails with ELIBACC if the
 * loader cannot load it, with ENOTSUP if the program is beyond any preload, and with EINVAL if
 * this one would not serve it; `env` then stays as it was. ENOENT means that there is no program
 * to ask, and the library is added unchecked.
 */
int preload_allocator(const char *library, const struct strlist *argv, struct pairs *env,
                      struct error *err);
