/* Rankings: the benchmarks along one axis, best first, at each point of the other axes. */
#pragma once

#include "auditor/analysis/ranking/grid.h"

struct standing {
    size_t position; /* of the benchmark */
    size_t place;    /* from 1, and equal in a tie; 0 if it cannot be ranked */
    /* Against the best. NULL for the best itself. */
    const struct comparison *comparison;
};

struct ranking {
    const struct axis *across;
    struct standing *order; /* at least two; the first has the place 1 */
    size_t count;
    struct comparisons comparisons; /* what `order` points to */
};

/* Those across one axis are neighbours. They borrow the grid. */
struct rankings {
    struct ranking *items;
    size_t count;
};

/*
 * Across the run's --across. Without one, across the commands and within a harness's groups; and if
 * there are neither, across the first axis that is not numeric.
 */
struct rankings rankings_of(const struct grid *grid);
void rankings_clear(struct rankings *rankings);

/* Whether its first is better than all others that could be ranked, of which there is one. */
bool ranking_has_winner(const struct ranking *ranking);
