/* The experiment loop: who runs when, how long warmup lasts, and when to stop. */
#pragma once

#include "auditor/experiment/loop/executor.h"
#include "core/base/clock.h"
#include "core/model/run.h"

#define WARMUPS_AUTOMATIC (-1)
#define BUDGET_PER_VARIANT_NS (5 * NS_PER_S)
#define PRECISION_DEFAULT 0.005

enum {
    MIN_RUNS_DEFAULT = 10,
    BLOCKS_MAX = 5,
};

/* Counts are per variant. */
struct limits {
    int64_t warmups;   /* after each --setup; or WARMUPS_AUTOMATIC */
    int64_t min_runs;  /* from 1; these are made whatever the budget */
    int64_t max_runs;  /* equal to min_runs for a fixed number */
    int64_t budget_ns; /* for all variants together */
    double precision;  /* stop once every interval is within this fraction */
    double threshold;  /* a slow start that is off by less needs no warmup */
};

struct schedule {
    size_t variants;
    enum run_order order; /* ORDER_NONE is interleaved too */
    struct limits limits;
    uint64_t seed;
    bool count_allocations; /* in one more execution of each variant, after its first samples */
};

void schedule_follow(const struct schedule *schedule, const struct executor *executor);
