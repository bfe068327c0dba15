/* Charts as SVG of a fixed width, which brings its own colours for light and dark. */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/chart.h"

enum {
    FIGURE_WIDTH = 800,
    FIGURE_MARGIN = 20,
};

/* Appends the shapes from `top` down, and gives the height at which they end. */
int svg_figure_draw(struct strbuf *out, const struct chart *chart, int top);

/* Appends one `<svg>` element around `shapes`. Only a file of its own needs the namespace. */
void svg_figure_wrap(struct strbuf *out, const char *shapes, int height, const char *description,
                     bool standalone);

/* `anchor` is "start", "middle" or "end". */
void svg_figure_text(struct strbuf *out, const char *class, double x, double y, const char *anchor,
                     const char *text);
