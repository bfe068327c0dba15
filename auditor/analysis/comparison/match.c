#include "auditor/analysis/comparison/match.h"

#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/ranking/templates.h"
#include "auditor/analysis/run/disturbance.h"
#include "core/base/mask.h"
#include "core/base/strset.h"
#include "core/base/text.h"

/* The benchmarks of one side, numbered as the names that they match on. `{0}` is empty. */
struct roster {
    struct strset keys;
    struct strlist names; /* as they were first spelt */
    struct side *items;
    size_t count;
};

/* Names that look alike match, unless the run has both: then each keeps its own. */
static char *key_for(const char *name, const struct run *run, const struct benchmark *benchmark)
{
    AUTO_FREE char *plain = benchmark_plain_name(benchmark->name);

    return !text_equal(plain, benchmark->name) && run_find_benchmark(run, plain)
               ? xstrdup(name)
               : benchmark_plain_name(name);
}

static void roster_add(struct roster *roster, const char *name, const struct run *run,
                       size_t position, enum unrest unrest)
{
    AUTO_FREE char *key = key_for(name, run, run->benchmarks[position]);
    const size_t number = strset_add(&roster->keys, key);

    if (number == roster->count) {
        *ARRAY_PUSH(roster->items, roster->count) = (struct side){.run = run, .position = position};
        strlist_add(&roster->names, name);
    }

    struct side *side = &roster->items[number];
    side->unrest = unrest > side->unrest ? unrest : side->unrest;
    *ARRAY_PUSH(side->items, side->count) = run->benchmarks[position];
}

static void roster_clear(struct roster *roster)
{
    for (size_t i = 0; i < roster->count; i++)
        free(roster->items[i].items);
    free(roster->items);
    strset_clear(&roster->keys);
    strlist_clear(&roster->names);
}

static struct side copy_of(const struct side *side)
{
    struct side copy = *side;

    copy.items = xcalloc(copy.count, sizeof *copy.items);
    memcpy(copy.items, side->items, copy.count * sizeof *copy.items);
    return copy;
}

bool side_is_harness(const struct side *side)
{
    return benchmark_is_harness(side->run, side->items[0]);
}

bool sides_share_run(const struct sides *sides)
{
    return sides->base.count == 1 && sides->candidate.count == 1 &&
           text_equal(sides->base.run->id, sides->candidate.run->id) &&
           !text_equal(sides->base.items[0]->name, sides->candidate.items[0]->name);
}

/* Each side may have loaded its own copy of the run. */
bool sides_share_variant(const struct sides *sides)
{
    const struct variant *base = sides->base.items[0]->variant;
    const struct variant *candidate = sides->candidate.items[0]->variant;

    return sides_share_run(sides) &&
           (base && candidate ? base->position == candidate->position : base == candidate);
}

/* The exit codes of its executions, as a set. False if it has none. */
static bool note_exits(const struct side *side, bool seen[static UINT8_MAX + 1])
{
    bool any = false;

    for (size_t i = 0; i < side->count; i++) {
        const struct benchmark *benchmark = side->items[i];

        for (size_t j = 0; j < benchmark->execution_count && !benchmark->failed; j++)
            if (benchmark->executions[j].exit_code >= 0)
                any = seen[(uint8_t)benchmark->executions[j].exit_code] = true;
    }
    return any;
}

bool sides_end_differently(const struct sides *sides)
{
    bool base[UINT8_MAX + 1] = {0}, candidate[UINT8_MAX + 1] = {0};

    return note_exits(&sides->base, base) && note_exits(&sides->candidate, candidate) &&
           memcmp(base, candidate, sizeof base) != 0;
}

/*
 * A harness is measured twice: by its own benchmarks, and as a process. Its benchmarks are what a
 * gate judges, unless --metric was given or only the process has what --by asks for.
 */
static bool process_leads(const struct roster *roster, const char *by)
{
    const struct benchmark *process = NULL;
    bool reported = false;

    for (size_t i = 0; i < roster->count; i++) {
        const struct side *side = &roster->items[i];

        if (side_is_harness(side))
            process = side->items[0];
        else
            reported |= benchmark_offers(side->items[0], by);
    }
    return process && benchmark_offers(process, by) &&
           (!reported || !text_equal(benchmark_primary(process)->name, METRIC_WALL));
}

