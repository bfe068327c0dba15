/* Plots as SVG. */
#pragma once

#include "core/base/units.h"
#include "reports/render/canvas.h"

/* Draws it with its axes on an empty canvas, and sets the height of that. */
void svg_draw(struct canvas *canvas, const struct plot *plot);

/* The same, one line high and without axes, for a table's cell. */
void svg_draw_inline(struct canvas *canvas, const struct plot *plot);

/* Whether it looks right at any width. Its labels then reach beyond the left edge, and it needs: */
bool svg_stretches(const struct plot *plot);
struct scale svg_scale(const struct plot *plot);              /* the unit of those labels */
void svg_legend(struct strbuf *out, const struct plot *plot); /* as HTML */
