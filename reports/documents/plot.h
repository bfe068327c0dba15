/*
 * Plots, reduced when they are made to what can be drawn: a million samples take one pass, and no
 * more room than a thousand. Each constructor gives NULL where there is nothing to draw.
 */
#pragma once

#include "auditor/stats/interval.h"
#include "core/model/benchmark.h"

enum {
    PLOT_POINTS_MAX = 400
};

enum plot_kind {
    PLOT_HISTOGRAM,
    PLOT_SAMPLES,
    PLOT_TREND,
    PLOT_INTERVAL,
    PLOT_BARS,    /* a series is the bars that are read together */
    PLOT_SCALING, /* lines over sizes; both axes are logarithmic, so all is above 0 */
    /*
     * Only for SVG. A series is a depth of calls. A level's ends are a frame's, from 0 to 1, and
     * its center is the part of it that was added, or below 0, removed.
     */
    PLOT_FLAME,
};

enum plot_mark {
    MARK_WARMUP = 1 << 0,
    MARK_UNSETTLED = 1 << 1, /* measured, but before the series had settled */
    MARK_DISTURBED = 1 << 2,
    MARK_FAILED = 1 << 3,
    MARK_CHANGE = 1 << 4, /* the first of a new level; a frame that is a cause */
    MARK_TAGGED = 1 << 5, /* its label is worth a place on the axis */
    MARK_WHISKER = 1 << 6,
    MARK_BAND = 1 << 7,
    MARK_FOREIGN = 1 << 6, /* a frame that is not the project's */
};

struct plot_point {
    /* An estimate, a bin's count, or the mean and extremes of neighbouring values; NaN: unknown. */
    struct interval level;
    size_t merged;                 /* how many values those are */
    struct interval whisker, band; /* with their marks: see struct trend_point */
    unsigned marks;
    double size;  /* in a scaling */
    size_t color; /* of a bar */
    char *label;  /* a bar's name, or where the point stands; may be NULL */
    char *remark; /* after its figure; may be NULL */
};

struct plot_series {
    char *name, *remark; /* may be NULL; a line with a name runs on through its gaps */
    struct plot_point *points;
    size_t count;
};

struct plot_range {
    double low, high;
    bool logarithmic;
};

struct plot {
    enum plot_kind kind;
    char *unit;
    struct plot_range range;    /* of the values; outliers may lie beyond it */
    struct plot_range room;     /* what a picture adds to that for whiskers and bands; or NaN */
    double reference;           /* the median; of an interval, the threshold; or NaN */
    size_t total;               /* the values behind the points of a series */
    size_t below, above;        /* the values beyond the range */
    struct plot_series *series; /* text shows only the first */
    size_t count;
    char *parameter;              /* what the sizes of a scaling are of */
    struct plot_series crossings; /* of its lines */
};

struct plot *plot_new(enum plot_kind kind, const char *unit, size_t total);
void plot_free(struct plot *plot);
DEFINE_SCOPED(plot);

/* These copy the text. What they give is valid until the next addition of its kind. */
struct plot_series *plot_add_series(struct plot *plot, const char *name, const char *remark);
struct plot_point *plot_add_point(struct plot_series *series, struct interval level,
                                  const char *label, const char *remark);

/* Adds a series of gaps for the plot's `total` values in order, in at most `points` points. */
void plot_add_line(struct plot *plot, const char *name, size_t points);

/* Merges the value at `index` into the last line, and gives its point. NaN leaves a gap. */
struct plot_point *plot_put(struct plot *plot, size_t index, double value);

/* Where the measured samples lie, leaving out far outliers. NaN if there are none. */
struct plot_range plot_bulk(const struct metric *metric);

/* Of the measured samples, over `range` (NULL: their bulk). */
struct plot *plot_histogram(const struct metric *metric, size_t bins,
                            const struct plot_range *range);

/* Every sample in order, in at most `points` points. `warmup` may be NULL. */
struct plot *plot_samples(const struct metric *metric, const struct warmup *warmup, size_t points);

/* A trend in a list of many: few points, and a scale on which slight noise looks slight. */
struct plot *plot_sparkline(const double *values, size_t count, const char *unit);

/*
 * A ratio and its interval around "no change". Plots that are read together share one `reach`, the
 * ratio at their right edge: start from 1, and pass it through plot_interval_reach for each.
 */
double plot_interval_reach(double reach, struct interval ratio, double threshold);
struct plot *plot_interval(struct interval ratio, double threshold, double reach);

/* Widens the range to hold `value`, unless that is NaN. */
void plot_range_include(struct plot_range *range, double value);

/* Where `value` lies within the range: from 0 to 1, clamped. */
double plot_place(const struct plot_range *range, double value);

/* The points of the first series that fall to one of `columns`: their marks, and those known. */
struct plot_slice {
    double sum, mean; /* 0 and NaN for a gap */
    unsigned marks;
};

struct plot_slice plot_slice(const struct plot *plot, size_t column, size_t columns);

/* A block character that is from 0 to 8 eighths high. */
const char *plot_block(int eighths);

/* One line of at most `width` columns, in block characters. */
char *plot_text(const struct plot *plot, size_t width);

/* `caption` followed by the range, for a plot that is shown without axes. */
char *plot_caption(const struct plot *plot, const char *caption);
