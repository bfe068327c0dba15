/* What the history adds to a comparison of separate runs: runs like the base, and the drift. */
#pragma once

#include "auditor/analysis/comparison/judge.h"
#include "db/history.h"

struct learnt_drift {
    bool asked;
    struct estimate drift;
};

/* The caller fills in the first four. */
struct inquiry {
    struct history *history; /* may be NULL */
    const struct runs *base, *candidate;
    struct error *err;
    int rc; /* of the first failure to read the history */
    struct learnt_drift busy,
        waiting; /* of the benchmarks that keep a CPU busy, and of the others */
};

/* A contest_judge, whose context is an inquiry. */
struct effect precedents_judge(const struct contest *contest, void *context);
