/* The commands and names of a run as they were before their parameters were filled in. */
#pragma once

#include "core/model/run.h"

/*
 * Each variant's value on the command axis. hyperfine's files and the first history format hold
 * only the filled-in commands; for those it is worked out from their order.
 */
struct strlist templates_of(const struct run *run);

/*
 * Each benchmark's own name, or "" if it has none. Where the variants along a parameter report it
 * under names that differ just by their values, it holds the parameter instead: "sort/{style}".
 */
struct strlist templates_of_names(const struct run *run, const char *across);
