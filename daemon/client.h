/* Talking to the daemon of a history, given by its path. */
#pragma once

#include <sys/types.h>

#include "core/base/error.h"
#include "reports/export/json.h"

/* A few system calls, and never waits. */
bool daemon_is_running(const char *history);

/* Gives the document that `daemon status --json` prints, also where none is running. */
int daemon_status(const char *history, json_t **out, struct error *err);

/*
 * Call before reading the timeline: has the daemon look now and store what it holds in memory.
 * Gives the number of events that still wait, as they do while a benchmark holds the lock. Without
 * a daemon it costs one failed open; it gives up on one that is stuck after a second.
 */
size_t daemon_sync(const char *history);

/* Returns once it has stored what it had and ended. `*out_pid` is 0 if none was running. */
int daemon_stop(const char *history, pid_t *out_pid, struct error *err);
