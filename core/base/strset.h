/* Distinct strings, numbered in the order in which they came. `{0}` is empty. */
#pragma once

#include "core/base/strlist.h"

struct strset {
    struct strlist list;
    void *tree;
};

/* The number of `text`, which is copied in if it is new. */
size_t strset_add(struct strset *set, const char *text);

/* Writes `out` only if it is there. `out` may be NULL. */
bool strset_find(const struct strset *set, const char *text, size_t *out);

void strset_clear(struct strset *set);
