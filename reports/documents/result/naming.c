#include "reports/documents/result/naming.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

/* Whether what is left of every command still reads as a name: "-9" alone does not. */
static bool all_start_names(const struct strlist *commands, size_t start)
{
    for (size_t i = 0; i < commands->count; i++) {
        const char *command = commands->items[i];

        if (strncmp(command, commands->items[0], start) != 0 ||
            !(isalpha((unsigned char)command[start]) ||
              (command[start] && strchr("./", command[start]))))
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

/* Without the words that all begin and end with: "./sort quick {n}" is "quick". */
static void cut_common_words(const struct strlist *commands, struct strlist *out)
{
    const char *first = commands->items[0], *ending = "";
    size_t start = 0;

    for (const char *gap = strchr(first, ' '); gap; gap = strchr(gap + 1, ' '))
        if (all_start_names(commands, (size_t)(gap + 1 - first)))
            start = (size_t)(gap + 1 - first);
    for (const char *gap = strchr(first + start, ' '); gap && !*ending; gap = strchr(gap + 1, ' '))
        if (all_end_with(commands, start, gap))
            ending = gap;
    for (size_t i = 0; i < commands->count; i++)
        strlist_add_owned(out, xstrndup(commands->items[i] + start,
                                        strlen(commands->items[i]) - start - strlen(ending)));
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

static bool files_differ(const struct strlist *paths)
{
    AUTO(strset) struct strset files = {0};

    for (size_t i = 0; i < paths->count; i++)
        strset_add(&files, path_name(paths->items[i]));
    return files.list.count == paths->count;
}

static void label_axis(const struct naming *naming, const struct axis *axis, struct strlist *out)
{
    const struct strlist *values = &axis->values.list;
    const bool files = text_equal(axis->name, AXIS_ALLOCATOR) && files_differ(values);

    if (axis->kind == AXIS_OF_COMMANDS && naming->in_columns && values->count > 1 &&
        are_commands(naming->answer.grid.run))
        cut_common_words(values, out);
    for (size_t i = out->count; i < values->count; i++)
        strlist_add(out, files ? path_name(values->items[i]) : values->items[i]);
}

static bool has_column(const struct axis *axis)
{
    return axis->varies && axis_is_of_variants(axis);
}

static bool has_own_names(const struct grid *grid)
{
    return grid->count && grid->axes[0].kind == AXIS_OF_GROUPS;
}

struct naming naming_of(const struct run *run)
{
    struct naming naming = {.answer = answer_of(run)};
    const struct grid *grid = &naming.answer.grid;
    size_t columns = has_own_names(grid);

    for (size_t i = 0; i < grid->count; i++)
        columns += has_column(&grid->axes[i]);
    naming.in_columns = columns > 1;
    naming.labels = xcalloc(grid->count, sizeof *naming.labels);
    for (size_t i = 0; i < grid->count; i++)
        label_axis(&naming, &grid->axes[i], &naming.labels[i]);
    for (size_t i = 0; i < run->benchmark_count; i++)
        strset_add(&naming.names, run->benchmarks[i]->name);
    return naming;
}

void naming_clear(struct naming *naming)
{
    for (size_t i = 0; i < naming->answer.grid.count; i++)
        strlist_clear(&naming->labels[i]);
    free(TAKE(naming->labels));
    strset_clear(&naming->names);
    answer_clear(&naming->answer);
}

bool naming_position(const struct naming *naming, const char *name, size_t *out)
{
    return strset_find(&naming->names, name, out);
}

const char *naming_label(const struct naming *naming, const struct axis *axis, size_t position)
{
    const size_t place = axis->places[position];

    return place ? naming->labels[axis - naming->answer.grid.axes].items[place - 1] : "";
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

char *naming_point(const struct naming *naming, size_t position, const struct axis *left_out)
{
    const struct grid *grid = &naming->answer.grid;
    AUTO(strbuf) struct strbuf name = {0}, rest = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        const bool keyed = naming_needs_key(axis);

        if (axis == left_out || !axis->varies || !axis->places[position])
            continue;

        const bool names =
            axis->kind <= AXIS_OF_WORDS || (axis->kind == AXIS_OF_COMMANDS && !name.length);
        struct strbuf *text = names ? &name : &rest;
        strbuf_separate(text, names ? "/" : ", ");
        strbuf_printf(text, "%s%s%s", keyed ? axis->name : "", keyed ? " = " : "",
                      naming_label(naming, axis, position));
    }
    return name.length && rest.length ? xasprintf("%s (%s)", name.data, rest.data)
                                      : strbuf_take(name.length ? &name : &rest);
}

char *naming_whole(const struct naming *naming, const char *name)
{
    size_t position;

    return naming && naming->in_columns && naming_position(naming, name, &position)
               ? naming_point(naming, position, NULL)
               : xstrdup(name);
}

void naming_columns(struct table *table, const struct naming *naming, const char *title)
{
    const struct grid *grid = naming && naming->in_columns ? &naming->answer.grid : NULL;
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

    if (!naming || !naming->in_columns || !naming_position(naming, name, &position)) {
        table_text(table, TONE_NAME, name);
        naming_continue(table, naming, NULL);
        return;
    }

    const struct grid *grid = &naming->answer.grid;
    const struct benchmark *benchmark = grid->run->benchmarks[position];
    const char *own = benchmark->variant ? benchmark->own_name : name;
    if (has_own_names(grid))
        table_text(table, own ? TONE_NAME : TONE_DIM, own ? own : "whole process");
    for (size_t i = 0; i < grid->count; i++)
        if (has_column(&grid->axes[i]))
            table_text(table, TONE_NAME, naming_label(naming, &grid->axes[i], position));
}

void naming_continue(struct table *table, const struct naming *naming, const char *text)
{
    const struct grid *grid = naming && naming->in_columns ? &naming->answer.grid : NULL;
    size_t columns = !grid || has_own_names(grid);

    for (size_t i = 0; grid && i < grid->count; i++)
        columns += has_column(&grid->axes[i]);
    if (text)
        table_text(table, TONE_DIM, text);
    for (size_t i = 1; i < columns; i++)
        table_text(table, TONE_DIM, NULL);
}

static void shorten(const struct naming *naming, char **name)
{
    char *shorter = naming_whole(naming, *name);

    free(*name);
    *name = shorter;
}

void naming_shorten(struct document *document, size_t first, const struct naming *naming)
{
    for (size_t i = first; i < document->count; i++) {
        struct block *block = &document->blocks[i];
        struct finding *finding = block->finding.items;

        if (block->kind == BLOCK_SUBHEADING)
            shorten(naming, &block->spans->text);
        if (finding && finding->benchmark && !text_starts(finding->summary, finding->benchmark))
            shorten(naming, &finding->benchmark);
    }
}
