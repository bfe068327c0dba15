#include "auditor/stats/lockstep.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/warmup.h"

enum {
    OTHERS_ASKED_MAX = 16, /* of the other series, so that the cost is linear in their number */
    START_ROUNDS = 10,     /* a gain that all share within these is their warmup */
    OVERRULED_ONE_IN = 10,
};

/* A busy machine slows some programs more than others. */
#define SHARED_PART_MIN (1.0 / 3)

void lockstep_add(struct lockstep *all, struct series series, size_t rounds)
{
    if (rounds < all->rounds) {
        free(series.values);
        return;
    }
    if (rounds > all->rounds)
        lockstep_clear(all);
    all->rounds = rounds;
    *ARRAY_PUSH(all->items, all->count) = series;
}

void lockstep_clear(struct lockstep *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].values);
    free(all->items);
    *all = (struct lockstep){0};
}

/* How much better the values are from `cut` on than before it, on a relative scale. */
static double series_gain(const struct series *series, size_t count, size_t cut)
{
    AUTO_FREE double *relative = values_relative(series->values, count);
    double fall = values_median(relative, cut) - values_median(relative + cut, count - cut);

    return series->higher_is_better ? -fall : fall;
}

static bool is_shared(const struct lockstep *all, size_t own, size_t cut)
{
    const double gain = series_gain(&all->items[own], all->rounds, cut);
    const size_t others = all->count - 1;
    const size_t asked = others < OTHERS_ASKED_MAX ? others : OTHERS_ASKED_MAX;
    size_t alike = 0;

    for (size_t i = 0; i < asked; i++) {
        const struct series *other = &all->items[(own + 1 + i * others / asked) % all->count];

        alike += series_gain(other, all->rounds, cut) / gain >= SHARED_PART_MIN;
    }
    return asked && 4 * alike >= 3 * asked;
}

bool lockstep_shares(const struct lockstep *all, size_t number, size_t cut)
{
    size_t own = 0;

    while (own < all->count && all->items[own].number != number)
        own++;
    return own < all->count && is_shared(all, own, cut);
}

/* INFINITY while it has not settled. A change that is no warmup may hide an earlier one that is. */
static double rounds_wanted(struct lockstep all, size_t own, double threshold)
{
    const struct series *series = &all.items[own];

    for (bool whole = true; all.rounds >= WARMUP_JUDGED_MIN; whole = false) {
        size_t cut;
        const bool settled = warmup_settled(series->values, all.rounds, threshold, &cut);

        if (cut && series_gain(series, all.rounds, cut) > log1p(threshold) &&
            (cut < START_ROUNDS || !is_shared(&all, own, cut)))
            return settled || !whole ? (double)cut : INFINITY;
        if (!whole)
            break;
        all.rounds = cut;
    }
    return 0;
}

size_t lockstep_warmup(const struct lockstep *all, double threshold, bool *out_settled)
{
    AUTO_FREE double *wanted = xcalloc(all->count, sizeof *wanted);
    size_t overruled = all->count / OVERRULED_ONE_IN, count = 0, unsettled = 0;

    for (size_t i = 0; i < all->count; i++) {
        wanted[count] = rounds_wanted(*all, i, threshold);
        if (isinf(wanted[count]))
            unsettled++;
        else
            count++;
    }
    *out_settled = unsettled <= overruled;
    if (!count)
        return 0;
    AUTO_FREE double *sorted = values_sorted(wanted, count);

    return (size_t)sorted[count - 1 - (*out_settled ? overruled - unsettled : 0)];
}
