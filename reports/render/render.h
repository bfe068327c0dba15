/* The renderers: each appends a whole document to `out`. */
#pragma once

#include "reports/render/terminal.h"

void render_text(const struct document *document, const struct text_style *style,
                 struct strbuf *out);

/* As GitHub and GitLab read it. It is UTF-8 in every locale. */
void render_markdown(const struct document *document, struct strbuf *out);

/* Appends one span of code, of printable text that may hold backticks. */
void markdown_code(struct strbuf *out, const char *text);

/* One page that loads nothing and runs no script. */
void render_html(const struct document *document, struct strbuf *out);

/* An SVG file of its plots, with its text above and below them. It can hold no table. */
void render_picture(const struct document *document, struct strbuf *out);

/* Every page holds it. */
#define HTML_SIGNATURE "<footer>made by benchvet "
