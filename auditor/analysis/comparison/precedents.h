/* What the history adds to a comparison of separate runs: runs like the base, and the drift. */
#pragma once

#include "auditor/analysis/comparison/match.h"
#include "auditor/stats/effect.h"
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

/* Of one metric of sides that share no rounds, as each of their runs observed it. */
struct effect precedents_effect(struct inquiry *inquiry, const struct side *side,
                                const struct observations *base,
                                const struct observations *candidate, const struct aim *aim);
