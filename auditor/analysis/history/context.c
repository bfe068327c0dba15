#include "auditor/analysis/history/context.h"

enum {
    TREND_RUNS_MAX = 200
};

int run_context_load(struct history *history, const struct run *run, struct run_context *out,
                     struct error *err)
{
    int rc = timeline_events_during(history, run, &out->events, err);

    for (size_t i = 0; rc == 0 && i < run->benchmark_count && i < CONTEXT_TRENDS_MAX; i++) {
        const struct run_filter filter = {.project = run->project,
                                          .benchmark = run->benchmarks[i]->name,
                                          .until_ns = run->started_ns + 1};
        struct trend *trend = &out->trends[out->trend_count++];

        rc = trend_load(history, &filter, TREND_RUNS_MAX, trend, err);
        if (rc == 0)
            rc = trend_find_changes(history, trend, run->criteria.threshold, err);
    }
    return rc;
}

void run_context_clear(struct run_context *context)
{
    for (size_t i = 0; i < context->trend_count; i++)
        trend_clear(&context->trends[i]);
    context->trend_count = 0;
    events_clear(&context->events);
}
