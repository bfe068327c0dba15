/* Small string operations. A returned `char *` is the caller's, unless it was changed in place. */
#pragma once

#include "core/base/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Short text, held by value. `.text` of a returned one lives to the end of the statement. */
struct label {
    char text[80];
};

/* What does not fit is cut off. */
PRINTF_LIKE(1, 2) struct label label_printf(const char *format, ...);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);

bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

bool text_has(const char *text, const char *part);

/* As text_equal and text_has, in any letter case. */
bool text_like(const char *a, const char *b);
bool text_has_like(const char *text, const char *part);

/* The whole of it, by a shell's pattern with the extensions: "*.@(c|h)". A "/" is not special. */
bool text_matches(const char *text, const char *pattern);

/* Whether one of those tests holds for any word: `TEXT_ANY(text_starts, line, "ok", "PASS")`. */
#define TEXT_ANY(test, text, ...) text_any((test), (text), (const char *const[]){__VA_ARGS__, NULL})
bool text_any(bool (*test)(const char *, const char *), const char *text, const char *const *words);

/* Cuts white space off both ends, in place; the result points into `text`. */
char *text_trim(char *text);

/* Turns its ASCII letters into lower case, in place, and gives `text`. */
char *text_lower(char *text);

/* Frees `*field` and stores a copy of `text`, which may be NULL. */
void text_set(char **field, const char *text);

/* "s", unless `count` is 1. */
const char *text_plural(uint64_t count);

/*
 * The bytes of the hand-written file `name`, without a byte order mark, and with plain spaces for
 * the no-break ones of text pasted from a web page. Refuses UTF-16.
 */
int text_as_typed(const char *bytes, size_t length, const char *name, char **out,
                  struct error *err);

/* One line of UTF-8, safe to show: secrets are masked, and controls and stray bytes spelt \x1b. */
char *text_printable(const char *text);

/* `word` as a POSIX shell reads it back; quoted only if it must be. */
char *text_shell_quote(const char *word);

/* The index of `text` among `names` (an enum's names, say), or -1. NULL entries never match. */
int text_index(const char *text, const char *const *names, size_t count);

/* Finds what a mistyped word meant: offer every candidate, then read `best` (NULL: none close). */
struct suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
