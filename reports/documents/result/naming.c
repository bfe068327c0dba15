#include "reports/documents/result/naming.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/revisions/revision.h"
#include "core/base/files.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    SHORT_ENOUGH = 24 /* bytes of a name that is shown as it is */
};

/* Whether what is left of every command still reads as a name: "-9" alone does not. */
static bool all_start_names(const struct strlist *commands, size_t start)
{
    for (size_t i = 0; i < commands->count; i++) {
        const char *command = commands->items[i];

        if (strncmp(command, commands->items[0], start) != 0)
            return false;

        const char *name = command + start + (text_starts(command + start, "--") ? 2 : 0);
        if (!isalpha((unsigned char)*name) && !(*name && strchr("./", *name)))
            return false;
    }
    return true;
}

static bool all_end_with(const struct strlist *commands, size_t start, const char *ending)
{
    for (size_t i = 0; i < commands->count; i++)
        if (strlen(commands->items[i] + start) <= strlen(ending) ||
            !text_ends(commands->items[i], ending))
            return false;
    return true;
}

/* Without the words that all begin and end with: "./sort quick {n}" is "quick". Gives those. */
static char *cut_common_words(const struct strlist *commands, struct strlist *out)
{
    const char *first = commands->items[0], *ending = "";
    size_t start = 0;

    for (const char *gap = strpbrk(first, " /"); gap; gap = strpbrk(gap + 1, " /"))
        if ((*gap == ' ' || gap - first > SHORT_ENOUGH / 2) &&
            all_start_names(commands, (size_t)(gap + 1 - first)))
            start = (size_t)(gap + 1 - first);
    for (const char *gap = strchr(first + start, ' '); gap && !*ending; gap = strchr(gap + 1, ' '))
        if (all_end_with(commands, start, gap))
            ending = gap;
    for (size_t i = 0; i < commands->count; i++)
        strlist_add_owned(out, xstrndup(commands->items[i] + start,
                                        strlen(commands->items[i]) - start - strlen(ending)));
    return start || *ending ? xasprintf("%.*s…%s", (int)start, first, ending) : NULL;
}

/* Names that were given with -n stay whole. */
static bool are_commands(const struct run *run)
{
    for (size_t i = 0; i < run->variant_count; i++) {
        const struct variant *variant = run->variants[i];
        const size_t program = strcspn(variant->command_name, " {");

        if (variant->command && strncmp(variant->command, variant->command_name, program) != 0)
            return false;
    }
    return true;
}

static const char *revision_label(const char *revision)
{
    return text_equal(revision, REVISION_WORKING_TREE) ? "working tree" : revision;
}

static void label_axis(struct naming *naming, const struct axis *axis, bool shortens)
{
    struct strlist *labels = &naming->labels[axis - naming->grid.axes];
    const struct strlist *values = &axis->values.list;
    const bool revisions = text_equal(axis->name, AXIS_REVISION);
    AUTO(strset) struct strset files = {0};

    for (size_t i = 0; text_equal(axis->name, AXIS_ALLOCATOR) && i < values->count; i++)
        strset_add(&files, path_name(values->items[i]));
    if (files.list.count == values->count)
        strlist_extend(labels, &files.list);
    if (axis->kind == AXIS_OF_COMMANDS && shortens && are_commands(naming->grid.run))
        naming->shared =
            values->count > 1 ? cut_common_words(values, labels) : xstrdup(*values->items);
    for (size_t i = labels->count; i < values->count; i++)
        strlist_add(labels, revisions ? revision_label(values->items[i]) : values->items[i]);
}

static bool has_column(const struct axis *axis)
{
    return axis->varies && axis_is_of_variants(axis);
}

static bool has_own_names(const struct grid *grid)
{
    return grid->count && grid->axes[0].kind == AXIS_OF_GROUPS;
}

size_t naming_package(const struct run *run, const char *name)
{
    const size_t stem = strcspn(name, ": "), length = stem + strspn(name + stem, ":");

    return run->format && length > stem && strcspn(name, "./") < stem &&
                   isalpha((unsigned char)name[length])
               ? length
               : 0;
}

static size_t common_package(const struct run *run)
{
    const char *first = NULL;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *own = run->benchmarks[i]->own_name;

        first = first ? first : own;
        if (own && strncmp(own, first, naming_package(run, first)) != 0)
            return 0;
    }
    return first ? naming_package(run, first) : 0;
}

