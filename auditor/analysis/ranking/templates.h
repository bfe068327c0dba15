/* The commands of a run as they were written, before their parameters were filled in. */
#pragma once

#include "core/model/run.h"

/*
 * Each variant's value on the command axis. hyperfine's files and the first history format hold
 * only the filled-in commands; for those it is worked out from their order.
 */
struct strlist templates_of(const struct run *run);
