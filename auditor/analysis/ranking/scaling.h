/* Scaling: how a figure grows with a numeric parameter, and where two such lines cross. */
#pragma once

#include "auditor/analysis/ranking/grid.h"
#include "auditor/stats/interval.h"

struct scaling_point {
    size_t position;       /* of the benchmark */
    double size;           /* the parameter's value; above 0 */
    struct interval level; /* the centre is above 0 */
};

struct scaling {
    const struct axis *parameter;
    const struct metric *metric;  /* of the first point */
    struct scaling_point *points; /* at least three, by size */
    size_t count;
    struct interval exponent;
    double last_exponent; /* between the two largest sizes if that is clearly another; else NaN */
};

/* One series is certainly better at `low`, and the other at `high`. */
struct crossing {
    const struct scaling *better_below, *better_above;
    const struct scaling_point *low, *high;
    double size, value; /* where the lines between the points meet */
};

/* Those of one parameter are neighbours. They borrow the grid. */
struct scalings {
    struct scaling *items;
    size_t count;
    struct crossing *crossings;
    size_t crossing_count;
};

/* Crossings are sought between series that differ only on `rivals`, which may be NULL. */
struct scalings scalings_of(const struct grid *grid, const struct axis *rivals);
void scalings_clear(struct scalings *scalings);
