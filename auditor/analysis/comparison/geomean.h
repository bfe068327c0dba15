/* The change of a whole suite. */
#pragma once

#include "auditor/analysis/comparison/match.h"

/* `comparisons` are what matchups_judge made of `matchups`. */
struct geomean geomean_of(const struct matchups *matchups, const struct comparisons *comparisons,
                          double threshold);
