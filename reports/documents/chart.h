/* A run's main plot, with its own labels: bars with intervals, or lines on logarithmic axes. */
#pragma once

#include "auditor/stats/interval.h"

enum chart_kind {
    CHART_BARS,
    CHART_LINES,
};

struct chart_point {
    struct interval level; /* NaN where unknown */
    double x;              /* on a line; above 0, as is the level there */
    char *label;           /* the bar's name, or how `x` is written */
    char *remark;          /* after a bar's figure; may be NULL */
    size_t color;          /* of a bar */
};

/* A line, or the bars that are read together. */
struct chart_series {
    char *name;
    char *remark; /* after a line's name; may be NULL */
    struct chart_point *points;
    size_t count;
};

struct chart {
    enum chart_kind kind;
    char *unit;
    char *x_title; /* of lines */
    struct chart_series *series;
    size_t count;
    struct chart_series crossings;
};

struct chart *chart_new(enum chart_kind kind, const char *unit, const char *x_title);
void chart_free(struct chart *chart);
DEFINE_SCOPED(chart);

/* These copy the text. What they give is valid until the next addition of its kind. */
struct chart_series *chart_add_series(struct chart *chart, const char *name, const char *remark);
struct chart_point *chart_add_point(struct chart_series *series, struct interval level,
                                    const char *label, const char *remark);
