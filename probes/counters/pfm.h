/*
 * Event names, through libpfm4. The library is loaded on first use: linked, its tables would cost
 * every start of benchvet 40,000 relocations.
 */
#pragma once

#include <perfmon/pfmlib_perf_event.h>

#include "core/base/error.h"

/* Its text is constant. */
struct event {
    const char *name;
    const char *description;
    bool is_default;  /* part of `--counters default` */
    const char *pmu;  /* of a native event: "skl". NULL for a generic one */
    const char *mask; /* of a native event, which is then called "NAME:MASK"; may be NULL */
};

/* Those that have one name on every CPU; libpfm4 knows more spellings. Ends with `{0}`. */
extern const struct event generic_events[];

/* Whether the library is there and starts. The functions below call it themselves. */
int pfm_load(struct error *err);

/* Fills `out` to count in user space and the kernel, unless the name has ":u" or ":k". */
int pfm_encode(const char *name, struct perf_event_attr *out, struct error *err);

/* Appends the events of this machine's CPU cores; none if libpfm4 does not know the model. */
int pfm_native_events(struct event **events, size_t *count, struct error *err);
