/* The one document of a result: a run, runs compared, or a suite. It only reads their judgement. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "db/timeline.h"
#include "reports/documents/document.h"

enum view_kind {
    /* Of one run. */
    VIEW_BRIEF, /* what follows a measurement */
    VIEW_FULL,  /* also its origin, every metric, and every finding with its fix */
    VIEW_SCREEN,
    VIEW_LIVE,    /* its figures so far, those that matter most first */
    VIEW_CAUSES,  /* the functions that account for its changes, or how to find them */
    VIEW_REPEAT,  /* the lines that measure it again */
    VIEW_REPORT,  /* to hand to someone else, so it names no host and no directory */
    VIEW_PICTURE, /* its main plot, between the answer and the conditions */
    VIEW_FLAME,   /* the same, of its flame graphs */
    /* Of a judgement of several. */
    VIEW_COMPARISON,
    VIEW_COMPARISON_SCREEN, /* the verdict first */
    VIEW_COMPARISON_QUOTE,  /* the same, and what it was measured on */
    VIEW_COMPARISON_REPORT,
    VIEW_SUITE,
    /* The gate, the rows that hold it and the line to repeat it, in 25 lines; the rest folded. */
    VIEW_COMMENT,
    VIEW_COUNT,
};

struct shown_metric {
    const char *name;
    struct scale scale; /* a divisor of 0 chooses */
};

/* It borrows everything. It needs an analysed `run`, or else `runs` and their `judgement`. */
struct result {
    const struct run *run;
    struct runs runs; /* a suite's, or the candidate's */
    struct runs base; /* the earlier ones, as far as they are at hand */
    const struct judgement *judgement;
    const struct trend *trends; /* of the first benchmarks, up to this run, with their changes */
    size_t trend_count;
    struct events events; /* while it ran */

    const char *title;                /* NULL chooses one */
    const struct benchmark *chosen;   /* on the screen */
    const struct shown_metric *shown; /* asked for by name: they get a table of their own */
    size_t shown_count;
    struct strlist errors;    /* what kept sections from running, with output on further lines */
    struct strlist overrides; /* options that it was judged by, beyond the runs' own */
    double time_unit_ns;      /* 1e6 shows every time in milliseconds; 0 chooses */
    bool best_first;          /* the base of the comparisons stays the same */
    bool stored;              /* so that it can be found by its id */
    bool facts;               /* the full view ends with every fact */
    bool full;                /* every metric of a comparison; and in a report, the plots */
};

void result_view(struct document *document, const struct result *result, enum view_kind view);
