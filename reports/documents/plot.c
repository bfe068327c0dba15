#include "reports/documents/plot.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/order.h"
#include "core/base/strbuf.h"
#include "core/base/units.h"

enum {
    BULK_PROBES = 2048,    /* enough values to find the 5th and 95th percentiles for a picture */
    BULK_SAMPLES_MIN = 10, /* among fewer, nothing counts as an outlier */
    SPARKLINE_POINTS = 48,
    LEVELS = 8,
    OUTLIERS_WIDTH = 2, /* in text: a break, and one bar for all that lies beyond it */
};

#define SPARKLINE_REACH 0.1

/* This far beyond its estimate an interval runs off the plot, so as not to flatten the others. */
#define INTERVAL_REACH_MAX 2.0

struct plot *plot_new(enum plot_kind kind, const char *unit, size_t total)
{
    struct plot *plot = xmalloc(sizeof *plot);

    *plot = (struct plot){.kind = kind,
                          .unit = xstrdup(unit),
                          .range = {NAN, NAN, kind == PLOT_INTERVAL || kind == PLOT_SCALING},
                          .room = {NAN, NAN, false},
                          .reference = NAN,
                          .total = total};
    return plot;
}

static void series_clear(struct plot_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        free(series->points[i].label);
        free(series->points[i].remark);
    }
    free(series->points);
    free(series->name);
    free(series->remark);
}

void plot_free(struct plot *plot)
{
    if (!plot)
        return;
    for (size_t i = 0; i < plot->count; i++)
        series_clear(&plot->series[i]);
    series_clear(&plot->crossings);
    free(plot->series);
    free(plot->unit);
    free(plot->parameter);
    free(plot);
}

struct plot_series *plot_add_series(struct plot *plot, const char *name, const char *remark)
{
    struct plot_series *series = ARRAY_PUSH(plot->series, plot->count);

    *series = (struct plot_series){.name = xstrdup(name), .remark = xstrdup(remark)};
    return series;
}

struct plot_point *plot_add_point(struct plot_series *series, struct interval level,
                                  const char *label, const char *remark)
{
    struct plot_point *point = ARRAY_PUSH(series->points, series->count);

    *point =
        (struct plot_point){.level = level, .label = xstrdup(label), .remark = xstrdup(remark)};
    return point;
}

void plot_add_line(struct plot *plot, const char *name, size_t points)
{
    struct plot_series *line = plot_add_series(plot, name, NULL);

    while (line->count < points && line->count < plot->total)
        plot_add_point(line, (struct interval){NAN, NAN, NAN}, NULL, NULL);
}

struct plot_point *plot_put(struct plot *plot, size_t index, double value)
{
    const struct plot_series *line = &plot->series[plot->count - 1];
    struct plot_point *point = &line->points[index * line->count / plot->total];
    const double mean = point->merged ? point->level.center : 0;

    if (isfinite(value)) {
        const double count = (double)++point->merged;

        point->level =
            (struct interval){mean + (value / count - mean / count), fmin(point->level.low, value),
                              fmax(point->level.high, value)};
        plot_range_include(&plot->range, value);
    }
    return point;
}

