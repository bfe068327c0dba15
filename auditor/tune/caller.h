/* Who started the holder. Nobody tells it a process id, so it can be made to move no other. */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"
#include "probes/machine/sysroot.h"

/*
 * The nearest ancestor that runs this same program, with only root's processes (sudo) between. If
 * there are any, it must belong to the user whom sudo names. `root` is the live machine.
 */
int caller_find(const struct sysroot *root, pid_t *out, struct error *err);
