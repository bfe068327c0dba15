/* Numbers that are known only so well. What is not known is NaN. */
#pragma once

#include <math.h>
#include <stdbool.h>

struct interval {
    double center, low, high;
};

#define INTERVAL_UNKNOWN ((struct interval){NAN, NAN, NAN})

static inline bool interval_is_bounded(struct interval interval)
{
    return isfinite(interval.low) && isfinite(interval.high);
}

/* An estimate with the square of its standard error, and that one's degrees of freedom. */
struct estimate {
    double center, variance, freedom;
};
