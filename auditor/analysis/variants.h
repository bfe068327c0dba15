/* Comparing the variants within one run, as far as the order in which they ran allows. */
#pragma once

#include "auditor/analysis/matchup.h"

/* Adds to run->comparisons: each benchmark against the first of its group. */
void variants_compare(struct run *run, const struct criteria *criteria);

/* Of a contest between two of the run's benchmarks. */
struct effect variants_effect(const struct run *run, const struct contest *contest);
