/* Lists of strings, and of key-value pairs. Both own copies of their text; `{0}` is empty. */
#pragma once

#include "core/base/memory.h"

struct strlist {
    char **items; /* once something is added, items[count] is NULL, as exec wants it */
    size_t count;
};

void strlist_add(struct strlist *list, const char *text);
void strlist_add_owned(struct strlist *list, char *text);
void strlist_add_once(struct strlist *list, const char *text); /* unless it is there */
void strlist_extend(struct strlist *list, const struct strlist *more);

/* Adds the pieces of `text` between any of `separators`, trimmed. Empty pieces are skipped. */
void strlist_split(struct strlist *list, const char *text, const char *separators);

bool strlist_contains(const struct strlist *list, const char *text);

/* Sorts by bytes and removes duplicates. */
void strlist_sort_unique(struct strlist *list);

char *strlist_join(const struct strlist *list, const char *separator);

/* The words as a POSIX shell reads them back. */
char *strlist_shell_line(const struct strlist *words);

void strlist_clear(struct strlist *list);

struct pair {
    char *key;
    char *value;
};

/* Sorted by key; a key occurs once. */
struct pairs {
    struct pair *items;
    size_t count;
};

void pairs_set(struct pairs *pairs, const char *key, const char *value);
void pairs_extend(struct pairs *pairs, const struct pairs *more);
const char *pairs_get(const struct pairs *pairs, const char *key); /* NULL if missing */
void pairs_list(const struct pairs *pairs, struct strlist *out);   /* adds each as KEY=VALUE */
void pairs_clear(struct pairs *pairs);
