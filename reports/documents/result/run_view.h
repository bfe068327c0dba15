/* A run, as `run`, `wrap`, `import` and `show` print it. */
#pragma once

#include "core/base/units.h"
#include "core/model/run.h"
#include "reports/documents/document.h"

struct events;
struct naming;

enum run_view_sort {
    RUN_VIEW_AS_GIVEN,
    RUN_VIEW_BEST_FIRST, /* the base of the comparisons stays the same */
};

struct shown_metric {
    const char *name;
    struct scale scale; /* a divisor of 0 chooses */
};

/* `{0}` is the brief view that follows a measurement. */
struct run_view_options {
    bool full;           /* also its origin, every metric, and every finding with its fix */
    bool stored;         /* the brief view ends with the id to find it by */
    double time_unit_ns; /* 1e6 shows every time in milliseconds; 0 chooses */
    enum run_view_sort sort;
    bool facts;                       /* the full view ends with every fact */
    const struct events *events;      /* what the daemon saw meanwhile; may be NULL */
    const struct shown_metric *shown; /* asked for by name: they get a table of their own */
    size_t shown_count;
    const struct naming *naming; /* for short names in tables; the views set it */
};

/* `run` must have been analysed. */
void run_view(struct document *document, const struct run *run,
              const struct run_view_options *given);

/* The line with the id to find it by. */
void run_view_stored(struct document *document, const struct run *run);
