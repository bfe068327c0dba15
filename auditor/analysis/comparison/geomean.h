/* The change of a whole suite. */
#pragma once

#include "auditor/analysis/comparison/match.h"

/* `comparisons` are what compare_matching made of `matching`. */
struct geomean geomean_of(const struct matching *matching, const struct comparisons *comparisons,
                          double threshold);

/* Of all that the means of several judgements are over. */
struct geomean geomean_join(const struct judgement *const *parts, size_t count, double threshold);

/*
 * Whether comparisons within a run all have one variant, or one value on that axis, as their
 * candidate. `*candidate` starts as NULL, and carries that name from one run to the next.
 */
bool geomean_has_one_candidate(const struct run *run, const struct comparisons *comparisons,
                               const char *across, const char **candidate);
