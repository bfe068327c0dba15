#include "auditor/analysis/ranking/crossings.h"

#include "auditor/analysis/comparison/compare.h"

enum {
    RIVALS_MAX = 32,   /* among more, crossings are too many to tell */
    NAMESAKES_MAX = 8, /* a harness with more names than this measures unrelated things */
};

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

void crossings_judge(const struct grid *grid, struct judgement *out)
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
