/* The tables' prose as man(7) source. */
#pragma once

#include "core/base/strbuf.h"

/* Text to be typed as it stands, within a line. */
void roff_literal(struct strbuf *out, const char *text);

/* Whole lines. `Backticks` and --options become bold, and an empty line starts a paragraph. */
void roff_prose(struct strbuf *out, const char *text);

/* Within a line: placeholders in capitals become italic, and other words bold. */
void roff_usage(struct strbuf *out, const char *usage);

/* Starts an indented paragraph under a bold `term`. */
void roff_term(struct strbuf *out, const char *term);
