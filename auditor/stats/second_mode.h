/*
 * A few processes can all fall into one mode, and the other side's into another. Their spread then
 * shows nothing of it. That is rare, but among many comparisons it is most of the false alarms.
 */
#pragma once

#include "auditor/stats/effect.h"

/* What a comparison has seen of a benchmark's modes. */
struct modes_seen {
    size_t base_count, candidate_count; /* of independent processes or runs */
    double distance; /* within one process, in logarithms, where that is all there is; else 0 */
};

/*
 * Extends the interval to no change, if a second mode would explain the ratio more often than
 * `alpha`. It leaves a single comparison, at ALPHA, alone.
 */
void second_mode_allow(struct effect *effect, const struct modes_seen *seen, double alpha);