static bool leads(const struct side *side, bool process)
{
    return process ? !side->items[0]->own_name : !side_is_harness(side);
}

/* `name` may be NULL for the candidate's. */
static void add_sides(const struct side *base, const struct side *candidate, const char *name,
                      bool judged, const struct criteria *criteria, struct matching *out)
{
    if (!judged && !benchmark_offers(base->items[0], criteria->by))
        return;

    struct sides *added = ARRAY_PUSH(out->items, out->count);
    *added = (struct sides){.name = xstrdup(name ? name : candidate->items[0]->name),
                            .base = copy_of(base),
                            .candidate = copy_of(candidate),
                            .criteria = *criteria};
    added->ignored = !criteria_narrow(&added->criteria, added->name) || !judged;
}

/* The command itself has the key "". `command` names it, or is NULL. */
static void match_rosters(const struct roster *base, const struct roster *candidate,
                          const char *command, const struct criteria *criteria,
                          struct matching *out)
{
    const bool process = process_leads(base, criteria->by);

    for (size_t i = 0; i < base->count; i++) {
        const struct side *side = &base->items[i];
        const char *key = base->keys.list.items[i], *name = *key ? base->names.items[i] : command;
        size_t found;

        if (strset_find(&candidate->keys, key, &found)) {
            add_sides(side, &candidate->items[found], name, leads(side, process), criteria, out);
            continue;
        }

        struct criteria own = *criteria;
        name = name ? name : side->items[0]->name;
        strlist_add(&out->only_base, side->items[0]->name);
        if (criteria_narrow(&own, name) && (process || !side_is_harness(side)))
            strlist_add(&out->missing, name);
    }
    for (size_t i = 0; i < candidate->count; i++)
        if (!strset_find(&base->keys, candidate->keys.list.items[i], NULL))
            strlist_add(&out->only_candidate, candidate->items[i].items[0]->name);
}

static struct roster roster_of_runs(const struct runs *runs)
{
    struct roster roster = {0};

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const enum unrest unrest = run_unrest(run);

        for (size_t j = 0; j < run->benchmark_count; j++) {
            /* A name that was stored with its secret is the same as one without. */
            AUTO_FREE char *name = mask_text(run->benchmarks[j]->name);

            roster_add(&roster, name, run, j, unrest);
        }
    }
    return roster;
}

void match_runs(const struct runs *base, const struct runs *candidate,
                const struct criteria *criteria, struct matching *out)
{
    AUTO(roster) struct roster before = roster_of_runs(base);
    AUTO(roster) struct roster after = roster_of_runs(candidate);

    if (before.count == 1 && after.count == 1)
        add_sides(before.items, after.items, NULL, true, criteria, out);
    else
        match_rosters(&before, &after, NULL, criteria, out);
}

/* For each variant, the position of its base: its own, if it is one. */
static size_t *find_bases(const struct run *run, const char *across)
{
    size_t *bases = xcalloc(run->variant_count, sizeof *bases), marked = 0;
    AUTO_FREE size_t *firsts = xcalloc(run->variant_count, sizeof *firsts);
    AUTO(strlist) struct strlist commands = across ? templates_of(run) : (struct strlist){0};
    AUTO(strset) struct strset points = {0};

    for (size_t i = 0; i < run->variant_count; i++)
        marked = run->variants[i]->base ? i : marked;
    for (size_t i = 0; i < run->variant_count; i++) {
        struct variant written = *run->variants[i];
        const size_t known = points.list.count;

        bases[i] = marked;
        if (!across)
            continue;
        written.command_name = commands.items[i];

        AUTO_FREE char *point = variant_name_apart(&written, across);
        const size_t number = strset_add(&points, point);
        bases[i] = firsts[number] = number == known ? i : firsts[number];
    }
    return bases;
}

static int in_run_order(const void *a, const void *b)
{
    const size_t x = ((const struct sides *)a)->candidate.position;
    const size_t y = ((const struct sides *)b)->candidate.position;

    return (x > y) - (x < y);
}

void match_pair(const struct grid *grid, size_t base, size_t candidate,
                const struct criteria *criteria, struct matching *out)
{
    const struct run *run = grid->run;
    const struct benchmark *both[] = {run->benchmarks[base], run->benchmarks[candidate]};

    add_sides(&(struct side){&both[0], 1, run, base, grid->unrest},
              &(struct side){&both[1], 1, run, candidate, grid->unrest}, both[1]->own_name, true,
              criteria, out);
}

