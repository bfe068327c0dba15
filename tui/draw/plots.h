/* Plots several lines high. Whatever a colour says, a mark on the axis says too. */
#pragma once

#include "tui/draw/lines.h"

enum {
    PLOT_FRAME_ROWS = 2 /* the axis and the line under it */
};

#define PLOT_NO_CURSOR SIZE_MAX

/* What `row` (0 is the top) of `rows` shows of a bar; even a fraction of 0 has a sliver. */
const char *plots_bar(double fraction, int row, int rows);

/* Each adds `rows` of bars and the frame, as wide as `out`. */
void plots_histogram(struct lines *out, const struct plot *plot, int rows);

/* Samples or a trend. `cursor` is the index of a value to point at. */
void plots_series(struct lines *out, const struct plot *plot, int rows, size_t cursor);

/* The intervals in a column of a table, over one axis, between each row's first and last cell. */
void plots_intervals(struct lines *out, const struct table *table, size_t column);
