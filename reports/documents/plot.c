#include "reports/documents/plot.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/order.h"
#include "core/base/text.h"
#include "core/base/units.h"

enum {
    BULK_PROBES = 2048,    /* enough values to find the 5th and 95th percentiles for a picture */
    BULK_SAMPLES_MIN = 10, /* among fewer, nothing counts as an outlier */
    SPARKLINE_POINTS = 48,
};

#define SPARKLINE_REACH 0.1

/* This far beyond its estimate an interval runs off the plot, so as not to flatten the others. */
#define INTERVAL_REACH_MAX 2.0

static struct plot *plot_new(enum plot_kind kind, const char *unit, size_t count)
{
    struct plot *plot = xcalloc(1, sizeof *plot);

    *plot = (struct plot){.kind = kind,
                          .unit = xstrdup(unit),
                          .range = {NAN, NAN},
                          .reference = NAN,
                          .points = xcalloc(count, sizeof *plot->points),
                          .count = count};
    return plot;
}

void plot_free(struct plot *plot)
{
    if (!plot)
        return;
    for (size_t i = 0; i < plot->count; i++)
        free(plot->points[i].label);
    free(plot->points);
    free(plot->unit);
    free(plot->name);
    plot_free(plot->next);
    free(plot);
}

static void range_include(struct plot_range *range, double value)
{
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

/* The extremes, each cut to `margin` times the spread of the middle 90% beyond that middle. */
static struct plot_range range_without_outliers(const struct metric *metric, double margin)
{
    size_t count;
    AUTO_FREE double *values = metric_measured(metric, &count);
    struct plot_range range = {NAN, NAN};

    for (size_t i = 0; i < count; i++)
        range_include(&range, values[i]);
    if (count < BULK_SAMPLES_MIN)
        return range;

    size_t probes = count < BULK_PROBES ? count : BULK_PROBES, tail = (probes + 10) / 20;
    for (size_t i = 0; i < probes; i++)
        values[i] = values[i * count / probes];

    AUTO_FREE double *sorted = values_sorted(values, probes);
    double low = sorted[tail], high = sorted[probes - 1 - tail], reach = (high - low) * margin;
    if (reach > 0)
        range = (struct plot_range){fmax(range.low, low - reach), fmin(range.high, high + reach)};
    return range;
}

struct plot_range plot_bulk(const struct metric *metric)
{
    return range_without_outliers(metric, 0.5);
}

double plot_place(const struct plot *plot, double value)
{
    double low = plot->range.low, high = plot->range.high;
    /* Halved, as the difference of two finite numbers can overflow. */
    double place = plot->kind == PLOT_INTERVAL ? log(fmax(value, 0) / low) / log(high / low)
                                               : (value / 2 - low / 2) / (high / 2 - low / 2);

    return isnan(place) ? 0.5 : fmin(fmax(place, 0), 1);
}

struct plot *plot_histogram(const struct metric *metric, size_t bins,
                            const struct plot_range *range)
{
    struct plot_range shown = range ? *range : plot_bulk(metric);

    if (!bins || !(shown.high > shown.low))
        return NULL;

    SCOPED(plot) plot = plot_new(PLOT_HISTOGRAM, metric->unit, bins);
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
            plot->points[(size_t)fmin(plot_place(plot, value) * bins, bins - 1)].value++;
    }
    return plot->total ? TAKE(plot) : NULL;
}

static struct plot *series_new(enum plot_kind kind, const char *unit, size_t total, size_t points)
{
    struct plot *plot = plot_new(kind, unit, total < points ? total : points);

    plot->total = total;
    for (size_t i = 0; i < plot->count; i++)
        plot->points[i] = (struct plot_point){.low = NAN, .value = NAN, .high = NAN};
    return plot;
}

static struct plot_point *series_point(struct plot *plot, size_t index)
{
    return &plot->points[index * plot->count / plot->total];
}

