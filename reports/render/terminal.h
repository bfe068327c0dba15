/* Text as a terminal shows it. Widths are columns, under the locale's character set. */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/document.h"

struct text_style {
    size_t width; /* in columns; 0 for a pipe or a file, where nothing is wrapped or shortened */
    bool unicode; /* else only ASCII is written */
    bool color;
};

/* One printable line. Without `unicode`, symbols are spelt in ASCII and the rest as \u00e9. */
char *terminal_text(const char *text, bool unicode);

/* These take what terminal_text gave. */
size_t terminal_width(const char *text);

/*
 * Cuts names that are read together down to `width`, with an ellipsis for what goes. Each keeps the
 * places where it parts from the others, and then its two ends. Different names stay different, if
 * need be by being wider.
 */
void terminal_shorten(struct strlist *names, size_t width, bool unicode);

/*
 * How many bytes of `text` belong on a line of `width` (0: all). It breaks at a space, outside
 * backticks if it can; a word that is longer than the line is split only if `split_words`.
 */
size_t terminal_break(const char *text, size_t width, bool split_words);

/* The escape sequence that starts a tone; NULL if there is none, or no colour. */
const char *terminal_color(enum tone tone, const struct text_style *style);

/* Appends the table's lines, each after `indent` spaces. */
void terminal_table(const struct table *table, const struct text_style *style, size_t indent,
                    struct strbuf *out);