static void name_benchmarks(struct naming *naming, const struct run *run)
{
    const struct grid *grid = &naming->grid;
    bool long_names = false;

    naming->grid = grid_of(run);
    naming->scalings = scalings_of(grid);

    size_t columns = has_own_names(grid);
    for (size_t i = 0; i < grid->count; i++)
        columns += has_column(&grid->axes[i]);
    for (size_t i = 0; i < run->benchmark_count; i++)
        long_names |= strlen(run->benchmarks[i]->name) > SHORT_ENOUGH;
    naming->in_columns = columns > 1;

    const bool shortens =
        naming->in_columns || (long_names && columns && !has_own_names(grid) && are_commands(run));
    naming->labels = xcalloc(grid->count, sizeof *naming->labels);
    for (size_t i = 0; i < grid->count; i++)
        label_axis(naming, &grid->axes[i], shortens);

    AUTO(strset) struct strset distinct = {0};
    for (size_t i = 0; i < run->benchmark_count; i++) {
        AUTO_FREE char *point = shortens ? naming_point(naming, i, NULL) : NULL;
        const size_t known = distinct.list.count;
        const bool helps = point && *point && strlen(point) <= strlen(run->benchmarks[i]->name) &&
                           strset_add(&distinct, point) == known;

        strset_add(&naming->names, run->benchmarks[i]->name);
        strlist_add(&naming->shorts, helps ? point : run->benchmarks[i]->name);
    }
}

/* The revision of the run's first or last variant, if all runs that have any agree on it. */
static const char *common_revision(const struct runs *runs, bool of_base)
{
    const char *common = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        for (size_t j = 0; run->suite.base == SECTION_BASE_VARIANT && j < run->variant_count; j++) {
            const char *name = variant_value(run->variants[j], AXIS_REVISION);

            if (text_equal(name, variant_value(run->variants[0], AXIS_REVISION)) != of_base)
                continue;
            if (!name || (common && !text_equal(common, name)))
                return NULL;
            common = name;
        }
    }
    return revision_label(common);
}

/* Adds the names that several rows have, whole or without their packages. */
static void find_repeated(const struct run *run, const struct comparisons *rows, bool bare,
                          struct strset *out)
{
    AUTO(strset) struct strset seen = {0};

    for (const struct comparison *row = rows->items; row < rows->items + rows->count; row++) {
        const char *name = row->benchmark + (bare ? naming_package(run, row->benchmark) : 0);
        const size_t known = seen.list.count;

        if (row->primary && strset_add(&seen, name) < known)
            strset_add(out, name);
    }
}

/* A row goes by what it compares, where that tells it from all others. */
static void name_rows(struct naming *naming, const struct runs *runs,
                      const struct comparisons *rows, bool narrow)
{
    const struct run *run = runs->items[0];
    AUTO(strset) struct strset repeated = {0}, namesakes = {0};

    find_repeated(run, rows, false, &repeated);
    find_repeated(run, rows, true, &namesakes);
    for (const struct comparison *row = rows->items; row < rows->items + rows->count; row++) {
        const char *bare = row->benchmark + naming_package(run, row->benchmark);

        if (!strset_find(&repeated, row->benchmark, NULL) &&
            strset_add(&naming->names, row->candidate) == naming->shorts.count)
            strlist_add(&naming->shorts,
                        narrow && !strset_find(&namesakes, bare, NULL) ? bare : row->benchmark);
    }
    naming->candidate_revision = common_revision(runs, false);
    naming->base_revision = naming->candidate_revision ? common_revision(runs, true) : NULL;
}

struct naming naming_of(const struct runs *runs, const struct judgement *judgement, bool of_run,
                        bool narrow)
{
    struct naming naming = {.package = narrow && runs->count ? common_package(runs->items[0]) : 0};

    if (!runs->count || (judgement->question != QUESTION_VARIANTS && !judgement->ratios.count))
        return naming;
    if (of_run || (runs->count == 1 && !run_is_section(runs->items[0])))
        name_benchmarks(&naming, runs->items[0]);
    else
        name_rows(&naming, runs, judgement_rows(judgement), narrow);
    return naming;
}

void naming_clear(struct naming *naming)
{
    for (size_t i = 0; i < naming->grid.count; i++)
        strlist_clear(&naming->labels[i]);
    free(TAKE(naming->labels));
    strset_clear(&naming->names);
    strlist_clear(&naming->shorts);
    free(naming->shared);
    scalings_clear(&naming->scalings);
    grid_clear(&naming->grid);
}

const char *naming_label(const struct naming *naming, const struct axis *axis, size_t position)
{
    const size_t place = axis->places[position];

    return place ? naming->labels[axis - naming->grid.axes].items[place - 1] : "";
}

const char *naming_axis(const struct axis *axis)
{
    return axis->kind == AXIS_OF_WORDS ? AXIS_BENCHMARK : axis->name;
}

bool naming_needs_key(const struct axis *axis)
{
    return axis->kind == AXIS_OF_ARGUMENTS ||
           (axis->kind == AXIS_OF_PARAMETERS && !text_equal(axis->name, AXIS_ALLOCATOR) &&
            !text_equal(axis->name, AXIS_REVISION) && !text_equal(axis->name, AXIS_SERVER));
}

/* The name that its harness gave it, unless the description leaves out a part of that. */
static const char *whole_name(const struct grid *grid, size_t position, const struct axis *left_out,
                              size_t other)
{
    const char *own = grid->run->benchmarks[position]->own_name;

    return (!left_out || axis_is_of_variants(left_out)) &&
                   text_equal(own, grid->run->benchmarks[other]->own_name)
               ? own
               : NULL;
}

