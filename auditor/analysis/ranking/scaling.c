#include "auditor/analysis/ranking/scaling.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/ranking/name_parts.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/run_estimate.h"
#include "auditor/stats/slope.h"
#include "core/base/text.h"

enum {
    POINTS_MIN = 3,
    RIVALS_MAX = 32, /* among more, crossings are too many to tell */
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
        const struct measure measure = measure_named(run->benchmarks[point->position], run->by);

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
        const struct measure measure = measure_named(benchmark, run->by);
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

/* Two series at a size that both have. */
struct meeting {
    const struct scaling_point *first, *second;
    double gap; /* the logarithm of second / first */
};

static size_t list_meetings(const struct scaling *first, const struct scaling *second,
                            struct meeting *out)
{
    size_t count = 0;

    for (size_t i = 0, j = 0; i < first->count && j < second->count;) {
        const struct scaling_point *a = &first->points[i], *b = &second->points[j];

        if (a->size == b->size)
            out[count++] = (struct meeting){a, b, log(b->level.center / a->level.center)};
        i += a->size <= b->size;
        j += b->size <= a->size;
    }
    return count;
}

static bool changes_sign(const struct meeting *meeting)
{
    return (meeting[0].gap < 0) != (meeting[1].gap < 0);
}

/* At the first change of sign from `low` on; false if the medians show none before `high`. */
static bool locate(const struct meeting *low, const struct meeting *high, struct crossing *out)
{
    for (const struct meeting *at = low; at < high; at++) {
        if (!changes_sign(at))
            continue;

        const double part = at[0].gap / (at[0].gap - at[1].gap);
        const struct scaling_point *from = at[0].first, *to = at[1].first;
        out->size = from->size * pow(to->size / from->size, part);
        out->value = from->level.center * pow(to->level.center / from->level.center, part);
        out->low = low->first;
        out->high = high->first;
        return true;
    }
    return false;
}

static void add_crossings(const struct grid *grid, const struct scaling *first,
                          const struct scaling *second, struct criteria criteria,
                          struct scalings *out)
{
    AUTO_FREE struct meeting *meetings = xcalloc(first->count, sizeof *meetings);
    const size_t count = list_meetings(first, second, meetings);
    AUTO(comparisons) struct comparisons duels = {0};
    size_t last = SIZE_MAX; /* the latest meeting that had a winner */
    bool cross = false;

    for (size_t i = 0; i + 1 < count; i++)
        cross |= changes_sign(&meetings[i]);
    criteria_share(&criteria, count);
    for (size_t i = 0; cross && i < count; i++) {
        judge_pair(grid, meetings[i].first->position, meetings[i].second->position, &criteria,
                   &duels);

        const enum verdict verdict = duels.items[i].verdict;
        struct crossing crossing = {.better_below = verdict == VERDICT_BETTER ? first : second,
                                    .better_above = verdict == VERDICT_BETTER ? second : first};
        if (verdict != VERDICT_BETTER && verdict != VERDICT_WORSE)
            continue;
        if (last < i && duels.items[last].verdict != verdict &&
            locate(&meetings[last], &meetings[i], &crossing))
            *ARRAY_PUSH(out->crossings, out->crossing_count) = crossing;
        last = i;
    }
}

static void find_crossings(const struct grid *grid, const struct axis *rivals, struct scalings *out)
{
    struct criteria criteria = criteria_of_run(grid->run, NULL);
    AUTO(strset) struct strset points = {0};
    AUTO(grid_lines) struct grid_lines fields = {0}; /* of indices of series */
    size_t pairs = 0;

    for (size_t i = 0; i < out->count; i++) {
        const struct scaling *scaling = &out->items[i];
        AUTO_FREE char *point =
            grid_point(grid, scaling->points[0].position, scaling->parameter, rivals);
        AUTO_FREE char *key = xasprintf("%s%s", point, scaling->parameter->name);
        const size_t number = strset_add(&points, key);

        grid_lines_add(&fields, number, i);
        pairs += fields.items[number].count - 1;
    }
    criteria_share(&criteria, pairs);
    for (size_t f = 0; f < fields.count; f++) {
        const struct grid_line *field = &fields.items[f];

        for (size_t i = 0; field->count <= RIVALS_MAX && i < field->count; i++)
            for (size_t j = i + 1; j < field->count; j++)
                add_crossings(grid, &out->items[field->positions[i]],
                              &out->items[field->positions[j]], criteria, out);
    }
}

struct scalings scalings_of(const struct grid *grid, const struct axis *rivals)
{
    struct scalings scalings = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        if (!axis->numeric)
            continue;

        AUTO(grid_lines) struct grid_lines lines = grid_lines_along(grid, axis);
        for (size_t i = 0; i < lines.count; i++)
            add_scaling(grid->run, axis, &lines.items[i], &scalings);
    }
    if (rivals)
        find_crossings(grid, rivals, &scalings);
    return scalings;
}

void scalings_clear(struct scalings *scalings)
{
    for (size_t i = 0; i < scalings->count; i++)
        free(scalings->items[i].points);
    free(scalings->items);
    free(scalings->crossings);
    *scalings = (struct scalings){0};
}
