/* What the daemon has seen and not yet stored. Bounded: when it is full, the oldest entries go. */
#pragma once

#include "db/timeline.h"
#include "probes/noise/live.h"

enum {
    BACKLOG_EVENTS_MAX = 2048,
    BACKLOG_SAMPLES_MAX = 2880, /* a day, at the default interval */
};

struct backlog {
    char *host, *boot_id;
    struct events events;
    struct machine_samples samples;
    size_t dropped;
    struct facts *seen;  /* the last known value of each fact that the timeline follows */
    struct facts *first; /* the same at the start, until it has been compared with the history */
    int64_t started_ns;
};

/* Begins with a start event. `boot_id` may be NULL. */
struct backlog backlog_begin(const char *host, const char *boot_id, const struct facts *facts,
                             int64_t time_ns);
void backlog_clear(struct backlog *backlog);

/* Adds an event for each setting that differs from its last known value. */
void backlog_add_audit(struct backlog *backlog, const struct facts *facts, int64_t time_ns);

void backlog_add_reading(struct backlog *backlog, const struct live_reading *reading);
void backlog_add_stop(struct backlog *backlog, int64_t time_ns);

/*
 * Stores it all, and drops from the history the samples from before `keep_from_ns` and the events
 * older than a year. The first time, it adds what changed while no daemon ran. On success the
 * events move to `out_stored`, which must be empty; on failure they stay.
 */
int backlog_store(struct backlog *backlog, const char *history_path, int64_t keep_from_ns,
                  struct events *out_stored, struct error *err);
