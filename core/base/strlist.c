#include "core/base/strlist.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

void strlist_add_owned(struct strlist *list, char *text)
{
    if (!list->items)
        list->items = array_grow(NULL, 0, sizeof *list->items);
    list->items = array_grow(list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = text;
}

void strlist_add(struct strlist *list, const char *text)
{
    strlist_add_owned(list, xstrdup(text));
}

void strlist_add_once(struct strlist *list, const char *text)
{
    if (!strlist_contains(list, text))
        strlist_add(list, text);
}

void strlist_extend(struct strlist *list, const struct strlist *more)
{
    for (size_t i = 0; i < more->count; i++)
        strlist_add(list, more->items[i]);
}

void strlist_split(struct strlist *list, const char *text, const char *separators)
{
    while (*text) {
        size_t length = strcspn(text, separators);
        AUTO_FREE char *piece = xstrndup(text, length);
        const char *trimmed = text_trim(piece);

        if (*trimmed)
            strlist_add(list, trimmed);
        text += length + (text[length] != '\0');
    }
}

bool strlist_contains(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return true;
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strlist_sort_unique(struct strlist *list)
{
    size_t kept = 1;

    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_items);
    for (size_t i = 1; i < list->count; i++) {
        if (text_equal(list->items[kept - 1], list->items[i]))
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->items[kept] = NULL;
    list->count = kept;
}

char *strlist_join(const struct strlist *list, const char *separator)
{
    struct strbuf joined = {0};

    for (size_t i = 0; i < list->count; i++)
        strbuf_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return strbuf_take(&joined);
}

char *strlist_shell_line(const struct strlist *words)
{
    AUTO(strlist) struct strlist quoted = {0};

    for (size_t i = 0; i < words->count; i++)
        strlist_add_owned(&quoted, text_shell_quote(words->items[i]));
    return strlist_join(&quoted, " ");
}

void strlist_clear(struct strlist *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (struct strlist){0};
}

void pairs_set(struct pairs *pairs, const char *key, const char *value)
{
    size_t at = 0;

    while (at < pairs->count && strcmp(pairs->items[at].key, key) < 0)
        at++;
    if (at == pairs->count || !text_equal(pairs->items[at].key, key)) {
        pairs->items = array_grow(pairs->items, pairs->count, sizeof *pairs->items);
        memmove(pairs->items + at + 1, pairs->items + at,
                (pairs->count++ - at) * sizeof *pairs->items);
        pairs->items[at] = (struct pair){.key = xstrdup(key)};
    }
    text_set(&pairs->items[at].value, value);
}

void pairs_extend(struct pairs *pairs, const struct pairs *more)
{
    for (size_t i = 0; i < more->count; i++)
        pairs_set(pairs, more->items[i].key, more->items[i].value);
}

const char *pairs_get(const struct pairs *pairs, const char *key)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (text_equal(pairs->items[i].key, key))
            return pairs->items[i].value;
    return NULL;
}

void pairs_list(const struct pairs *pairs, struct strlist *out)
{
    for (size_t i = 0; i < pairs->count; i++)
        strlist_add_owned(out, xasprintf("%s=%s", pairs->items[i].key, pairs->items[i].value));
}

void pairs_clear(struct pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->items[i].key);
        free(pairs->items[i].value);
    }
    free(pairs->items);
    *pairs = (struct pairs){0};
}
