/* The point at which a series settles, by the marginal standard error rule (MSER). */
#pragma once

#include <stddef.h>

enum {
    /* From here on pauses are many, and how often they come is part of the level. */
    LONG_SERIES = 500
};

/* How many leading values to cut off, at most half. Values are on a relative scale; count >= 4. */
size_t settle_point(const double *values, size_t count);
