/* Steps so far beyond the noise that their size is evidence: ranks would throw that away. */
#pragma once

#include "core/base/memory.h"

enum {
    LEVEL_RUNS_MIN = 3 /* fewer may be outliers */
};

/*
 * Sets `marks[i]` where a new level starts with such a jump, of more than `threshold` (a fraction),
 * and lasts for longer than a streak of outliers would with the probability `alpha`.
 */
void jumps_mark(const double *values, size_t count, double threshold, double alpha, bool *marks);