static bool is_variants_axis(const struct run *run, const char *axis)
{
    for (size_t i = 0; i < run->variant_count; i++)
        if (variant_value(run->variants[i], axis))
            return true;
    return false;
}

static void match_names(const struct run *run, const struct criteria *criteria,
                        struct matching *out)
{
    AUTO(grid) struct grid grid = grid_of(run);
    const struct axis *axis = grid_axis(&grid, criteria->across);

    if (!axis)
        return;

    AUTO(grid_lines) struct grid_lines lines = grid_lines_along(&grid, axis);
    for (const struct grid_line *line = lines.items; line < lines.items + lines.count; line++)
        for (size_t i = 1; i < line->count; i++)
            match_pair(&grid, line->positions[0], line->positions[i], criteria, out);
}

void match_variants(const struct run *run, const struct criteria *criteria, struct matching *out)
{
    if (criteria->across && !is_variants_axis(run, criteria->across)) {
        match_names(run, criteria, out);
        return;
    }

    AUTO_FREE struct roster *rosters = xcalloc(run->variant_count, sizeof *rosters);
    AUTO_FREE size_t *bases = find_bases(run, criteria->across);
    AUTO(strlist) struct strlist names = templates_of_names(run, criteria->across);
    const enum unrest unrest = run_unrest(run);
    const bool holds_command = criteria->across && !text_equal(criteria->across, AXIS_COMMAND);
    const size_t first = out->count;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        if (benchmark->variant)
            roster_add(&rosters[benchmark->variant->position], names.items[i], run, i, unrest);
    }
    for (size_t i = 0; i < run->variant_count; i++) {
        AUTO_FREE char *command =
            holds_command ? variant_name_apart(run->variants[i], criteria->across) : NULL;

        if (bases[i] != i)
            match_rosters(&rosters[bases[i]], &rosters[i], command, criteria, out);
    }
    for (size_t i = 0; i < run->variant_count; i++)
        roster_clear(&rosters[i]);
    if (out->count > first)
        qsort(out->items + first, out->count - first, sizeof *out->items, in_run_order);
}

static void note_if_varies(const struct run *run, const char *axis, struct strlist *axes)
{
    const char *last = variant_value(run->variants[run->variant_count - 1], axis);

    for (size_t i = 0; i < run->variant_count && !strlist_contains(axes, axis); i++)
        if (variant_value(run->variants[i], axis) &&
            !text_equal(variant_value(run->variants[i], axis), last))
            strlist_add(axes, axis);
}

int match_check_axis(const struct run *run, const char *axis, struct error *err)
{
    AUTO(strlist) struct strlist axes = {0};

    if (!axis)
        return 0;
    if (run->variant_count) {
        const struct pairs *parameters = &run->variants[run->variant_count - 1]->parameters;

        note_if_varies(run, AXIS_COMMAND, &axes);
        for (size_t i = 0; i < parameters->count; i++)
            note_if_varies(run, parameters->items[i].key, &axes);
    }

    AUTO(grid) struct grid grid = grid_of(run);
    for (size_t i = 0; i < grid.count; i++)
        if (!axis_is_of_variants(&grid.axes[i]) && grid_axis(&grid, grid.axes[i].name))
            strlist_add(&axes, grid.axes[i].name);
    /* A harness has yet to name its benchmarks. */
    if (run->kind == KIND_WRAP && run->analysis == ANALYSIS_NONE)
        strlist_add(&axes, AXIS_BENCHMARK);
    if (strlist_contains(&axes, axis) || grid_axis(&grid, axis))
        return 0;

    AUTO_FREE char *listed = strlist_join(&axes, ", ");
    return error_set(err, EINVAL, "--across %s: the variants do not differ in that; %s%s", axis,
                     axes.count ? "they differ in " : "there is only one", listed);
}

void matching_clear(struct matching *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].base.items);
        free(list->items[i].candidate.items);
    }
    free(list->items);
    strlist_clear(&list->only_base);
    strlist_clear(&list->only_candidate);
    strlist_clear(&list->missing);
    *list = (struct matching){0};
}
