#include "core/base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/mask.h"
#include "core/base/strbuf.h"
#include "core/base/unicode.h"

#define WHITE_SPACE " \t\r\n\v\f"

enum {
    SUGGESTION_LENGTH_MAX = 48
};

struct label label_printf(const char *format, ...)
{
    struct label label;
    va_list args;

    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts(const char *text, const char *prefix)
{
    return text_after(text, prefix) != NULL;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);

    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

bool text_has(const char *text, const char *part)
{
    return strstr(text, part) != NULL;
}

bool text_like(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

bool text_has_like(const char *text, const char *part)
{
    return strcasestr(text, part) != NULL;
}

bool text_matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool text_any(bool (*test)(const char *, const char *), const char *text, const char *const *words)
{
    while (*words && !test(text, *words))
        words++;
    return *words != NULL;
}

char *text_trim(char *text)
{
    text += strspn(text, WHITE_SPACE);
    for (size_t end = strlen(text); end && strchr(WHITE_SPACE, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

char *text_lower(char *text)
{
    for (char *at = text; *at; at++)
        if (isascii(*at))
            *at = (char)tolower(*at);
    return text;
}

void text_set(char **field, const char *text)
{
    char *copy = xstrdup(text);

    free(*field);
    *field = copy;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Line separators and the marks that reorder the text around them. */
static bool disturbs_layout(uint32_t code)
{
    return (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

int text_as_typed(const char *bytes, size_t length, const char *name, char **out, struct error *err)
{
    static const char no_break[] = "\xc2\xa0";
    struct strbuf plain = {0};

    if (memchr(bytes, '\0', length))
        return error_set(err, EINVAL, "%s:1: this is UTF-16 or not text; save the file as UTF-8",
                         name);

    AUTO_FREE char *copy = xstrndup(bytes, length);
    const char *text = copy + (text_starts(copy, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (const char *at; (at = strstr(text, no_break)); text = at + strlen(no_break))
        strbuf_printf(&plain, "%.*s ", (int)(at - text), text);
    strbuf_add(&plain, text);
    *out = strbuf_take(&plain);
    return 0;
}

char *text_printable(const char *text)
{
    AUTO_FREE char *masked = mask_text(text);
    struct strbuf safe = {0};
    uint32_t code;

    for (text = masked; *text;) {
        size_t length = text_character(text, &code);

        if (!length)
            strbuf_printf(&safe, "\\x%02x", (unsigned char)*text);
        else if (code == '\n' || code == '\t')
            strbuf_add(&safe, code == '\n' ? "\\n" : "\\t");
        else if (code < 0x20 || (code >= 0x7f && code < 0xa0))
            strbuf_printf(&safe, "\\x%02x", code);
        else if (disturbs_layout(code))
            strbuf_printf(&safe, "\\u%04x", code);
        else
            strbuf_add_bytes(&safe, text, length);
        text += length ? length : 1;
    }
    return strbuf_take(&safe);
}

char *text_shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./";
    struct strbuf quoted = {0};

    if (*word && !word[strspn(word, plain)])
        return xstrdup(word);
    strbuf_add_char(&quoted, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            strbuf_add(&quoted, "'\\''");
        else
            strbuf_add_char(&quoted, *word);
    }
    strbuf_add_char(&quoted, '\'');
    return strbuf_take(&quoted);
}

int text_index(const char *text, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && text_equal(text, names[i]))
            return (int)i;
    return -1;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours each count as one. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t cost[SUGGESTION_LENGTH_MAX + 1][SUGGESTION_LENGTH_MAX + 1] = {{0}};
    size_t rows = strnlen(a, SUGGESTION_LENGTH_MAX), columns = strnlen(b, SUGGESTION_LENGTH_MAX);

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->typed);
    size_t distance = edit_distance(suggestion->typed, candidate);

    if (length >= 3 && strstr(candidate, suggestion->typed))
        distance = least(distance, 2);
    else if (distance > 1 + length / 5)
        return;
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
