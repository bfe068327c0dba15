#include "auditor/analysis/ranking/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/ranking/templates.h"
#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    AXES_MAX = 64,  /* beyond this, a name's parameter stays in the name of its group */
    PARTS_MAX = 16, /* of a name; what follows is one part */
};

#define AXIS_GROUP "group"
#define AXIS_NUMBER "n"

/* Their values may look like numbers, but are no quantities. */
static const char *const labelled_axes[] = {AXIS_ALLOCATOR, AXIS_REVISION, "cpus"};

bool grid_holds(const struct grid *grid, size_t position)
{
    const struct run *run = grid->run;
    const struct benchmark *benchmark = run->benchmarks[position];
    const struct metric *primary = benchmark_primary(benchmark);

    return !benchmark_is_harness(run, benchmark) ||
           (primary && !text_equal(primary->name, METRIC_WALL));
}

const char *axis_value(const struct axis *axis, size_t position)
{
    return axis->places[position] ? axis->values.list.items[axis->places[position] - 1] : NULL;
}

bool axis_is_of_variants(const struct axis *axis)
{
    return axis->kind >= AXIS_OF_COMMANDS;
}

struct axis *grid_find(const struct grid *grid, const char *name)
{
    for (size_t i = 0; i < grid->count; i++)
        if (text_equal(grid->axes[i].name, name))
            return &grid->axes[i];
    return NULL;
}

/* A name that is taken gets a number: the second bare number of "a/8/64" is on the axis "n2". */
static bool place(struct grid *grid, size_t position, enum axis_kind kind, const char *key,
                  const char *value)
{
    AUTO_FREE char *name = xstrdup(key);
    struct axis *axis;

    for (unsigned number = 2;
         (axis = grid_find(grid, name)) && (axis->kind != kind || axis->places[position]);
         number++) {
        free(name);
        name = xasprintf("%s%u", key, number);
    }
    if (!axis && grid->count >= AXES_MAX && kind != AXIS_OF_GROUPS)
        return false;
    if (!axis) {
        axis = ARRAY_PUSH(grid->axes, grid->count);
        axis->name = TAKE(name);
        axis->kind = kind;
        axis->places = xcalloc(grid->run->benchmark_count, sizeof *axis->places);
    }
    axis->places[position] = 1 + strset_add(&axis->values, value);
    return true;
}

static void place_variants(struct grid *grid)
{
    const struct run *run = grid->run;
    AUTO(strlist) struct strlist commands = templates_of(run);

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct variant *variant = run->benchmarks[i]->variant;

        if (!variant)
            continue;
        place(grid, i, AXIS_OF_COMMANDS, AXIS_COMMAND, commands.items[variant->position]);
        for (size_t j = 0; j < variant->parameters.count; j++)
            place(grid, i, AXIS_OF_PARAMETERS, variant->parameters.items[j].key,
                  variant->parameters.items[j].value);
    }
}

/* What a harness's name says: "sort/stable/size=10" has a first part, a word and a parameter. */
struct name_part {
    char *key; /* of a parameter, "" for a bare number; NULL for a word */
    char *value;
};

struct name_parts {
    struct name_part *items; /* the first is a word */
    size_t count;
};

bool parameter_number(const char *text, double *out)
{
    static const char prefixes[] = "KMGT";
    AUTO(strbuf) struct strbuf digits = {0};
    double number;

    for (const char *at = text; *at; at++)
        if (*at != '_' || at == text || !isdigit((unsigned char)at[1]))
            strbuf_add_char(&digits, *at);

    const char *rest = parse_double_prefix(strbuf_text(&digits), &number);
    if (!rest)
        return false;
    rest += *rest == ' ';

    /* "m" is more often a thousandth or a minute than a million. */
    const char *prefix = *rest ? strchr(prefixes, *rest == 'k' ? 'K' : *rest) : NULL;
    if (prefix) {
        const bool binary = *++rest == 'i';

        number *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        rest += binary;
    }
    if (rest[*rest == 'B'] || !isfinite(number))
        return false;
    *out = number;
    return true;
}

