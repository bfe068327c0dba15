/*
 * The series of variants that took turns, seen together: a change of level that they all share is
 * the machine's doing, and one for the worse is no warmup.
 */
#pragma once

#include "core/base/memory.h"

/* One value a round. */
struct series {
    double *values;
    bool higher_is_better;
    size_t number; /* the caller's for it */
};

/* `{0}` is empty. */
struct lockstep {
    struct series *items;
    size_t count, rounds;
};

/* Takes its values. Only the longest series are kept, as the others missed some round. */
void lockstep_add(struct lockstep *all, struct series series, size_t rounds);
void lockstep_clear(struct lockstep *all);

/* Whether the series of that number is there, and most others change at `cut` as it does. */
bool lockstep_shares(const struct lockstep *all, size_t number, size_t cut);

/*
 * For automatic warmup: how many leading rounds to discard. `*out_settled` is false while a level
 * may still be improving. Some series look so by chance, so one in ten is not waited for.
 */
size_t lockstep_warmup(const struct lockstep *all, double threshold, bool *out_settled);
