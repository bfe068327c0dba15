#include "core/base/mask.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"

#define QUOTING "'\"\\"

enum {
    NUMBER_BYTES_MAX = 20 /* more digits than that are no figure */
};

struct secret {
    char *name, *value;
    size_t number; /* among those of its name, from 1 */
    bool spared;
};

static struct {
    struct secret *items;
    size_t count;
    struct strbuf spared;
} known;

char *mask_core(const char *value)
{
    static const char ends[] = QUOTING " \t\r\n";
    const char *start = value + strspn(value, ends), *end = start + strlen(start);

    while (end > start && strchr(ends, end[-1]))
        end--;
    return xstrndup(start, (size_t)(end - start));
}

void mask_add(const char *name, const char *value, bool renamed)
{
    AUTO_FREE char *core = mask_core(value);
    const size_t length = strlen(core);
    struct secret *secret = NULL;
    size_t number = 1;

    if (length < SECRET_BYTES_MIN ||
        (length <= NUMBER_BYTES_MAX && strspn(core, "0123456789+-.,") == length))
        return;
    for (size_t i = 0; i < known.count; i++) {
        if (strcmp(known.items[i].value, core) == 0)
            secret = &known.items[i];
        else
            number += strcmp(known.items[i].name, name) == 0;
    }
    if (secret && !renamed)
        return;
    if (!secret)
        secret = ARRAY_PUSH(known.items, known.count);
    free(secret->name);
    free(secret->value);
    *secret = (struct secret){.name = xstrdup(name),
                              .value = xstrdup(core),
                              .number = renamed ? 1 : number,
                              .spared = strstr(strbuf_text(&known.spared), core) != NULL};
}

void mask_spare(const char *text)
{
    if (!strstr(strbuf_text(&known.spared), text))
        strbuf_item(&known.spared, "\n", "%s", text);
    for (size_t i = 0; i < known.count; i++)
        known.items[i].spared |= strstr(text, known.items[i].value) != NULL;
}

size_t mask_count(void)
{
    return known.count;
}

void mask_keep(size_t count)
{
    for (; known.count > count; known.count--) {
        free(known.items[known.count - 1].name);
        free(known.items[known.count - 1].value);
    }
}

/* Each gives the length of what `text` starts with of the value, or 0. */
typedef size_t matcher(const char *text, const char *value);

static size_t match_whole(const char *text, const char *value)
{
    const char *at = text;

    for (; *value; at++) {
        if (*at == *value)
            value++;
        else if (at == text || !*at || !strchr(QUOTING, *at))
            return 0;
    }
    return (size_t)(at - text);
}

static size_t match_piece(const char *text, const char *value)
{
    const size_t whole = match_whole(text, value), size = strlen(value);
    size_t length = 0;

    while (!whole && text[length] && memmem(value, size, text, length + 1))
        length++;
    return length >= SECRET_BYTES_MIN ? length : whole;
}

/* The length of the mask that `text` starts with, or 0. */
static size_t match_mask(const char *text)
{
    return strncmp(text, MASK_START, strlen(MASK_START)) == 0 ? strcspn(text, "} \n") : 0;
}

static char *mask(const char *text, matcher *match)
{
    struct strbuf masked = {0};

    if (!text || !known.count)
        return xstrdup(text);
    while (*text) {
        const struct secret *longest = NULL;
        const size_t kept = match_mask(text);
        size_t length = kept;

        for (size_t i = 0; !kept && i < known.count; i++) {
            const size_t found = known.items[i].spared ? 0 : match(text, known.items[i].value);

            longest = found > length ? &known.items[i] : longest;
            length = found > length ? found : length;
        }
        length = length ? length : 1;
        if (!longest)
            strbuf_add_bytes(&masked, text, length);
        else if (longest->number == 1)
            strbuf_printf(&masked, MASK_START "%s}", longest->name);
        else
            strbuf_printf(&masked, MASK_START "%s_%zu}", longest->name, longest->number);
        text += length;
    }
    return strbuf_take(&masked);
}

char *mask_text(const char *text)
{
    return mask(text, match_whole);
}

char *mask_pieces(const char *text)
{
    return mask(text, match_piece);
}