static void name_parts_add(struct name_parts *parts, const char *key, const char *value)
{
    *ARRAY_PUSH(parts->items, parts->count) = (struct name_part){xstrdup(key), xstrdup(value)};
}

/* "size=10", Google Benchmark's "threads:4", a bare number, or a word. */
static void add_piece(struct name_parts *parts, char *piece)
{
    char *mark = piece + strcspn(piece, "=:");
    double number;

    if (mark > piece && (*mark == '=' || (*mark && parameter_number(mark + 1, &number)))) {
        *mark = '\0';
        name_parts_add(parts, piece, mark + 1);
    } else {
        name_parts_add(parts, parameter_number(piece, &number) ? "" : NULL, piece);
    }
}

static bool has_key(const struct name_parts *parts, const char *key)
{
    for (size_t i = 0; i < parts->count; i++)
        if (text_equal(parts->items[i].key, key))
            return true;
    return false;
}

/* Whether the name and the variant leave out a parameter that the harness reported. */
static bool is_unnamed(const struct benchmark *benchmark, const char *name,
                       const struct pair *reported)
{
    const struct pairs *given = benchmark->variant ? &benchmark->variant->parameters : NULL;
    AUTO_FREE char *mention = xasprintf("/%s=", reported->key);

    for (size_t i = 0; given && i < given->count; i++) {
        AUTO_FREE char *mark = xasprintf("{%s}", given->items[i].key);

        if (text_equal(given->items[i].key, reported->key) ||
            (text_equal(given->items[i].value, reported->value) && strstr(name, mark)))
            return false;
    }
    return !strstr(name, mention);
}

/* Parameters that the harness reported beside the name, and not in it, come last. */
static struct name_parts name_parts_of(const char *name, const struct benchmark *benchmark)
{
    const struct pairs *reported = &benchmark->parameters;
    AUTO_FREE char *copy = xstrdup(name);
    /* The slashes of a package or a folder part no group from its members. */
    char *rest = copy + (benchmark_bare_name(name) - name), *bracket = strchr(rest, '[');
    struct name_parts parts = {0};

    /* pytest runs the values together, as in "test_sort[quick-1000]". */
    for (size_t i = 0; bracket && text_ends(name, "]") && i < reported->count; i++)
        if (is_unnamed(benchmark, name, &reported->items[i]))
            *bracket = '\0';
    strsep(&rest, strstr(copy, "://") ? "" : "/");
    name_parts_add(&parts, NULL, copy);
    while (rest) {
        /* BenchmarkDotNet has "N=10&Kind=a". */
        const char *ends = rest[strcspn(rest, "=/")] == '=' ? "/&" : "/";

        add_piece(&parts, strsep(&rest, parts.count < PARTS_MAX ? ends : ""));
    }
    for (size_t i = 0; i < reported->count; i++)
        if (is_unnamed(benchmark, name, &reported->items[i]) &&
            !has_key(&parts, reported->items[i].key))
            name_parts_add(&parts, reported->items[i].key, reported->items[i].value);
    return parts;
}

static void name_parts_clear(struct name_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        free(parts->items[i].key);
        free(parts->items[i].value);
    }
    free(parts->items);
    *parts = (struct name_parts){0};
}

/* Go ends each name with GOMAXPROCS, unless that is 1: then "-8" is the author's own. */
static bool names_end_in_procs(const struct run *run, const char *const *names)
{
    AUTO(strset) struct strset bare = {0};

    if (!run->format || !text_starts(run->format, "go-"))
        return false;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (names[i] && !benchmark_name_processors(names[i]))
            strset_add(&bare, names[i]);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *dash = names[i] ? benchmark_name_processors(names[i]) : NULL;
        AUTO_FREE char *stem = dash ? xstrndup(names[i], (size_t)(dash - names[i])) : NULL;

        if (stem && strset_find(&bare, stem, NULL))
            return true;
    }
    return !bare.list.count;
}