/* Of the axes that vary, those on which `other` has the same value, or else another. */
static char *describe(const struct naming *naming, size_t position, const struct axis *left_out,
                      size_t other, bool same)
{
    const struct grid *grid = &naming->grid;
    const char *whole = whole_name(grid, position, left_out, other);
    AUTO(strbuf) struct strbuf name = {0}, rest = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        const bool keyed = naming_needs_key(axis);

        if (axis == left_out || !axis->varies || !axis->places[position] ||
            (axis->places[position] == axis->places[other]) != same)
            continue;
        if (whole && !axis_is_of_variants(axis)) {
            strbuf_add(&name, name.length ? "" : whole + naming->package);
            continue;
        }

        const bool names =
            axis->kind <= AXIS_OF_WORDS || (axis->kind == AXIS_OF_COMMANDS && !name.length);
        strbuf_item(names ? &name : &rest, names ? "/" : ", ", "%s%s%s", keyed ? axis->name : "",
                    keyed ? " = " : "", naming_label(naming, axis, position));
    }
    return name.length && rest.length ? xasprintf("%s (%s)", name.data, rest.data)
                                      : strbuf_take(name.length ? &name : &rest);
}

char *naming_point(const struct naming *naming, size_t position, const struct axis *left_out)
{
    return describe(naming, position, left_out, position, true);
}

const char *naming_short(const struct naming *naming, const char *name)
{
    size_t number;

    return strset_find(&naming->names, name, &number) ? naming->shorts.items[number] : name;
}

/* False unless the benchmarks go by columns, and one has that stored name. */
static bool find_position(const struct naming *naming, const char *name, size_t *out)
{
    return naming->in_columns && strset_find(&naming->names, name, out);
}

struct side_names naming_sides(const struct naming *naming, const struct comparison *comparison)
{
    const char *candidate = naming_short(naming, comparison->candidate);
    size_t from, to;

    if (text_equal(comparison->base, comparison->candidate) ||
        (naming->base_revision && candidate != comparison->candidate))
        return (struct side_names){xstrdup(""), xstrdup(""), xstrdup(candidate)};
    if (find_position(naming, comparison->base, &from) &&
        find_position(naming, comparison->candidate, &to)) {
        struct side_names names = {describe(naming, to, NULL, from, true),
                                   describe(naming, from, NULL, to, false),
                                   describe(naming, to, NULL, from, false)};

        if (*names.shared && *names.base && *names.candidate)
            return names;
        side_names_clear(&names);
    }
    return (struct side_names){xstrdup(""), xstrdup(naming_short(naming, comparison->base)),
                               xstrdup(candidate)};
}

void side_names_clear(struct side_names *names)
{
    free(names->shared);
    free(names->base);
    free(names->candidate);
}

void naming_columns(struct table *table, const struct naming *naming, const char *title)
{
    const struct grid *grid = naming->in_columns ? &naming->grid : NULL;
    const char *remark = text_after(title, AXIS_BENCHMARK);

    if (!grid || has_own_names(grid))
        table_column(table, title, COLUMN_SHORTEN);
    for (size_t i = 0; grid && i < grid->count; i++) {
        if (!has_column(&grid->axes[i]))
            continue;

        AUTO_FREE char *name =
            xasprintf("%s%s", grid->axes[i].name, remark && !table->column_count ? remark : "");
        table_column(table, name, grid->axes[i].numeric ? COLUMN_RIGHT : COLUMN_SHORTEN);
    }
}

void naming_cells(struct table *table, const struct naming *naming, const char *name)
{
    size_t position;

    if (!find_position(naming, name, &position)) {
        table_text(table, TONE_NAME, naming_short(naming, name));
        return;
    }

    const struct grid *grid = &naming->grid;
    const struct benchmark *benchmark = grid->run->benchmarks[position];
    const char *own = benchmark->variant ? benchmark->own_name : name;
    if (has_own_names(grid))
        table_text(table, own ? TONE_NAME : TONE_DIM,
                   own ? own + (benchmark->variant ? naming->package : 0) : "whole process");
    for (size_t i = 0; i < grid->count; i++)
        if (has_column(&grid->axes[i]))
            table_text(table, TONE_NAME, naming_label(naming, &grid->axes[i], position));
}

void naming_shorten(struct document *document, size_t first, const struct naming *naming)
{
    for (size_t i = first; i < document->count; i++) {
        struct block *block = &document->blocks[i];
        struct finding *finding = block->finding.items;

        for (size_t j = 0; j < block->span_count; j++)
            if (block->spans[j].tone == TONE_NAME || block->kind == BLOCK_SUBHEADING)
                text_set(&block->spans[j].text, naming_short(naming, block->spans[j].text));
        if (finding && finding->benchmark && !text_starts(finding->summary, finding->benchmark))
            text_set(&finding->benchmark, naming_short(naming, finding->benchmark));
    }
}
