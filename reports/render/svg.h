/* Plots as SVG. */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/plot.h"

/* As wide as its box, with axes and a legend. Its text keeps its size at any width. */
void svg_chart(struct strbuf *out, const struct plot *plot, const char *caption);

/* The scale of an interval, to head a column of them. */
void svg_interval_axis(struct strbuf *out, const struct plot *plot);

/* One line high, for a table's cell. */
void svg_inline(struct strbuf *out, const struct plot *plot);