/* Values arrive in order; `merged` counts those already in the current point. */
static void series_add(struct plot *plot, size_t index, double value, size_t *merged)
{
    struct plot_point *point = series_point(plot, index);

    *merged = isnan(point->value) ? 1 : *merged + 1;
    point->value = *merged == 1 ? value : point->value + (value / *merged - point->value / *merged);
    point->low = fmin(point->low, value);
    point->high = fmax(point->high, value);
    range_include(&plot->range, value);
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

    struct plot *plot = series_new(PLOT_SAMPLES, metric->unit, metric->count, points);
    int64_t unsettled = warmup && warmup->verdict == WARMUP_INADEQUATE ? warmup->steady_from : 0;
    bool each_process_settles = has_iterations(metric);
    int64_t position = 0;
    size_t merged = 0;

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        struct plot_point *point = series_point(plot, i);

        if (each_process_settles && i && sample->process != sample[-1].process)
            position = 0;
        if (sample_is_measured(sample) && position++ < unsettled)
            point->marks |= MARK_UNSETTLED;
        point->marks |= sample_marks(sample);
        series_add(plot, i, sample->value, &merged);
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

static struct plot *trend_of(const double *values, size_t count, const char *unit, size_t points)
{
    SCOPED(plot) plot = count ? series_new(PLOT_TREND, unit, count, points) : NULL;
    size_t merged = 0;

    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            series_add(plot, i, values[i], &merged);
    return merged ? TAKE(plot) : NULL;
}

struct plot *plot_trend(const double *values, size_t count, const char *unit)
{
    return trend_of(values, count, unit, PLOT_POINTS_MAX);
}

struct plot *plot_sparkline(const double *values, size_t count, const char *unit)
{
    struct plot *plot = trend_of(values, count, unit, SPARKLINE_POINTS);

    if (plot) {
        const double middle = plot->range.low / 2 + plot->range.high / 2;

        range_include(&plot->range, middle * (1 - SPARKLINE_REACH));
        range_include(&plot->range, middle * (1 + SPARKLINE_REACH));
    }
    return plot;
}

struct plot *plot_trend_overlay(struct plot *plot, struct plot *line, const char *name)
{
    struct plot **end = &plot;

    if (!line)
        return plot;
    line->name = xstrdup(name);
    for (; *end; end = &(*end)->next) {
        range_include(&line->range, (*end)->range.low);
        range_include(&line->range, (*end)->range.high);
        (*end)->range = line->range;
    }
    *end = line;
    return plot;
}

void plot_trend_label(struct plot *plot, size_t index, const char *label)
{
    if (plot && index < plot->total)
        text_set(&series_point(plot, index)->label, label);
}

void plot_trend_change(struct plot *plot, size_t index)
{
    if (plot && index < plot->total)
        series_point(plot, index)->marks |= MARK_CHANGE;
}

/* How far a ratio is from 1, as a ratio above 1; 1 if it is no ratio. */
static double distance(double ratio)
{
    return ratio > 0 && isfinite(ratio) ? fmax(ratio, 1 / ratio) : 1;
}

double plot_interval_reach(double reach, const struct comparison *comparison, double threshold)
{
    double ends = fmax(distance(comparison->ci_low), distance(comparison->ci_high));
    double estimate = distance(comparison->ratio);
    double needed = fmax(estimate, fmin(ends, estimate * INTERVAL_REACH_MAX));

    return fmax(reach, fmax(pow(needed, 1.1), 1 + fmax(2 * threshold, 0.01)));
}

struct plot *plot_interval(const struct comparison *comparison, double threshold, double reach)
{
    if (!(comparison->ratio > 0) || !isfinite(comparison->ratio) || !(reach > 1))
        return NULL;

    struct plot *plot = plot_new(PLOT_INTERVAL, UNIT_RATIO, 1);
    plot->range = (struct plot_range){1 / reach, reach};
    plot->reference = threshold;
    plot->total = 1;
    plot->points[0] = (struct plot_point){
        .low = comparison->ci_low, .value = comparison->ratio, .high = comparison->ci_high};
    return plot;
}
