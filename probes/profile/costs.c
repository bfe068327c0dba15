#include "probes/profile/costs.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"

enum {
    RUST_HASH_DIGITS = 16
};

/* Cuts `name` where `mark` first occurs after its start, if one of `next` (or the end) follows. */
static void cut_at(char *name, const char *mark, const char *next)
{
    for (char *at = strstr(name, mark); at; at = strstr(at + 1, mark)) {
        if (at > name && strchr(next, at[strlen(mark)])) {
            *at = '\0';
            return;
        }
    }
}

static void cut_ending(char *name, const char *ending)
{
    if (text_ends(name, ending))
        name[strlen(name) - strlen(ending)] = '\0';
}

static void cut_clones(char *name)
{
    /* The digit tells them from Go's `package.part.Method`. */
    static const char *const numbered[] = {".llvm.",        ".constprop.", ".isra.",
                                           ".part.",        ".lto_priv.",  ".cold.",
                                           ".specialized.", ".__uniq."};

    cut_at(name, " [clone", " ");
    cut_at(name, " (.llvm", ".");
    for (size_t i = 0; i < ARRAY_LEN(numbered); i++)
        cut_at(name, numbered[i], "0123456789");
    cut_ending(name, ".cold");
    cut_ending(name, ".localalias");
}

static void cut_rust_hash(char *name)
{
    char *last = strrchr(name, ':');

    if (last && last > name + 1 && text_starts(last - 1, "::h") &&
        strlen(last + 2) == RUST_HASH_DIGITS &&
        strspn(last + 2, "0123456789abcdef") == RUST_HASH_DIGITS)
        last[-1] = '\0';
}

static void cut_parameters(char *name)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    size_t depth = 0;

    for (size_t i = 0; i < ARRAY_LEN(qualifiers); i++)
        cut_ending(name, qualifiers[i]);
    if (!text_ends(name, ")") || text_ends(name, "::operator()"))
        return;
    for (size_t at = strlen(name) - 1; at > 0; at--) {
        depth += name[at] == ')';
        if (name[at] == '(' && --depth == 0) {
            name[at] = '\0';
            return;
        }
    }
}

char *function_name(const char *symbol)
{
    char *name = xstrdup(symbol);

    cut_ending(name, "@plt");
    cut_at(name, "@", "@ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    cut_clones(name);
    cut_rust_hash(name);
    cut_parameters(name);
    return name;
}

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
    struct cost *items = costs->items;
    size_t last = 0;

    if (!costs->count)
        return;
    qsort(items, costs->count, sizeof *items, by_function_then_amount);
    for (size_t i = 1; i < costs->count; i++) {
        if (by_function(&items[last], &items[i]) == 0) {
            items[last].amount += items[i].amount;
            cost_clear(&items[i]);
        } else {
            items[++last] = items[i];
        }
    }
    costs->count = last + 1;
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
