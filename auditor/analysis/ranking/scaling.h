/* Scaling: how a figure grows with a numeric parameter. It describes, and judges nothing. */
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

/* Those of one parameter are neighbours. They borrow the grid. */
struct scalings {
    struct scaling *items;
    size_t count;
};

struct scalings scalings_of(const struct grid *grid);

/* What a crossing is of. Without `high` it is of none of these series. */
struct crossed {
    const struct scaling *better_below, *better_above;
    const struct scaling_point *low, *high;
};

struct crossed scalings_crossed(const struct scalings *scalings, const struct crossing *crossing);
void scalings_clear(struct scalings *scalings);
