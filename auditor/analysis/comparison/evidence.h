/* The effect between two sides, on the best evidence that the design of the experiment allows. */
#pragma once

#include "auditor/analysis/comparison/match.h"
#include "db/history.h"

struct learnt_drift {
    bool asked;
    struct estimate drift;
};

/* Separate runs, and the history that tells their spread. The caller fills in the first four. */
struct inquiry {
    struct history *history; /* may be NULL */
    const struct runs *base, *candidate;
    struct error *err;
    int rc;                            /* of the first failure to read the history */
    struct learnt_drift busy, waiting; /* of benchmarks that keep a CPU busy, and of others */
};

/* When the earliest and the latest of some runs started. */
struct period {
    int64_t first_ns, last_ns;
};

struct period period_of(const struct runs *runs);

/*
 * One of the side's metrics, with each round as one process. Under ORDER_BLOCKS each block is one,
 * as its executions share a --setup. If `simultaneous`, those that ran at once get equal numbers.
 */
struct processes side_rounds(const struct side *side, const struct metric *metric,
                             bool simultaneous);

/* The metric of `other` that is `like` of the base; NULL if it has none. */
const struct metric *metric_counterpart(const struct sides *sides, const struct benchmark *other,
                                        const struct metric *like);

/* Of two metrics of one run. It has no evidence unless the variants took turns often enough. */
struct effect effect_of_pairs(const struct sides *sides, const struct metric *base,
                              const struct metric *candidate, const struct aim *aim);

/*
 * Of a metric of the base that all runs of both sides have. Without `inquiry`, separate runs have
 * only themselves as evidence.
 */
struct effect effect_of_sides(const struct sides *sides, const struct metric *like,
                              const struct aim *aim, struct inquiry *inquiry);
