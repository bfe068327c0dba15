#include "auditor/analysis/profile/parts.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/shares.h"
#include "auditor/stats/verdict.h"
#include "core/base/files.h"
#include "core/base/text.h"

static int by_key(const void *left, const void *right)
{
    const struct part *a = left, *b = right;
    const int order = memcmp(&a->parent, &b->parent, sizeof a->parent);

    return order ? order : strcmp(a->key, b->key);
}

static const char *matched(const struct stacks *stacks, const char *key)
{
    return text_equal(key, stacks->old_name) ? stacks->new_name : key;
}

struct part *parts_find(const struct parts *parts, struct part *parent, const char *key)
{
    const struct part wanted = {.parent = parent, .key = matched(parts->stacks, key)};
    struct part **found = tfind(&wanted, &parts->index, by_key);

    return found ? *found : NULL;
}

struct part *parts_add(struct parts *parts, struct part *parent, const char *key,
                       const struct stack *stack, const struct cost *frame)
{
    const struct stacks *stacks = parts->stacks;
    const bool side = stack->round >= stacks->base_rounds;
    struct part *part = parts_find(parts, parent, key);

    if (!part) {
        part = xcalloc(1, sizeof *part + stacks->rounds * sizeof(double));
        *part = (struct part){.parent = parent, .key = matched(stacks, key)};
        *ARRAY_PUSH(parts->items, parts->count) = part;
        tsearch(part, &parts->index, by_key);
    }
    if (stack->amount > part->costliest[side]) {
        part->costliest[side] = stack->amount;
        part->cost = frame;
    }
    part->sums[side] += stack->amount;
    part->amounts[stack->round] += stack->amount;
    return part;
}

void parts_sort(struct parts *parts, int (*order)(const void *, const void *))
{
    if (parts->count)
        qsort(parts->items, parts->count, sizeof *parts->items, order);
}

void parts_clear(struct parts *parts)
{
    tdestroy(parts->index, free);
    free(parts->items);
    *parts = (struct parts){.stacks = parts->stacks};
}

static double size_on(const struct stacks *stacks, const struct part *part, bool side)
{
    return stacks->whole->weight * part->sums[side] / stacks->sums[side] *
           (side ? stacks->whole->ratio.center : 1);
}

double part_size(const struct parts *parts, const struct part *part)
{
    return fmax(size_on(parts->stacks, part, false), size_on(parts->stacks, part, true));
}

double part_change(const struct parts *parts, const struct part *part)
{
    return size_on(parts->stacks, part, true) - size_on(parts->stacks, part, false);
}

/* A part that is smaller than the threshold on both sides can raise no false alarm. */
double parts_alpha(const struct parts *parts)
{
    size_t suspects = 0;

    for (size_t i = 0; i < parts->count; i++)
        suspects += part_size(parts, parts->items[i]) > parts->stacks->whole->threshold;
    return ALPHA / fmax(1, (double)suspects);
}

struct function_change part_figures(const struct parts *parts, const struct part *part,
                                    double alpha)
{
    const struct stacks *stacks = parts->stacks;
    const struct whole *whole = stacks->whole;
    const size_t first = stacks->base_rounds;
    const struct estimate base =
        share_estimate(&(struct shares){part->amounts, stacks->totals, first});
    const struct estimate candidate = share_estimate(
        &(struct shares){part->amounts + first, stacks->totals + first, stacks->rounds - first});
    const struct interval own = share_change(&base, &candidate, &whole->ratio, alpha);
    const struct interval change = {part_change(parts, part), whole->weight * own.low,
                                    whole->weight * own.high};

    return (struct function_change){
        .base_share = base.center,
        .candidate_share = candidate.center,
        .change = change,
        .verdict =
            verdict_of(&(struct interval){1 + change.center, 1 + change.low, 1 + change.high},
                       whole->threshold, false)};
}

struct function_change part_row(const struct parts *parts, const struct part *part, double alpha)
{
    struct function_change row = part_figures(parts, part, alpha);

    row.function = xstrdup(part->cost->function);
    row.file = xstrdup(path_name(part->cost->frame.path));
    row.unnamed = part->cost->unnamed;
    row.own = part->cost->own;
    row.source = xstrdup(part->cost->source);
    row.line = row.source ? part->cost->frame.line : 0;
    return row;
}
