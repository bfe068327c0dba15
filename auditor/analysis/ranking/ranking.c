#include "auditor/analysis/ranking/ranking.h"

#include <stdlib.h>

#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/ranking/scaling.h"
#include "core/base/text.h"

enum {
    RIVALS_MAX = 32,   /* among more, crossings are too many to tell */
    NAMESAKES_MAX = 8, /* a harness with more names than this measures unrelated things */
};

/* A standing while it is sorted. */
struct costed {
    struct standing standing;
    double cost; /* lower is better; NaN if it cannot be ranked */
};

static int by_cost(const void *a, const void *b)
{
    const struct costed *x = a, *y = b;

    if (isnan(x->cost) != isnan(y->cost))
        return isnan(x->cost) ? 1 : -1;
    if (x->cost < y->cost || x->cost > y->cost)
        return x->cost < y->cost ? -1 : 1;
    return (x->standing.position > y->standing.position) -
           (x->standing.position < y->standing.position);
}

static double cost_of(const struct run *run, size_t position)
{
    const struct measure measure = measure_named(run->benchmarks[position], run->criteria.by);
    const double value = measure_level(run->benchmarks[position], &measure).center;

    return measure.metric && measure.metric->higher_is_better ? -value : value;
}

/* Compares all with the first, and sorts them by that. True if one of them came out ahead. */
static bool compare_with_first(const struct grid *grid, struct costed *all, size_t count,
                               size_t pairs)
{
    for (size_t i = 0; i < count; i++) {
        struct comparison *one = &all[i].standing.comparison;

        comparison_clear(one);
        *one = i ? compare_pair(grid, all->standing.position, all[i].standing.position, pairs)
                 : comparison_make("", "", "", "", "");

        const double rise = isfinite(one->ratio.center) && one->base_value > 0
                                ? one->ratio.center - 1
                                : one->candidate_value - one->base_value;
        all[i].cost = !i ? 0 : one->higher_is_better ? -rise : rise;
    }
    qsort(all + 1, count - 1, sizeof *all, by_cost);
    return all[1].cost < 0;
}

/* It shares the place of the first of a tie, unless it is shown to be worse than that one. */
static bool falls_behind(const struct grid *grid, const struct ranking *ranking, size_t head,
                         size_t index, size_t pairs)
{
    if (!head)
        return ranking->order[index].comparison.verdict == VERDICT_WORSE;

    AUTO(comparison)
    struct comparison both =
        compare_pair(grid, ranking->order[head].position, ranking->order[index].position, pairs);
    return both.verdict == VERDICT_WORSE;
}

static void add_ranking(const struct grid *grid, const struct axis *axis,
                        const struct grid_line *line, size_t pairs, struct judgement *out)
{
    AUTO_FREE struct costed *all = xcalloc(line->count, sizeof *all);

    for (size_t i = 0; i < line->count; i++)
        all[i] = (struct costed){{.position = line->positions[i]},
                                 cost_of(grid->run, line->positions[i])};
    qsort(all, line->count, sizeof *all, by_cost);
    if (isnan(all[0].cost))
        return;
    /* Round by round, another can be ahead of the one with the best median. */
    if (compare_with_first(grid, all, line->count, pairs)) {
        const struct costed ahead = all[1];

        all[1] = all[0];
        all[0] = ahead;
        compare_with_first(grid, all, line->count, pairs);
    }

    struct ranking *ranking = ARRAY_PUSH(out->rankings, out->ranking_count);
    *ranking = (struct ranking){xstrdup(axis->name), xcalloc(line->count, sizeof *ranking->order),
                                line->count};
    for (size_t i = 0, head = 0; i < line->count; i++) {
        const bool ranked = !isnan(all[i].cost);

        ranking->order[i] = all[i].standing;
        if (i && ranked && falls_behind(grid, ranking, head, i, pairs))
            head = i;
        ranking->order[i].place = ranked ? head + 1 : 0;
    }
}

/* Each of a harness's groups is a question of its own. Across variants, there is only one. */
static size_t question_of(const struct grid *grid, const struct axis *axis,
                          const struct grid_line *line)
{
    return axis_is_of_variants(axis) || axis == grid->axes
               ? 0
               : grid->axes[0].places[line->positions[0]];
}

