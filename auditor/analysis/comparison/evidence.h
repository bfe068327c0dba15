/* The effect between two sides, on the best evidence that the design of the experiment allows. */
#pragma once

#include "auditor/analysis/comparison/precedents.h"

/*
 * A copy of one of the side's metrics in which each round counts as one process. Under ORDER_BLOCKS
 * each block does, as its executions share one --setup.
 */
struct metric *metric_by_round(const struct side *side, const struct metric *metric);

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
