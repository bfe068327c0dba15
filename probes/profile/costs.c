#include "probes/profile/costs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/profile/function_name.h"

void costs_add(struct costs *costs, const char *symbol, const char *path, double amount)
{
    if (!(amount > 0))
        return;
    struct cost *cost = ARRAY_PUSH(costs->items, costs->count);

    cost->file = xstrdup(path_name(path));
    cost->unnamed = text_starts(symbol, "0x");
    cost->function = cost->unnamed ? xasprintf("[%s]", cost->file) : function_name(symbol);
    cost->amount = amount;
    costs->total += amount;
}

static int by_function(const void *a, const void *b)
{
    return strcmp(((const struct cost *)a)->function, ((const struct cost *)b)->function);
}

static int by_function_then_amount(const void *left, const void *right)
{
    const struct cost *a = left, *b = right;
    int order = by_function(a, b);

    return order ? order : (a->amount < b->amount) - (a->amount > b->amount);
}

static void cost_clear(struct cost *cost)
{
    free(cost->function);
    free(cost->file);
}

void costs_merge(struct costs *costs)
{
    struct cost *merged = NULL;
    size_t count = 0;

    if (!costs->count)
        return;
    qsort(costs->items, costs->count, sizeof *costs->items, by_function_then_amount);
    for (size_t i = 0; i < costs->count; i++) {
        if (count && by_function(&merged[count - 1], &costs->items[i]) == 0) {
            merged[count - 1].amount += costs->items[i].amount;
            cost_clear(&costs->items[i]);
        } else {
            *ARRAY_PUSH(merged, count) = costs->items[i];
        }
    }
    free(costs->items);
    costs->items = merged;
    costs->count = count;
}

void costs_extend(struct costs *costs, const struct costs *more)
{
    for (size_t i = 0; i < more->count; i++) {
        struct cost *copy = ARRAY_PUSH(costs->items, costs->count);

        *copy = more->items[i];
        copy->function = xstrdup(copy->function);
        copy->file = xstrdup(copy->file);
    }
    costs->total += more->total;
    costs_merge(costs);
}

const struct cost *costs_find(const struct costs *costs, const char *function)
{
    const struct cost wanted = {.function = (char *)function};

    return costs->count ? bsearch(&wanted, costs->items, costs->count, sizeof wanted, by_function)
                        : NULL;
}

void costs_clear(struct costs *costs)
{
    for (size_t i = 0; i < costs->count; i++)
        cost_clear(&costs->items[i]);
    free(costs->items);
    *costs = (struct costs){0};
}