/* The best is picked after the fact, so a question's error rate is shared among all its pairs. */
static void rank_across(const struct grid *grid, const struct axis *axis, struct judgement *out)
{
    AUTO(grid_lines) struct grid_lines lines = grid_lines_along(grid, axis);
    AUTO_FREE size_t *pairs = xcalloc(grid->axes[0].values.list.count + 1, sizeof *pairs);

    for (const struct grid_line *line = lines.items; line < lines.items + lines.count; line++)
        pairs[question_of(grid, axis, line)] += line->count * (line->count - 1) / 2;
    for (const struct grid_line *line = lines.items; line < lines.items + lines.count; line++)
        add_ranking(grid, axis, line, pairs[question_of(grid, axis, line)], out);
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
        out->high = high->first->position;
        return true;
    }
    return false;
}

/* The two series are one of `pairs` that share the error rate. */
static void add_crossings(const struct grid *grid, const struct scaling *first,
                          const struct scaling *second, size_t pairs, struct judgement *out)
{
    AUTO_FREE struct meeting *meetings = xcalloc(first->count, sizeof *meetings);
    const size_t count = list_meetings(first, second, meetings);
    const struct meeting *last = NULL; /* the latest that had a winner */
    enum verdict earlier = VERDICT_INCONCLUSIVE;
    bool cross = false;

    for (size_t i = 0; i + 1 < count; i++)
        cross |= changes_sign(&meetings[i]);
    for (const struct meeting *at = meetings; cross && at < meetings + count; at++) {
        AUTO(comparison)
        struct comparison both =
            compare_pair(grid, at->first->position, at->second->position, pairs * count);
        struct crossing crossing = {0};

        if (!verdict_is_change(both.verdict))
            continue;
        if (last && earlier != both.verdict && locate(last, at, &crossing)) {
            const bool second_wins = both.verdict == VERDICT_BETTER;

            crossing.parameter = xstrdup(first->parameter->name);
            crossing.better_below = (second_wins ? last->first : last->second)->position;
            crossing.better_above = (second_wins ? last->second : last->first)->position;
            *ARRAY_PUSH(out->crossings, out->crossing_count) = crossing;
        }
        last = at;
        earlier = both.verdict;
    }
}

/* Without a ranking, a few names such as BM_Quick/N and BM_Merge/N are most likely rivals. */
static const struct axis *rivals_in(const struct grid *grid, const struct judgement *judgement)
{
    const struct axis *first = grid->count ? grid->axes : NULL;

    if (judgement->ranking_count)
        return grid_find(grid, judgement->rankings->across);
    return first && first->kind == AXIS_OF_GROUPS && first->values.list.count <= NAMESAKES_MAX
               ? first
               : NULL;
}

/* Adds the crossings between the rivals of the judgement's first rankings. */
static void crossings_judge(const struct grid *grid, struct judgement *out)
{
    const struct axis *rivals = rivals_in(grid, out);
    AUTO(scalings) struct scalings all = rivals ? scalings_of(grid) : (struct scalings){0};
    AUTO(strset) struct strset points = {0};
    AUTO(grid_lines) struct grid_lines fields = {0}; /* of indices of series */
    size_t pairs = 0;

    for (size_t i = 0; i < all.count; i++) {
        const struct scaling *scaling = &all.items[i];
        AUTO_FREE char *point =
            grid_point(grid, scaling->points[0].position, scaling->parameter, rivals);
        AUTO_FREE char *key = xasprintf("%s%s", point, scaling->parameter->name);
        const size_t number = strset_add(&points, key);

        grid_lines_add(&fields, number, i);
        pairs += fields.items[number].count - 1;
    }
    for (size_t f = 0; f < fields.count; f++) {
        const struct grid_line *field = &fields.items[f];

        for (size_t i = 0; field->count <= RIVALS_MAX && i < field->count; i++)
            for (size_t j = i + 1; j < field->count; j++)
                add_crossings(grid, &all.items[field->positions[i]],
                              &all.items[field->positions[j]], pairs, out);
    }
}

void rankings_judge(const struct grid *grid, struct judgement *out)
{
    const char *across = grid->run->criteria.across;
    const struct axis *chosen = across ? grid_axis(grid, across) : NULL;

    if (chosen)
        rank_across(grid, chosen, out);
    for (size_t i = 0; !across && i < grid->count; i++)
        if (grid->axes[i].kind == AXIS_OF_COMMANDS ||
            (axis_is_of_variants(&grid->axes[i]) && text_equal(grid->axes[i].name, AXIS_SERVER)))
            rank_across(grid, &grid->axes[i], out);
    for (size_t i = 0; !across && i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];
        const bool in_names = axis->kind == AXIS_OF_WORDS || axis->kind == AXIS_OF_ARGUMENTS;

        if (!axis->numeric &&
            (in_names || (axis->kind == AXIS_OF_PARAMETERS && !out->ranking_count)))
            rank_across(grid, axis, out);
    }
    crossings_judge(grid, out);
}
