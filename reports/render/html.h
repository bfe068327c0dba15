/* What the files of the HTML renderer share. */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/plot.h"

/* Appends any bytes as text that is inert both in an element and in a quoted attribute. */
void html_text(struct strbuf *out, const char *text);

void html_style(struct strbuf *out);

/* As wide as its box, with axes and a legend. Its text keeps its size at any width. */
void svg_chart(struct strbuf *out, const struct plot *plot, const char *caption);

/* The scale of an interval, to head a column of them. */
void svg_interval_axis(struct strbuf *out, const struct plot *plot);

/* One line high, for a table's cell. */
void svg_inline(struct strbuf *out, const struct plot *plot);