void plot_range_include(struct plot_range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

/* The extremes, each cut to `margin` times the spread of the middle 90% beyond that middle. */
static struct plot_range range_without_outliers(const struct metric *metric, double margin)
{
    size_t count;
    AUTO_FREE double *values = metric_measured(metric, &count);
    struct plot_range range = {.low = NAN, .high = NAN};

    for (size_t i = 0; i < count; i++)
        plot_range_include(&range, values[i]);
    if (count < BULK_SAMPLES_MIN)
        return range;

    size_t probes = count < BULK_PROBES ? count : BULK_PROBES, tail = (probes + 10) / 20;
    for (size_t i = 0; i < probes; i++)
        values[i] = values[i * count / probes];

    AUTO_FREE double *sorted = values_sorted(values, probes);
    double low = sorted[tail], high = sorted[probes - 1 - tail], reach = (high - low) * margin;
    if (reach > 0)
        range = (struct plot_range){.low = fmax(range.low, low - reach),
                                    .high = fmin(range.high, high + reach)};
    return range;
}

struct plot_range plot_bulk(const struct metric *metric)
{
    return range_without_outliers(metric, 0.5);
}

double plot_place(const struct plot_range *range, double value)
{
    const double low = range->low, high = range->high;
    /* Halved, as the difference of two finite numbers can overflow. */
    const double place = range->logarithmic
                             ? (log(fmax(value, 0)) - log(low)) / (log(high) - log(low))
                             : (value / 2 - low / 2) / (high / 2 - low / 2);

    return isnan(place) ? 0.5 : fmin(fmax(place, 0), 1);
}

struct plot *plot_histogram(const struct metric *metric, size_t bins,
                            const struct plot_range *range)
{
    struct plot_range shown = range ? *range : plot_bulk(metric);

    if (!bins || !(shown.high > shown.low))
        return NULL;

    SCOPED(plot) plot = plot_new(PLOT_HISTOGRAM, metric->unit, 0);
    struct plot_series *counts = plot_add_series(plot, NULL, NULL);
    while (counts->count < bins)
        plot_add_point(counts, (struct interval){0}, NULL, NULL);
    plot->range = shown;
    plot->reference = metric->summary.median;
    for (size_t i = 0; i < metric->count; i++) {
        double value = metric->samples[i].value;

        if (!sample_is_measured(&metric->samples[i]))
            continue;
        plot->total++;
        if (value < shown.low)
            plot->below++;
        else if (value > shown.high)
            plot->above++;
        else
            counts->points[(size_t)fmin(plot_place(&shown, value) * bins, bins - 1)].level.center++;
    }
    return plot->total ? TAKE(plot) : NULL;
}

static unsigned sample_marks(const struct sample *sample)
{
    return (sample->flags & SAMPLE_WARMUP ? MARK_WARMUP : 0) |
           (sample->flags & SAMPLE_DISTURBED ? MARK_DISTURBED : 0) |
           (sample->flags & SAMPLE_FAILED ? MARK_FAILED : 0);
}

static bool has_iterations(const struct metric *metric)
{
    for (size_t i = 1; i < metric->count; i++)
        if (metric->samples[i].process == metric->samples[i - 1].process)
            return true;
    return false;
}

struct plot *plot_samples(const struct metric *metric, const struct warmup *warmup, size_t points)
{
    if (metric->count < 2 || !points)
        return NULL;

    struct plot *plot = plot_new(PLOT_SAMPLES, metric->unit, metric->count);
    int64_t unsettled = warmup && warmup->verdict == WARMUP_INADEQUATE ? warmup->steady_from : 0;
    bool each_process_settles = has_iterations(metric);
    int64_t position = 0;

    plot_add_line(plot, NULL, points);
    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        struct plot_point *point = plot_put(plot, i, sample->value);

        if (each_process_settles && i && sample->process != sample[-1].process)
            position = 0;
        if (sample_is_measured(sample) && position++ < unsettled)
            point->marks |= MARK_UNSETTLED;
        point->marks |= sample_marks(sample);
    }

    /* One stall must not press everything else into a line; a slow start must still show. */
    struct plot_range usual = range_without_outliers(metric, 3);
    double reach = fmax(usual.high - usual.low, fabs(usual.high) / 4);
    if (reach > 0) {
        plot->range.low = fmax(plot->range.low, usual.low - reach);
        plot->range.high = fmin(plot->range.high, usual.high + reach);
    }
    for (size_t i = 0; i < metric->count; i++) {
        plot->below += metric->samples[i].value < plot->range.low;
        plot->above += metric->samples[i].value > plot->range.high;
    }
    plot->reference = metric->summary.median;
    return plot;
}

struct plot *plot_sparkline(const double *values, size_t count, const char *unit)
{
    SCOPED(plot) plot = plot_new(PLOT_TREND, unit, count);

    plot_add_line(plot, NULL, SPARKLINE_POINTS);
    for (size_t i = 0; i < count; i++)
        plot_put(plot, i, values[i]);

    const double middle = plot->range.low / 2 + plot->range.high / 2;
    plot_range_include(&plot->range, middle * (1 - SPARKLINE_REACH));
    plot_range_include(&plot->range, middle * (1 + SPARKLINE_REACH));
    return isnan(middle) ? NULL : TAKE(plot);
}

/* How far a ratio is from 1, as a ratio above 1; 1 if it is no ratio. */
static double distance(double ratio)
{
    return ratio > 0 && isfinite(ratio) ? fmax(ratio, 1 / ratio) : 1;
}

double plot_interval_reach(double reach, struct interval ratio, double threshold)
{
    double ends = fmax(distance(ratio.low), distance(ratio.high));
    double estimate = distance(ratio.center);
    double needed = fmax(estimate, fmin(ends, estimate * INTERVAL_REACH_MAX));

    return fmax(reach, fmax(pow(needed, 1.1), 1 + fmax(2 * threshold, 0.01)));
}