static struct name_parts parts_of(const char *name, const struct benchmark *benchmark, bool procs)
{
    if (!name)
        return (struct name_parts){0};

    const char *dash = procs ? benchmark_name_processors(name) : NULL;
    AUTO_FREE char *stem = xstrndup(name, dash ? (size_t)(dash - name) : strlen(name));
    struct name_parts parts = name_parts_of(stem, benchmark);
    if (procs)
        name_parts_add(&parts, "procs", dash ? dash + 1 : "1");
    return parts;
}

/* Names with one first part, and parts of the same kinds. */
struct family {
    const struct name_parts *first;
    uint64_t differing; /* a bit for each word that is not the same in all */
};

static char *family_key(const struct name_parts *parts)
{
    struct strbuf key = {0};

    strbuf_add(&key, parts->items[0].value);
    for (size_t i = 1; i < parts->count; i++)
        strbuf_printf(&key, "/%s%s", parts->items[i].key ? "=" : "",
                      parts->items[i].key ? parts->items[i].key : "");
    return strbuf_take(&key);
}

static void place_name(struct grid *grid, size_t position, const struct name_parts *parts,
                       const struct family *family, const char *group_axis)
{
    AUTO(strbuf) struct strbuf group = {0};

    strbuf_add(&group, parts->items[0].value);
    for (size_t i = 1; i < parts->count; i++) {
        const char *key = parts->items[i].key, *value = parts->items[i].value;
        const bool placed =
            key ? place(grid, position, AXIS_OF_ARGUMENTS, *key ? key : AXIS_NUMBER, value)
                : family->differing >> i & 1 &&
                      place(grid, position, AXIS_OF_WORDS, AXIS_BENCHMARK, value);

        if (!placed)
            strbuf_printf(&group, "/%s%s%s", key ? key : "", key && *key ? "=" : "", value);
    }
    place(grid, position, AXIS_OF_GROUPS, group_axis, strbuf_text(&group));
}

static void place_names(struct grid *grid)
{
    const struct run *run = grid->run;
    const size_t count = run->benchmark_count;
    AUTO(strlist) struct strlist own_names = templates_of_names(run, run->criteria.across);
    AUTO_FREE const char **given = xcalloc(count, sizeof *given); /* NULL for a command */
    AUTO_FREE struct name_parts *names = xcalloc(count, sizeof *names);
    AUTO_FREE struct family *families = xcalloc(count, sizeof *families);
    AUTO_FREE struct family **family_of = xcalloc(count, sizeof *family_of);
    AUTO(strset) struct strset keys = {0};
    bool grouped = false;

    for (size_t i = 0; i < count; i++)
        if (!run->benchmarks[i]->variant || run->benchmarks[i]->own_name)
            given[i] = run->benchmarks[i]->variant ? own_names.items[i] : run->benchmarks[i]->name;

    const bool procs = names_end_in_procs(run, given);
    for (size_t i = 0; i < count; i++) {
        names[i] = parts_of(given[i], run->benchmarks[i], procs);
        if (!names[i].count)
            continue;

        AUTO_FREE char *key = family_key(&names[i]);
        struct family *family = family_of[i] = &families[strset_add(&keys, key)];
        family->first = family->first ? family->first : &names[i];
        for (size_t j = 1; j < names[i].count && j < family->first->count; j++)
            if (!names[i].items[j].key &&
                !text_equal(names[i].items[j].value, family->first->items[j].value))
                family->differing |= UINT64_C(1) << j;
        grouped |= family->differing != 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (names[i].count && family_of[i])
            place_name(grid, i, &names[i], family_of[i], grouped ? AXIS_GROUP : AXIS_BENCHMARK);
        name_parts_clear(&names[i]);
    }
}

