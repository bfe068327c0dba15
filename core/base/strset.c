#include "core/base/strset.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct numbered {
    const char *text;
    size_t number;
};

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct numbered *)a)->text, ((const struct numbered *)b)->text);
}

bool strset_find(const struct strset *set, const char *text, size_t *out)
{
    struct numbered *const *found = tfind(&(struct numbered){.text = text}, &set->tree, by_text);

    if (found && out)
        *out = (*found)->number;
    return found != NULL;
}

size_t strset_add(struct strset *set, const char *text)
{
    size_t number = set->list.count;

    if (strset_find(set, text, &number))
        return number;
    strlist_add(&set->list, text);

    struct numbered *added = xmalloc(sizeof *added);
    *added = (struct numbered){set->list.items[number], number};
    if (!tsearch(added, &set->tree, by_text))
        abort();
    return number;
}

void strset_clear(struct strset *set)
{
    tdestroy(TAKE(set->tree), free);
    strlist_clear(&set->list);
}
