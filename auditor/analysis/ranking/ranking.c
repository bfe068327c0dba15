#include "auditor/analysis/ranking/ranking.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/comparison/measure.h"
#include "core/base/text.h"

struct entrant {
    size_t position;
    double cost; /* lower is better; NaN if it cannot be ranked */
    const struct comparison *comparison;
};

static int by_cost(const void *a, const void *b)
{
    const struct entrant *x = a, *y = b;

    if (isnan(x->cost) != isnan(y->cost))
        return isnan(x->cost) ? 1 : -1;
    if (x->cost < y->cost || x->cost > y->cost)
        return x->cost < y->cost ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

static double cost_of(const struct benchmark *benchmark, const char *by)
{
    const struct measure measure = measure_named(benchmark, by);
    const double value = measure_level(benchmark, &measure).center;

    return measure.metric && measure.metric->higher_is_better ? -value : value;
}

/* Judges all against the first, and sorts them by that. True if one of them came out ahead. */
static bool judge_against_first(const struct grid *grid, const struct criteria *criteria,
                                struct entrant *entrants, size_t count, struct comparisons *out)
{
    comparisons_clear(out);
    for (size_t i = 1; i < count; i++)
        judge_pair(grid, entrants[0].position, entrants[i].position, criteria, out);
    entrants[0] = (struct entrant){entrants[0].position, 0, NULL};
    for (size_t i = 1; i < count; i++) {
        const struct comparison *one = entrants[i].comparison = &out->items[i - 1];
        const double rise = isfinite(one->ratio) && one->base_value > 0
                                ? one->ratio - 1
                                : one->candidate_value - one->base_value;

        entrants[i].cost = one->higher_is_better ? -rise : rise;
    }
    qsort(entrants + 1, count - 1, sizeof *entrants, by_cost);
    return entrants[1].cost < 0;
}

/* It shares the place of the first of a tie, unless it is shown to be worse than that one. */
static bool falls_behind(const struct grid *grid, const struct criteria *criteria,
                         const struct entrant *head, const struct entrant *entrant)
{
    AUTO(comparisons) struct comparisons duel = {0};

    if (!head->comparison)
        return entrant->comparison->verdict == VERDICT_WORSE;
    judge_pair(grid, head->position, entrant->position, criteria, &duel);
    return duel.items[0].verdict == VERDICT_WORSE;
}

static void add_ranking(const struct grid *grid, const struct axis *axis,
                        const struct grid_line *line, const struct criteria *criteria,
                        struct rankings *out)
{
    AUTO_FREE struct entrant *entrants = xcalloc(line->count, sizeof *entrants);

    for (size_t i = 0; i < line->count; i++)
        entrants[i] = (struct entrant){
            line->positions[i], cost_of(grid->run->benchmarks[line->positions[i]], criteria->by),
            NULL};
    qsort(entrants, line->count, sizeof *entrants, by_cost);
    if (isnan(entrants[0].cost))
        return;

    struct ranking *ranking = ARRAY_PUSH(out->items, out->count);
    *ranking = (struct ranking){axis, xcalloc(line->count, sizeof *ranking->order), line->count,
                                (struct comparisons){0}};
    /* Round by round, another can be ahead of the one with the best median. */
    if (judge_against_first(grid, criteria, entrants, line->count, &ranking->comparisons)) {
        const struct entrant ahead = entrants[1];

        entrants[1] = entrants[0];
        entrants[0] = ahead;
        judge_against_first(grid, criteria, entrants, line->count, &ranking->comparisons);
    }
    for (size_t i = 0, head = 0; i < line->count; i++) {
        const bool ranked = !isnan(entrants[i].cost);

        if (i && ranked && falls_behind(grid, criteria, &entrants[head], &entrants[i]))
            head = i;
        ranking->order[i] =
            (struct standing){entrants[i].position, ranked ? head + 1 : 0, entrants[i].comparison};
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
static void rank_across(const struct grid *grid, const struct axis *axis, struct rankings *out)
{
    AUTO(grid_lines) struct grid_lines lines = grid_lines_along(grid, axis);
    AUTO_FREE size_t *pairs = xcalloc(grid->axes[0].values.list.count + 1, sizeof *pairs);

    for (const struct grid_line *line = lines.items; line < lines.items + lines.count; line++)
        pairs[question_of(grid, axis, line)] += line->count * (line->count - 1) / 2;
    for (const struct grid_line *line = lines.items; line < lines.items + lines.count; line++) {
        struct criteria criteria = criteria_of_run(grid->run, NULL);

        criteria_share(&criteria, pairs[question_of(grid, axis, line)]);
        add_ranking(grid, axis, line, &criteria, out);
    }
}

struct rankings rankings_of(const struct grid *grid)
{
    const struct axis *chosen = grid->run->across ? grid_axis(grid, grid->run->across) : NULL;
    struct rankings rankings = {0};

    if (chosen)
        rank_across(grid, chosen, &rankings);
    if (grid->run->across)
        return rankings;
    for (size_t i = 0; i < grid->count; i++)
        if (grid->axes[i].kind == AXIS_OF_COMMANDS ||
            (axis_is_of_variants(&grid->axes[i]) && text_equal(grid->axes[i].name, AXIS_SERVER)))
            rank_across(grid, &grid->axes[i], &rankings);
    for (size_t i = 0; i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];
        const bool in_names = axis->kind == AXIS_OF_WORDS || axis->kind == AXIS_OF_ARGUMENTS;

        if (!axis->numeric && (in_names || (axis->kind == AXIS_OF_PARAMETERS && !rankings.count)))
            rank_across(grid, axis, &rankings);
    }
    return rankings;
}

bool ranking_has_winner(const struct ranking *ranking)
{
    return ranking->order[1].place > 1;
}

void rankings_clear(struct rankings *rankings)
{
    for (size_t i = 0; i < rankings->count; i++) {
        free(rankings->items[i].order);
        comparisons_clear(&rankings->items[i].comparisons);
    }
    free(rankings->items);
    *rankings = (struct rankings){0};
}
