/* The timeline: what the daemon saw of each machine, in the history beside the runs. */
#pragma once

#include "db/history.h"

enum event_kind {
    EVENT_CHANGE, /* a fact changed */
    EVENT_START,  /* the daemon started */
    EVENT_STOP,
    EVENT_BOOT, /* the machine was restarted since the daemon last looked */
    EVENT_KIND_COUNT,
};

extern const char *const event_kind_names[EVENT_KIND_COUNT];

struct event {
    int64_t time_ns;
    enum event_kind kind;
    char *host;   /* NULL is stored as "" */
    char *fact;   /* its key; NULL unless it is a change */
    char *before; /* NULL if it was unknown */
    char *after;  /* likewise */
};

/* Owns its text. `{0}` is empty; add with ARRAY_PUSH. */
struct events {
    struct event *items; /* oldest first */
    size_t count;
};

/* The machine over the span that ends at `time_ns`. What is unknown is NaN. */
struct machine_sample {
    int64_t time_ns, span_ns;
    char *host;  /* NULL is stored as "" */
    double load; /* the fraction of all CPUs' time that was busy */
    double frequency_khz;
    double temperature_c;
    double steal, pressure_cpu, pressure_memory, pressure_io; /* fractions of the span */
    char *busiest; /* the busiest other processes, in words; may be NULL */
};

/* Owns its text. `{0}` is empty; add with ARRAY_PUSH. */
struct machine_samples {
    struct machine_sample *items; /* oldest first */
    size_t count;
};

void events_clear(struct events *events);
void machine_samples_clear(struct machine_samples *samples);

/* Every pointer but `host` may be NULL. */
struct timeline_batch {
    const char *host;
    const struct events *events;
    const struct machine_samples *samples;
    const struct facts *seen; /* replaces what was last seen of `host`, with `boot_id` */
    const char *boot_id;
    /* Drops the events and samples of `host` from before these times; 0 keeps them. */
    int64_t keep_events_from_ns, keep_samples_from_ns;
};

enum {
    TIMELINE_EVENTS_MAX = 100000 /* a host: beyond that the oldest go, whatever their age */
};

/* In one transaction. Appending the same event or sample again changes nothing. */
int timeline_append(struct history *history, const struct timeline_batch *batch, struct error *err);

/* Adds what was last seen of `host` to `out`. `*out_boot_id` is NULL if nothing was. */
int timeline_last_seen(struct history *history, const char *host, struct facts *out,
                       char **out_boot_id, struct error *err);

/* `{0}` lets everything through. */
struct timeline_filter {
    const char *host;
    const char *fact; /* events only: a key, or the start of keys up to a dot: "cpu.freq" */
    int64_t since_ns, until_ns; /* both inclusive; 0 is no limit */
    size_t limit;               /* only the newest so many; 0 is all */
};

/* These add to `out`, oldest first. */
int timeline_events(struct history *history, const struct timeline_filter *filter,
                    struct events *out, struct error *err);
int timeline_samples(struct history *history, const struct timeline_filter *filter,
                     struct machine_samples *out, struct error *err);

/* The filter for a run's host and time. False if those are unknown, as for an import. */
bool timeline_span_of(const struct run *run, struct timeline_filter *out);

/* What the timeline of the run's host holds from its start to its end; nothing for an import. */
int timeline_events_during(struct history *history, const struct run *run, struct events *out,
                           struct error *err);
