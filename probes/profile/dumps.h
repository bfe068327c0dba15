/*
 * Keeps Callgrind's dumps while it runs. It numbers those of a process from 1, and from 1 again
 * after an exec, so the next program would write over them. A thread renames each as it is closed.
 */
#pragma once

#include "core/base/error.h"

/* A process has log.PID, its last counts in counts.PID, and earlier ones in counts.PID.N. */
#define COUNTS_PREFIX "counts."
#define LOG_PREFIX "log."

enum {
    DUMP_MAX_BYTES = 1 << 30
};

struct dumps;

/* `folder` is borrowed. */
int dumps_keep(const char *folder, struct dumps **out, struct error *err);

/* After the execution: frees it, and gives why the dumps miscount the instructions, or NULL. */
const char *dumps_finish(struct dumps *dumps);
