/* The events that this machine offers. */
#pragma once

#include "core/base/error.h"

struct offered_event {
    char *name;
    const char *description;
    const char *pmu; /* of a native event: "skl". NULL for a generic one */
    bool is_default;
    bool user_only;
    char *obstacle; /* why it cannot be counted now, and the remedy; NULL if it can */
};

/* `{0}` is empty. */
struct offer {
    struct offered_event *items; /* generic events, then native ones */
    size_t count;
    size_t native_count; /* of all that libpfm4 knows for this CPU, whether listed or not */
    bool has_hardware;   /* the kernel has a driver for the counters of the CPU */
};

/*
 * Lists the events whose name or description holds `word`, in any case, and tries each. Without a
 * word, all generic events; and all native ones too if `native`.
 */
int offer_list(const char *word, bool native, struct offer *out, struct error *err);

void offer_clear(struct offer *offer);
