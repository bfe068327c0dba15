/*
 * Event names, through libpfm4. The library is loaded on first use: linked, its tables would cost
 * every start of benchvet 40,000 relocations.
 */
#pragma once

#include <perfmon/pfmlib_perf_event.h>

#include "core/base/error.h"

/* An event that has one name on every CPU. libpfm4 knows more spellings of these. */
struct generic_event {
    const char *name;
    const char *description;
    bool is_default; /* part of `--counters default` */
};

/* Ends with `{0}`. */
extern const struct generic_event generic_events[];

/* Whether the library is there and starts. The functions below call it themselves. */
int pfm_load(struct error *err);

/* Fills `out` to count in user space and the kernel, unless the name has ":u" or ":k". */
int pfm_encode(const char *name, struct perf_event_attr *out, struct error *err);

struct pfm_event {
    const char *pmu;  /* "skl" */
    const char *name; /* with its unit mask: "L2_RQSTS:MISS" */
    const char *description;
};

typedef void pfm_visitor(const struct pfm_event *event, void *context);

/* Visits the events of this machine's CPU cores; none if libpfm4 does not know the model. */
int pfm_visit_native(pfm_visitor *visit, void *context, struct error *err);
