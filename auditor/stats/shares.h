/* How much of a change in a whole lies in each of its parts, from their shares round by round. */
#pragma once

#include "auditor/stats/interval.h"

/* One part on one side. */
struct shares {
    const double *amounts; /* the part's samples in each round */
    const double *totals;  /* all samples in each round; their sum is positive */
    size_t rounds;         /* at least 2 */
};

/* The part's share of all samples. Rounds vary at least as much as drawing samples makes them. */
struct estimate share_estimate(const struct shares *shares);

/*
 * The part's change as a fraction of the base's whole: ratio × candidate - base. `ratio` is that of
 * the wholes, with its 95% interval; the result is a point with NaN ends if that has none.
 */
struct interval share_change(const struct estimate *base, const struct estimate *candidate,
                             const struct interval *ratio, double alpha);
