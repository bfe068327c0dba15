/* What the history knows around a run, for its report. */
#pragma once

#include "auditor/analysis/trend.h"
#include "db/timeline.h"

enum {
    CONTEXT_TRENDS_MAX = 8
};

/* `{0}` is empty. */
struct page_context {
    /* Of its first benchmarks, up to this run, with their changes. */
    struct trend trends[CONTEXT_TRENDS_MAX];
    size_t trend_count;
    struct events events; /* while it ran */
};

int page_context_load(struct history *history, const struct run *run, struct page_context *out,
                      struct error *err);

void page_context_clear(struct page_context *context);
