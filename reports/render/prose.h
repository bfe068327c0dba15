/* What the renderers share in reading a block's text. */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/document.h"

/* Appends one piece of printable text in a renderer's own syntax. */
typedef void prose_writer(struct strbuf *out, const char *text);

/* Passes the words between backticks to `code`, and the rest to `plain`. */
void prose_split(struct strbuf *out, const char *text, prose_writer *plain, prose_writer *code);

/* Whether a finding's fix is something to paste, and not a sentence. */
bool prose_is_command(const char *fix);

/* A finding's summary, after the name of its benchmark unless it says that itself. */
char *prose_finding_summary(const struct finding *finding);

/* The end of the blocks of one kind that start at `first`. */
size_t prose_group_end(const struct document *document, size_t first);

/* Appends any bytes as HTML or SVG text, inert in an element and in a quoted attribute. */
void markup_text(struct strbuf *out, const char *text);

/* The same, between two pieces of markup. */
void markup_put(struct strbuf *out, const char *before, const char *text, const char *after);
