/*
 * The series of variants that took turns, seen together: a change of level that they all share is
 * the machine's doing, and one for the worse is no warmup.
 */
#pragma once

#include "core/base/memory.h"

/* One value a round. */
struct series {
    const double *values;
    bool higher_is_better;
};

struct lockstep {
    const struct series *items;
    size_t count, rounds;
};

/* Whether most other series change level at `cut` the way that series `own` does. */
bool lockstep_shares(const struct lockstep *all, size_t own, size_t cut);

/*
 * For automatic warmup: how many leading rounds to discard. `*out_settled` is false while a level
 * may still be improving. Some series look so by chance, so one in ten is not waited for.
 */
size_t lockstep_warmup(const struct lockstep *all, double threshold, bool *out_settled);
