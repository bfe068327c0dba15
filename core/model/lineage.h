/* A line of commits, each the first parent of the next. */
#pragma once

#include "core/base/strlist.h"

/* `{0}` is empty. */
struct lineage {
    struct ancestor {
        char *commit;
        int64_t place; /* 0 for the oldest */
    } * items;         /* sorted by commit */
    size_t count;
};

/* From whole hashes, the newest first. */
struct lineage lineage_from(const struct strlist *commits);

/* Of a hash or an abbreviation of 7 digits or more, in either case. -1 if it is not on the line. */
int64_t lineage_place(const struct lineage *lineage, const char *commit);

void lineage_clear(struct lineage *lineage);
