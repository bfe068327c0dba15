/* Rankings: the benchmarks along one axis, best first, at each point of the other axes. */
#pragma once

#include "auditor/analysis/ranking/grid.h"

/*
 * Adds those across the run's --across. Without one, across the commands and within a harness's
 * groups; and if there are neither, across the first axis that is not numeric. Also adds where
 * the rivals of the first rankings change places over a numeric parameter.
 */
void rankings_judge(const struct grid *grid, struct judgement *out);
