/* A line cut at white space. */
#pragma once

#include "core/base/strbuf.h"

enum {
    WORDS_MAX = 600 /* a name and a value for each of LIMIT_METRICS, and more; the rest is lost */
};

/* `{0}` is empty. */
struct words {
    size_t count;
    const char *line;
    struct strbuf copy;
    uint32_t starts[WORDS_MAX];
};

/* `line` must outlive the words, which are given back. */
struct words *words_split(struct words *words, const char *line);

/* "" past the last, so that a reader needs no count to look ahead. */
const char *word_at(const struct words *words, size_t index);
const char *word_last(const struct words *words);

bool word_is(const struct words *words, size_t index, const char *text);
bool word_is_count(const struct words *words, size_t index);
double word_value(const struct words *words, size_t index); /* NaN unless it is a number */

/* The words before `index` as the line spells them, for the caller to free. */
char *words_before(const struct words *words, size_t index);

void words_clear(struct words *words);

/* A word of another program, and ours for it. */
struct term {
    const char *theirs, *ours;
};

/* Ours for the first of the terms for which `test(text, theirs)` holds; else `otherwise`. */
#define TERM_FOR(test, text, otherwise, ...) \
    term_for((test), (text), (const struct term[]){__VA_ARGS__, {NULL, (otherwise)}})
const char *term_for(bool (*test)(const char *, const char *), const char *text,
                     const struct term *term);

const char *skip_blanks(const char *text);

/* What follows `label` and the blanks around it at the start of `line`, or NULL. */
const char *after_label(const char *line, const char *label);

/* The whole number that follows the first `label` anywhere in `line`; 0 if there is none. */
uint64_t count_after(const char *line, const char *label);
