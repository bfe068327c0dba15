/* A flame graph as SVG. */
#pragma once

#include "reports/render/canvas.h"

/* Draws it on an empty canvas, at any width, and sets the height of that. */
void flame_draw(struct canvas *canvas, const struct plot *plot);
