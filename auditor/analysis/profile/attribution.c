#include "auditor/analysis/profile/attribution.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/shares.h"
#include "auditor/stats/verdict.h"

/* A function on both sides. Its costs are the sums over the rounds; one may be NULL. */
struct function {
    const struct cost *base, *candidate;
    struct estimate base_share, candidate_share;
    double change;
};

struct functions {
    struct function *items;
    size_t count;
};

double recordings_total(const struct recordings *recordings)
{
    double total = 0;

    for (size_t i = 0; i < recordings->count; i++)
        total += recordings->items[i].total;
    return total;
}

void recordings_clear(struct recordings *recordings)
{
    for (size_t i = 0; i < recordings->count; i++)
        costs_clear(&recordings->items[i]);
    free(recordings->items);
    *recordings = (struct recordings){0};
}

static struct costs sum_rounds(const struct recordings *recordings)
{
    struct costs sum = {0};

    for (size_t i = 0; i < recordings->count; i++)
        costs_extend(&sum, &recordings->items[i]);
    return sum;
}

/* The costliest file without symbols that the other side lacks; or NULL. */
static const struct cost *own_stripped_file(const struct costs *costs, const struct costs *other)
{
    const struct cost *best = NULL;

    for (size_t i = 0; i < costs->count; i++) {
        const struct cost *cost = &costs->items[i];

        if (cost->unnamed && !costs_find(other, cost->function) &&
            (!best || cost->amount > best->amount))
            best = cost;
    }
    return best;
}

/* By name. Two builds of a stripped program have only their files' names, which often differ. */
static struct functions match_functions(const struct costs *base, const struct costs *candidate)
{
    const struct cost *old_file = own_stripped_file(base, candidate);
    const struct cost *new_file = own_stripped_file(candidate, base);
    struct functions all = {0};

    for (size_t i = 0; i < base->count; i++) {
        const struct cost *cost = &base->items[i];

        *ARRAY_PUSH(all.items, all.count) = (struct function){
            .base = cost,
            .candidate = cost == old_file ? new_file : costs_find(candidate, cost->function)};
    }
    for (size_t i = 0; i < candidate->count; i++) {
        const struct cost *cost = &candidate->items[i];

        if (!costs_find(base, cost->function) && !(old_file && cost == new_file))
            *ARRAY_PUSH(all.items, all.count) = (struct function){.candidate = cost};
    }
    return all;
}

static struct estimate share_of(const struct recordings *recordings, const struct cost *function)
{
    AUTO_FREE double *amounts = xcalloc(recordings->count, sizeof *amounts);
    AUTO_FREE double *totals = xcalloc(recordings->count, sizeof *totals);

    for (size_t i = 0; i < recordings->count; i++) {
        const struct costs *round = &recordings->items[i];
        const struct cost *cost = function ? costs_find(round, function->function) : NULL;

        amounts[i] = cost ? cost->amount : 0;
        totals[i] = round->total;
    }
    return share_estimate(&(struct shares){amounts, totals, recordings->count});
}

static int largest_first(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    int order = (fabs(a->change) < fabs(b->change)) - (fabs(a->change) > fabs(b->change));

    return order ? order
                 : (a->base_share.center < b->base_share.center) -
                       (a->base_share.center > b->base_share.center);
}

static void add_function(struct profile *profile, const struct function *function,
                         const struct whole *whole, double alpha)
{
    const struct cost *cost = function->candidate ? function->candidate : function->base;
    const struct interval change =
        share_change(&function->base_share, &function->candidate_share, &whole->ratio, alpha);
    struct function_change *row = ARRAY_PUSH(profile->functions, profile->function_count);

    *row = (struct function_change){
        .function = xstrdup(cost->function),
        .file = xstrdup(cost->file),
        .unnamed = cost->unnamed,
        .base_share = function->base_share.center,
        .candidate_share = function->candidate_share.center,
        .change = {function->change, whole->weight * change.low, whole->weight * change.high}};
    row->verdict = verdict_of(
        &(struct interval){1 + row->change.center, 1 + row->change.low, 1 + row->change.high},
        whole->threshold, false);
}

void attribute_change(const struct recordings *base, const struct recordings *candidate,
                      const struct whole *whole, struct profile *profile)
{
    AUTO(costs) struct costs before = sum_rounds(base);
    AUTO(costs) struct costs after = sum_rounds(candidate);
    const struct functions all = match_functions(&before, &after);
    size_t suspects = 0;

    for (size_t i = 0; i < all.count; i++) {
        struct function *function = &all.items[i];

        function->base_share = share_of(base, function->base);
        function->candidate_share = share_of(candidate, function->candidate);
        const double was = whole->weight * function->base_share.center;
        const double is = whole->weight * function->candidate_share.center * whole->ratio.center;

        function->change = is - was;
        /* A function that is smaller than the threshold on both sides can raise no false alarm. */
        suspects += fmax(was, is) > whole->threshold;
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, largest_first);
    for (size_t i = 0; i < all.count && i < PROFILE_FUNCTIONS_MAX; i++)
        add_function(profile, &all.items[i], whole, ALPHA / fmax(1, (double)suspects));
    profile->unexplained = profile->change - whole->weight * (whole->ratio.center - 1);
    free(all.items);
}
