/* Steps in a history of one value a run. */
#pragma once

#include "core/base/memory.h"

struct change_point {
    size_t index;         /* of the first value at the new level */
    double before, after; /* the levels just beside it */
    double ratio;         /* after / before; NaN if before is 0 */
};

/* `{0}` is empty. */
struct changes {
    struct change_point *items; /* oldest first */
    size_t count;
};

/*
 * Finds each lasting step of more than `threshold` (a fraction) in finite `values`, oldest first.
 * A single outlier is no step, nor is a level that wanders. The same values always give the same
 * answer.
 */
struct changes changes_find(const double *values, size_t count, double threshold);

void changes_clear(struct changes *changes);