static void characterise(const struct grid *grid, struct axis *axis)
{
    size_t first = SIZE_MAX;
    double number;

    axis->numeric = (axis->kind == AXIS_OF_ARGUMENTS || axis->kind == AXIS_OF_PARAMETERS) &&
                    text_index(axis->name, labelled_axes, ARRAY_LEN(labelled_axes)) < 0;
    for (size_t i = 0; i < axis->values.list.count && axis->numeric; i++)
        axis->numeric = parameter_number(axis->values.list.items[i], &number);
    for (size_t i = 0; i < grid->run->benchmark_count && !axis->varies; i++) {
        if (!grid_holds(grid, i))
            continue;
        first = first == SIZE_MAX ? axis->places[i] : first;
        axis->varies = axis->places[i] != first;
    }
}

static int by_kind(const void *a, const void *b)
{
    const struct axis *x = a, *y = b;

    return x->kind != y->kind ? (int)x->kind - (int)y->kind : strverscmp(x->name, y->name);
}

struct grid grid_of(const struct run *run)
{
    struct grid grid = {.run = run, .unrest = run_unrest(run)};

    place_variants(&grid);
    place_names(&grid);
    for (size_t i = 0; i < grid.count; i++)
        characterise(&grid, &grid.axes[i]);
    if (grid.count)
        qsort(grid.axes, grid.count, sizeof *grid.axes, by_kind);
    return grid;
}

void grid_clear(struct grid *grid)
{
    for (size_t i = 0; i < grid->count; i++) {
        free(grid->axes[i].name);
        free(grid->axes[i].places);
        strset_clear(&grid->axes[i].values);
    }
    free(grid->axes);
    *grid = (struct grid){0};
}

const struct axis *grid_axis(const struct grid *grid, const char *name)
{
    const bool any_word = text_equal(name, AXIS_BENCHMARK);

    for (size_t i = 0; i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];

        if (!text_equal(axis->name, name) && !(any_word && axis->kind == AXIS_OF_WORDS))
            continue;

        AUTO(grid_lines) struct grid_lines lines = grid_lines_along(grid, axis);
        if (lines.count)
            return axis;
    }
    return NULL;
}

char *grid_point(const struct grid *grid, size_t position, const struct axis *free_axis,
                 const struct axis *other_free_axis)
{
    struct strbuf point = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++)
        if (axis->varies && axis->places[position] && axis != free_axis && axis != other_free_axis)
            strbuf_printf(&point, "%td:%zu ", axis - grid->axes, axis->places[position]);
    return strbuf_take(&point);
}

void grid_lines_add(struct grid_lines *lines, size_t number, size_t position)
{
    struct grid_line *line =
        number < lines->count ? &lines->items[number] : ARRAY_PUSH(lines->items, lines->count);

    *ARRAY_PUSH(line->positions, line->count) = position;
}

struct grid_lines grid_lines_along(const struct grid *grid, const struct axis *axis)
{
    AUTO(strset) struct strset points = {0}, taken = {0};
    struct grid_lines lines = {0};
    size_t kept = 0;

    for (size_t i = 0; axis->varies && i < grid->run->benchmark_count; i++) {
        if (!grid_holds(grid, i) || !axis->places[i])
            continue;

        AUTO_FREE char *point = grid_point(grid, i, axis, NULL);
        const size_t number = strset_add(&points, point), before = taken.list.count;
        /* Of two at the very same point, as from `-L n 1,1`, the first stands for it. */
        if (strset_add(&taken, label_printf("%zu %zu", number, axis->places[i]).text) == before)
            grid_lines_add(&lines, number, i);
    }
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i].count > 1)
            lines.items[kept++] = lines.items[i];
        else
            free(lines.items[i].positions);
    }
    lines.count = kept;
    return lines;
}

void grid_lines_clear(struct grid_lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        free(lines->items[i].positions);
    free(lines->items);
    *lines = (struct grid_lines){0};
}
