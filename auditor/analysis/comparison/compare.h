/* From sides to comparisons. */
#pragma once

#include "auditor/analysis/comparison/evidence.h"

/*
 * Appends for each of the sides its primary comparison and, unless --by chose that one, those of
 * its other metrics of interest. The intervals are widened for their number. Without `inquiry`,
 * separate runs have only themselves as evidence.
 */
void compare_matching(const struct matching *matching, struct inquiry *inquiry,
                      struct comparisons *out);

/* The primary comparison of the benchmarks at two positions in a run, as one of `among`. */
struct comparison compare_pair(const struct grid *grid, size_t base, size_t candidate,
                               size_t among);