struct plot *plot_interval(struct interval ratio, double threshold, double reach)
{
    if (!(ratio.center > 0) || !isfinite(ratio.center) || !(reach > 1))
        return NULL;

    struct plot *plot = plot_new(PLOT_INTERVAL, UNIT_RATIO, 1);
    plot_range_include(&plot->range, 1 / reach);
    plot_range_include(&plot->range, reach);
    plot->reference = threshold;
    plot_add_point(plot_add_series(plot, NULL, NULL), ratio, NULL, NULL);
    return plot;
}

const char *plot_block(int eighths)
{
    static const char *const blocks[LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

    return blocks[eighths];
}

static const char *level(double height)
{
    return plot_block(1 + (int)fmin(height * LEVELS, LEVELS - 1));
}

struct plot_slice plot_slice(const struct plot *plot, size_t column, size_t columns)
{
    const struct plot_series *series = plot->series;
    struct plot_slice slice = {0};
    double known = 0;

    for (size_t i = column * series->count / columns; i < (column + 1) * series->count / columns;
         i++) {
        slice.marks |= series->points[i].marks;
        if (!isnan(series->points[i].level.center)) {
            slice.sum += series->points[i].level.center;
            known++;
        }
    }
    slice.mean = known > 0 ? slice.sum / known : NAN;
    return slice;
}

static size_t columns_within(const struct plot *plot, size_t width, size_t reserved)
{
    size_t room = width > reserved ? width - reserved : 1;

    return plot->series->count < room ? plot->series->count : room;
}

static void draw_histogram(struct strbuf *out, const struct plot *plot, size_t width)
{
    size_t columns = columns_within(plot, width, OUTLIERS_WIDTH * (!!plot->below + !!plot->above));
    double tallest = 1;

    for (size_t i = 0; i < columns; i++)
        tallest = fmax(tallest, plot_slice(plot, i, columns).sum);
    if (plot->below)
        strbuf_printf(out, "%s⋯", level(plot->below / tallest));
    for (size_t i = 0; i < columns; i++) {
        double count = plot_slice(plot, i, columns).sum;

        strbuf_add(out, count > 0 ? level(count / tallest) : " ");
    }
    if (plot->above)
        strbuf_printf(out, "⋯%s", level(plot->above / tallest));
}

static void draw_series(struct strbuf *out, const struct plot *plot, size_t width)
{
    size_t changes = 0;

    for (size_t i = 0; i < plot->series->count; i++)
        changes += (plot->series->points[i].marks & MARK_CHANGE) != 0;

    bool divided = changes <= width / 4;
    size_t columns = columns_within(plot, width, divided ? changes : 0);
    for (size_t i = 0; i < columns; i++) {
        struct plot_slice slice = plot_slice(plot, i, columns);

        if (divided && slice.marks & MARK_CHANGE)
            strbuf_add(out, "│");
        strbuf_add(out, isnan(slice.mean) ? " " : level(plot_place(&plot->range, slice.mean)));
    }
}

static void draw_interval(struct strbuf *out, const struct plot *plot, size_t width)
{
    const struct interval *ratio = &plot->series->points->level;
    long last = ((long)width - 1) / 2 * 2, zero = last / 2;
    long estimate = lround(plot_place(&plot->range, ratio->center) * last);
    long from = isnan(ratio->low) ? estimate : lround(plot_place(&plot->range, ratio->low) * last);
    long to = isnan(ratio->high) ? estimate : lround(plot_place(&plot->range, ratio->high) * last);
    bool crosses = ratio->low <= 1 && ratio->high >= 1;

    for (long i = 0; i <= last; i++) {
        if (i == estimate)
            strbuf_add(out, "●");
        else if (i == zero)
            strbuf_add(out, crosses ? "┼" : "│");
        else
            strbuf_add(out, i >= from && i <= to ? "─" : " ");
    }
}

char *plot_text(const struct plot *plot, size_t width)
{
    struct strbuf out = {0};

    if (plot->kind == PLOT_HISTOGRAM)
        draw_histogram(&out, plot, width);
    else if (plot->kind == PLOT_INTERVAL)
        draw_interval(&out, plot, width);
    else
        draw_series(&out, plot, width);
    return strbuf_take(&out);
}

char *plot_caption(const struct plot *plot, const char *caption)
{
    return xasprintf("%s%s%s to %s", caption, *caption ? ", " : "",
                     format_value(plot->range.low, plot->unit).text,
                     format_value(plot->range.high, plot->unit).text);
}
