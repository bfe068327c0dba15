/* Signs that one median does not describe a series. */
#pragma once

#include "core/base/memory.h"

struct modes {
    double low, high;  /* the median of each */
    double high_share; /* the fraction of the values in the higher one */
};

/* Whether the values form two clusters, each of at least a tenth, with a clear gap between. */
bool modes_find(const double *values, size_t count, double threshold, struct modes *out);

/* Between neighbours in size. Noise seldom opens such a gap, and only slows. */
#define SHORT_CUT_GAP 4.0

struct short_cuts {
    size_t count;
    double level, usual; /* their median, and that of the others */
};

/*
 * Whether up to half of the times, or rates, lie apart from the others and are many times faster.
 * `resolution` is the step of their clock, or 0.
 */
bool short_cuts_find(const double *values, size_t count, bool higher_is_better, double resolution,
                     struct short_cuts *out);

struct carry_over {
    uint32_t after; /* the predecessor that matters most */
    double change;  /* of the median after it, against the median after the others, as a fraction */
};

/*
 * Whether a value depends on which variant ran just before it: `after[i]`, below `variants`. The
 * order must have been random. The test level is shared among the variants of the run.
 */
bool carry_over_find(const double *values, const uint32_t *after, size_t count, size_t variants,
                     double threshold, struct carry_over *out);
