#include "reports/documents/chart.h"

#include <stdlib.h>

struct chart *chart_new(enum chart_kind kind, const char *unit, const char *x_title)
{
    struct chart *chart = xmalloc(sizeof *chart);

    *chart = (struct chart){.kind = kind, .unit = xstrdup(unit), .x_title = xstrdup(x_title)};
    return chart;
}

static void series_clear(struct chart_series *series)
{
    for (size_t i = 0; i < series->count; i++) {
        free(series->points[i].label);
        free(series->points[i].remark);
    }
    free(series->points);
    free(series->name);
    free(series->remark);
}

void chart_free(struct chart *chart)
{
    if (!chart)
        return;
    for (size_t i = 0; i < chart->count; i++)
        series_clear(&chart->series[i]);
    series_clear(&chart->crossings);
    free(chart->series);
    free(chart->unit);
    free(chart->x_title);
    free(chart);
}

struct chart_series *chart_add_series(struct chart *chart, const char *name, const char *remark)
{
    struct chart_series *series = ARRAY_PUSH(chart->series, chart->count);

    *series = (struct chart_series){.name = xstrdup(name), .remark = xstrdup(remark)};
    return series;
}

struct chart_point *chart_add_point(struct chart_series *series, struct interval level,
                                    const char *label, const char *remark)
{
    struct chart_point *point = ARRAY_PUSH(series->points, series->count);

    *point =
        (struct chart_point){.level = level, .label = xstrdup(label), .remark = xstrdup(remark)};
    return point;
}
