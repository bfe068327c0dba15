#include "auditor/analysis/ranking/scaling.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/measure.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/interval.h"
#include "auditor/stats/summary.h"
#include "core/base/text.h"

enum {
    POINTS_MIN = 3
};

/* A smaller change of the exponent is not worth a remark. */
#define BEND_MIN 0.15

static int by_size(const void *a, const void *b)
{
    const struct scaling_point *x = a, *y = b;

    if (x->size != y->size)
        return x->size < y->size ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

static void fit(const struct run *run, struct scaling *scaling)
{
    const size_t count = scaling->count;
    AUTO_FREE double *sizes = xcalloc(count, sizeof *sizes);
    AUTO_FREE struct estimate *levels = xcalloc(count, sizeof *levels);

    for (size_t i = 0; i < count; i++) {
        const struct scaling_point *point = &scaling->points[i];
        const struct measure measure =
            measure_named(run->benchmarks[point->position], run->criteria.by);

        if (measure.metric->summary.min > 0)
            levels[i] = run_estimate_of(measure.metric, measure.statistic, TRANSFORM_LOG).estimate;
        sizes[i] = log(point->size);
        levels[i].center = log(point->level.center);
    }
    scaling->exponent = slope_of(sizes, levels, count, ALPHA);

    const struct interval last = slope_of(sizes + count - 2, levels + count - 2, 2, ALPHA);
    const double whole = scaling->exponent.center;
    scaling->last_exponent =
        fabs(last.center - whole) >= BEND_MIN && (whole < last.low || whole > last.high)
            ? last.center
            : NAN;
}

static void add_scaling(const struct run *run, const struct axis *axis,
                        const struct grid_line *line, struct scalings *out)
{
    AUTO_FREE struct scaling_point *points = xcalloc(line->count, sizeof *points);
    const struct metric *metric = NULL;
    size_t usable = 0, count = 0;

    for (size_t i = 0; i < line->count; i++) {
        const struct benchmark *benchmark = run->benchmarks[line->positions[i]];
        const struct measure measure = measure_named(benchmark, run->criteria.by);
        struct scaling_point point = {line->positions[i], 0, measure_level(benchmark, &measure)};

        if (!parameter_number(axis_value(axis, point.position), &point.size) || point.size <= 0 ||
            !(point.level.center > 0) ||
            (metric && !text_equal(metric->unit, measure.metric->unit)))
            continue;
        metric = metric ? metric : measure.metric;
        points[usable++] = point;
    }
    qsort(points, usable, sizeof *points, by_size);
    for (size_t i = 0; i < usable; i++)
        if (!count || log(points[i].size) > log(points[count - 1].size))
            points[count++] = points[i];
    if (count < POINTS_MIN)
        return;

    struct scaling *scaling = ARRAY_PUSH(out->items, out->count);
    *scaling = (struct scaling){
        .parameter = axis, .metric = metric, .points = TAKE(points), .count = count};
    fit(run, scaling);
}

struct scalings scalings_of(const struct grid *grid)
{
    struct scalings scalings = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        if (!axis->numeric)
            continue;

        AUTO(grid_lines) struct grid_lines lines = grid_lines_along(grid, axis);
        for (size_t i = 0; i < lines.count; i++)
            add_scaling(grid->run, axis, &lines.items[i], &scalings);
    }
    return scalings;
}

static const struct scaling *find(const struct scalings *scalings, const char *parameter,
                                  size_t position, const struct scaling_point **out_point)
{
    for (const struct scaling *one = scalings->items; one < scalings->items + scalings->count;
         one++)
        for (size_t i = 0; text_equal(one->parameter->name, parameter) && i < one->count; i++)
            if ((*out_point = &one->points[i])->position == position)
                return one;
    return NULL;
}

struct crossed scalings_crossed(const struct scalings *scalings, const struct crossing *crossing)
{
    struct crossed found = {0};

    found.better_below = find(scalings, crossing->parameter, crossing->better_below, &found.low);
    found.better_above = find(scalings, crossing->parameter, crossing->better_above, &found.low);
    return found.better_below && found.better_above &&
                   find(scalings, crossing->parameter, crossing->high, &found.high)
               ? found
               : (struct crossed){0};
}

void scalings_clear(struct scalings *scalings)
{
    for (size_t i = 0; i < scalings->count; i++)
        free(scalings->items[i].points);
    free(scalings->items);
    *scalings = (struct scalings){0};
}
