#include "core/model/lineage.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    ABBREVIATION_MIN = 7 /* git's own; a shorter one may as well mean a commit off the line */
};

static int by_commit(const void *a, const void *b)
{
    return strcmp(((const struct ancestor *)a)->commit, ((const struct ancestor *)b)->commit);
}

static int by_prefix(const void *prefix, const void *ancestor)
{
    return strncasecmp(prefix, ((const struct ancestor *)ancestor)->commit, strlen(prefix));
}

struct lineage lineage_from(const struct strlist *commits)
{
    struct lineage lineage = {xcalloc(commits->count, sizeof *lineage.items), commits->count};

    for (size_t i = 0; i < commits->count; i++)
        lineage.items[i] =
            (struct ancestor){xstrdup(commits->items[i]), (int64_t)(commits->count - 1 - i)};
    qsort(lineage.items, lineage.count, sizeof *lineage.items, by_commit);
    return lineage;
}

int64_t lineage_place(const struct lineage *lineage, const char *commit)
{
    if (!commit || strlen(commit) < ABBREVIATION_MIN || !lineage->count)
        return -1;

    const struct ancestor *first = lineage->items, *last = first + lineage->count - 1;
    const struct ancestor *found = bsearch(commit, first, lineage->count, sizeof *first, by_prefix);
    if (!found || (found > first && by_prefix(commit, found - 1) == 0) ||
        (found < last && by_prefix(commit, found + 1) == 0))
        return -1;
    return found->place;
}

void lineage_clear(struct lineage *lineage)
{
    for (size_t i = 0; i < lineage->count; i++)
        free(lineage->items[i].commit);
    free(lineage->items);
    *lineage = (struct lineage){0};
}
