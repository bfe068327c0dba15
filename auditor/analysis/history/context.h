/* What the history knows around a run, for its report. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "db/timeline.h"

enum {
    CONTEXT_TRENDS_MAX = 8
};

/* `{0}` is empty. */
struct run_context {
    /* Of its first benchmarks, up to this run, with their changes. */
    struct trend trends[CONTEXT_TRENDS_MAX];
    size_t trend_count;
    struct events events; /* while it ran */
};

int run_context_load(struct history *history, const struct run *run, struct run_context *out,
                     struct error *err);

void run_context_clear(struct run_context *context);
