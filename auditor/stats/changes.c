#include "auditor/stats/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/ranks.h"

enum {
    LEVEL_RUNS_MIN = 3, /* fewer may be outliers */
    WINDOW_MIN = 16,
};

/* The chance of a false step in a whole history: for the scan of all of it, and for its windows. */
#define WHOLE_ALPHA 0.025
#define WINDOWS_ALPHA 0.01

struct split {
    size_t index;
    double log_p; /* allowing for the choice of the best place */
};

/*
 * Neighbouring places give nearly the same test, so the best of them costs less than Bonferroni's
 * factor: about z² log(n), by Miller and Siegmund's formula for a maximally selected statistic.
 */
static double log_places(size_t count, double log_p)
{
    double places = (double)(count - 2 * (size_t)LEVEL_RUNS_MIN + 1);
    double span = log((double)count / LEVEL_RUNS_MIN - 1);

    return log(fmin(places, fmax(1, -log_p * span)));
}

/* The place in [start, end) where the ranks before and after differ most: a rank CUSUM. */
static struct split best_split(const double *values, size_t start, size_t end)
{
    size_t count = end - start;
    struct split best = {start, 0};
    double sum = 0;

    if (count < 2 * (size_t)LEVEL_RUNS_MIN)
        return best;
    AUTO(ranks) struct ranks ranks = ranks_of(values + start, count);

    for (size_t size = 1; size + LEVEL_RUNS_MIN <= count; size++) {
        sum += ranks.items[size - 1];
        if (size < LEVEL_RUNS_MIN || fabs(ranks_sum_z(&ranks, sum, size)) < 2)
            continue;
        double log_p = ranks_sum_log_p(&ranks, sum, size);

        if (log_p < best.log_p)
            best = (struct split){start + size, log_p};
    }
    best.log_p += log_places(count, best.log_p);
    return best;
}

struct places {
    size_t *items;
    size_t count;
};

static void places_clear(struct places *places)
{
    free(places->items);
}

/*
 * A step and its repair cancel in a scan of the whole, so scan half-overlapping windows of every
 * size as well. The smaller a window, the less of the test level it gets.
 */
static void propose(const double *values, size_t count, bool *proposed)
{
    struct split whole = best_split(values, 0, count);
    double sizes = fmax(1, floor(log2((double)count / WINDOW_MIN)));

    proposed[whole.index] = whole.log_p < log(WHOLE_ALPHA);
    for (size_t parts = 2; count / parts >= WINDOW_MIN / 2 + 2; parts *= 2) {
        double needed = log(WINDOWS_ALPHA / sizes / (double)(2 * parts - 1));

        for (size_t i = 0; i + 2 <= 2 * parts; i++) {
            struct split split =
                best_split(values, count * i / (2 * parts), count * (i + 2) / (2 * parts));

            proposed[split.index] |= split.log_p < needed;
        }
    }
}

/*
 * Ranks pull a step towards the middle. Given the two levels, its likeliest place is where the
 * values stop being nearer to the first; a value beyond a level counts no more than one at it.
 */
static size_t locate(const double *values, size_t start, size_t index, size_t end)
{
    double before = values_median(values + start, index - start);
    double after = values_median(values + index, end - index);
    double sum = 0, least = INFINITY;

    for (size_t i = start; i + LEVEL_RUNS_MIN < end && before != after; i++) {
        sum += fmax(0, fmin(1, (values[i] - before) / (after - before))) - 0.5;
        if (i + 1 >= start + LEVEL_RUNS_MIN && sum < least) {
            least = sum;
            index = i + 1;
        }
    }
    return index;
}

/* How sure the step at `index` is, between its neighbours: below 0 if it stands. */
static double doubt(const double *values, size_t start, size_t index, size_t end, double threshold)
{
    if (index - start < LEVEL_RUNS_MIN || end - index < LEVEL_RUNS_MIN)
        return INFINITY;
    AUTO(ranks) struct ranks ranks = ranks_of(values + start, end - start);
    size_t size = index - start;
    double log_p = ranks_sum_log_p(&ranks, values_mean(ranks.items, size) * (double)size, size);
    double step = relative_change(values_median(values + index, end - index),
                                  values_median(values + start, size));
    double found = log_p + log_places(end - start, log_p) - log(WHOLE_ALPHA);

    return fabs(step) > threshold ? found : fmax(found, 0);
}

struct changes changes_find(const double *values, size_t count, double threshold)
{
    struct changes found = {0};
    AUTO_FREE bool *proposed = xcalloc(count + 1, sizeof *proposed);
    AUTO(places) struct places places = {0};

    propose(values, count, proposed);
    proposed[0] = proposed[count] = true;
    for (size_t i = 0; i <= count; i++)
        if (proposed[i])
            *ARRAY_PUSH(places.items, places.count) = i;
    for (size_t i = 1; i + 1 < places.count;) {
        size_t *at = places.items + i;

        if (doubt(values, at[-1], *at, at[1], threshold) < 0) {
            i++;
            continue;
        }
        memmove(at, at + 1, (--places.count - i) * sizeof *at);
    }
    for (size_t i = 1; i + 1 < places.count; i++)
        places.items[i] = locate(values, places.items[i - 1], places.items[i], places.items[i + 1]);
    for (size_t i = 1; i + 1 < places.count; i++) {
        const size_t *at = places.items + i;
        double before = values_median(values + at[-1], *at - at[-1]);
        double after = values_median(values + *at, at[1] - *at);

        *ARRAY_PUSH(found.items, found.count) =
            (struct change){*at, before, after, before != 0 ? after / before : NAN};
    }
    return found;
}

void changes_clear(struct changes *changes)
{
    free(changes->items);
    *changes = (struct changes){0};
}
