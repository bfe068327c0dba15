/*
 * Plots, reduced when they are made to what can be drawn: a million samples take one pass, and no
 * more room than a thousand. Each constructor gives NULL where there is nothing to draw.
 */
#pragma once

#include "core/model/benchmark.h"
#include "core/model/comparison.h"

enum {
    PLOT_POINTS_MAX = 400
};

enum plot_kind {
    PLOT_HISTOGRAM,
    PLOT_SAMPLES,
    PLOT_TREND,
    PLOT_INTERVAL,
};

enum plot_mark {
    MARK_WARMUP = 1 << 0,
    MARK_UNSETTLED = 1 << 1, /* measured, but before the series had settled */
    MARK_DISTURBED = 1 << 2,
    MARK_FAILED = 1 << 3,
    MARK_CHANGE = 1 << 4, /* the first of a new level */
};

/* A bin of a histogram (`value` is its count), or the mean and extremes of neighbouring values. */
struct plot_point {
    double low, value, high; /* NaN for a gap */
    unsigned marks;
    char *label; /* may be NULL */
};

struct plot_range {
    double low, high;
};

struct plot {
    enum plot_kind kind;
    char *unit;
    struct plot_range range; /* of the value axis; outliers may lie beyond it */
    double reference;        /* the median; of an interval, the threshold; or NaN */
    size_t total;            /* the values behind the points */
    size_t below, above;     /* the values beyond the range */
    struct plot_point *points;
    size_t count;
    char *name;        /* of a trend among others; else NULL */
    struct plot *next; /* the trend that is drawn over this one; may be NULL */
};

void plot_free(struct plot *plot);
DEFINE_SCOPED(plot);

/* Where the measured samples lie, leaving out far outliers. NaN if there are none. */
struct plot_range plot_bulk(const struct metric *metric);

/* Of the measured samples, over `range` (NULL: their bulk). */
struct plot *plot_histogram(const struct metric *metric, size_t bins,
                            const struct plot_range *range);

/* Every sample in order, in at most `points` points. `warmup` may be NULL. */
struct plot *plot_samples(const struct metric *metric, const struct warmup *warmup, size_t points);

/* One value a run, oldest first; NaN is a gap. In a table it is a sparkline. */
struct plot *plot_trend(const double *values, size_t count, const char *unit);

/* The same for a list of many: few points, and a scale on which slight noise looks slight. */
struct plot *plot_sparkline(const double *values, size_t count, const char *unit);

/*
 * Takes `line`, a trend of as many values, and draws it over `plot` on a scale for all. A line with
 * a `name` runs on through its gaps. Each argument may be NULL. Gives the whole.
 */
struct plot *plot_trend_overlay(struct plot *plot, struct plot *line, const char *name);

/* Names the value at `index`, and marks it as the first of a new level. `plot` may be NULL. */
void plot_trend_label(struct plot *plot, size_t index, const char *label);
void plot_trend_change(struct plot *plot, size_t index);

/*
 * A ratio and its interval around "no change". Plots that are read together share one `reach`, the
 * ratio at their right edge: start from 1, and pass it through plot_interval_reach for each.
 */
double plot_interval_reach(double reach, const struct comparison *comparison, double threshold);
struct plot *plot_interval(const struct comparison *comparison, double threshold, double reach);

/* Where `value` lies on the value axis: from 0 to 1, clamped. */
double plot_place(const struct plot *plot, double value);

/* One line of at most `width` columns, in block characters or in ASCII. */
char *plot_text(const struct plot *plot, size_t width, bool unicode);

/* `caption` followed by the range, for a plot that is shown without axes. */
char *plot_caption(const struct plot *plot, const char *caption);
