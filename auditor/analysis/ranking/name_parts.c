#include "auditor/analysis/ranking/name_parts.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    PARTS_MAX = 16 /* what follows is one part */
};

bool parameter_number(const char *text, double *out)
{
    static const char prefixes[] = "KMGT";
    AUTO(strbuf) struct strbuf digits = {0};
    double number;

    for (const char *at = text; *at; at++)
        if (*at != '_' || at == text || !isdigit((unsigned char)at[1]))
            strbuf_add_char(&digits, *at);

    const char *rest = parse_double_prefix(strbuf_text(&digits), &number);
    if (!rest)
        return false;
    rest += *rest == ' ';

    /* "m" is more often a thousandth or a minute than a million. */
    const char *prefix = *rest ? strchr(prefixes, *rest == 'k' ? 'K' : *rest) : NULL;
    if (prefix) {
        const bool binary = *++rest == 'i';

        number *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        rest += binary;
    }
    if (rest[*rest == 'B'] || !isfinite(number))
        return false;
    *out = number;
    return true;
}

void name_parts_add(struct name_parts *parts, const char *key, const char *value)
{
    *ARRAY_PUSH(parts->items, parts->count) = (struct name_part){xstrdup(key), xstrdup(value)};
}

/* "size=10", Google Benchmark's "threads:4", a bare number, or a word. */
static void add_piece(struct name_parts *parts, char *piece)
{
    char *mark = piece + strcspn(piece, "=:");
    double number;

    if (mark > piece && (*mark == '=' || (*mark && parameter_number(mark + 1, &number)))) {
        *mark = '\0';
        name_parts_add(parts, piece, mark + 1);
    } else {
        name_parts_add(parts, parameter_number(piece, &number) ? "" : NULL, piece);
    }
}

static bool has_key(const struct name_parts *parts, const char *key)
{
    for (size_t i = 0; i < parts->count; i++)
        if (text_equal(parts->items[i].key, key))
            return true;
    return false;
}

static bool is_unnamed(const struct benchmark *benchmark, const char *name, const char *key)
{
    AUTO_FREE char *mention = xasprintf("/%s=", key);

    return !strstr(name, mention) &&
           !(benchmark->variant && pairs_get(&benchmark->variant->parameters, key));
}

struct name_parts name_parts_of(const char *name, const struct benchmark *benchmark)
{
    const struct pairs *reported = &benchmark->parameters;
    AUTO_FREE char *copy = xstrdup(name);
    char *rest = copy, *bracket = strchr(copy, '[');
    struct name_parts parts = {0};

    /* pytest runs the values together, as in "test_sort[quick-1000]". */
    for (size_t i = 0; bracket && text_ends(name, "]") && i < reported->count; i++)
        if (is_unnamed(benchmark, name, reported->items[i].key))
            *bracket = '\0';
    name_parts_add(&parts, NULL, strsep(&rest, strstr(copy, "://") ? "" : "/"));
    while (rest) {
        /* BenchmarkDotNet has "N=10&Kind=a". */
        const char *ends = rest[strcspn(rest, "=/")] == '=' ? "/&" : "/";

        add_piece(&parts, strsep(&rest, parts.count < PARTS_MAX ? ends : ""));
    }
    for (size_t i = 0; i < reported->count; i++)
        if (is_unnamed(benchmark, name, reported->items[i].key) &&
            !has_key(&parts, reported->items[i].key))
            name_parts_add(&parts, reported->items[i].key, reported->items[i].value);
    return parts;
}

void name_parts_clear(struct name_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        free(parts->items[i].key);
        free(parts->items[i].value);
    }
    free(parts->items);
    *parts = (struct name_parts){0};
}
