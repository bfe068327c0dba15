/*
 * Drawing in SVG. Shapes are placed in units of which CANVAS_WIDTH fill the width, and stretch with
 * it. Text and strokes keep their size. Heights are pixels; the classes are those of style.c.
 */
#pragma once

#include "core/base/strbuf.h"
#include "reports/documents/plot.h"

enum {
    CANVAS_WIDTH = 800,
    CANVAS_MARGIN = 20, /* around what is drawn at just that width */
};

/* The ends of `range` lie at `from` and `to`. */
struct ruler {
    struct plot_range range;
    double from, to;
};

struct canvas {
    struct strbuf shapes, texts;
    struct ruler x, y;
    int height;
};

void canvas_clear(struct canvas *canvas);

double ruler_at(const struct ruler *ruler, double value);

/* Adds a path with this data; canvas_trace continues the last one. */
PRINTF_LIKE(3, 4)
void canvas_path(struct canvas *canvas, const char *class, const char *format, ...);
PRINTF_LIKE(2, 3) void canvas_trace(struct canvas *canvas, const char *format, ...);

/* Points without a size share the width evenly. canvas_fill continues a path over their columns. */
double canvas_column(const struct plot_series *series, double index);
void canvas_fill(struct canvas *canvas, const struct plot_series *series, double from, double to,
                 double top, double bottom);

/* What lies between these two has the colour and the dashes of a series. */
void canvas_begin_series(struct canvas *canvas, size_t index);
void canvas_end_series(struct canvas *canvas);

/* As a line, which a gap breaks; or as dots, which are strokes without length. */
void canvas_values(struct canvas *canvas, const struct plot_series *series, const char *class,
                   bool joined);

/* `y` is the baseline. `remark`, which follows it dimly, may be NULL. */
void canvas_text(struct canvas *canvas, const char *class, double x, double y, const char *text,
                 const char *remark);

/* A line of the grid at a value of an axis, with its label. */
typedef void canvas_tick(struct canvas *canvas, double value, const char *label);
canvas_tick canvas_x_tick, canvas_y_tick;

/* Puts ticks at round values, at least `step_min` apart, as numbers of `divisor` and `suffix`. */
void canvas_round_ticks(struct canvas *canvas, canvas_tick *tick, const struct plot_range *range,
                        double step_min, double divisor, const char *suffix);

/* The ticks of a logarithmic `y`, each with its unit. */
void canvas_log_ticks(struct canvas *canvas, const char *unit);

/* Appends it as one element. `width` is an attribute's value; without `description` it is decor. */
void canvas_put(const struct canvas *canvas, const char *width, const char *description,
                struct strbuf *out);
