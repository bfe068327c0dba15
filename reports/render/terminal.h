/* Text as a terminal shows it. Widths are columns, under the locale's character set. */
#pragma once

#include "reports/render/render.h"

/* One printable line. Without `unicode`, symbols are spelt in ASCII and the rest as \u00e9. */
char *terminal_text(const char *text, bool unicode);

/* These take what terminal_text gave. */
size_t terminal_width(const char *text);

/* At most `width` columns, with an ellipsis in the middle: names often differ only at their end. */
char *terminal_shorten(const char *text, size_t width, bool unicode);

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
