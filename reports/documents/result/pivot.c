/* Commands against allocators. */
#include "reports/documents/result/results.h"

#include <math.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "reports/documents/wording.h"

struct pivot {
    struct strlist rows, columns;
    const struct benchmark **cells; /* row by row; NULL where there is none */
};

static void pivot_clear(struct pivot *pivot)
{
    strlist_clear(&pivot->rows);
    strlist_clear(&pivot->columns);
    pointer_drop(&pivot->cells);
}

/* Its name, without the allocator that was added to it. */
static char *row_name(const struct benchmark *benchmark, const char *allocator)
{
    AUTO_FREE char *mark = xasprintf(" [%s]", allocator);
    const char *name = benchmark->name, *found = strstr(name, mark);

    if (!found)
        return xstrdup(benchmark->own_name ? benchmark->own_name : name);
    return xasprintf("%.*s%s", (int)(found - name), name, found + strlen(mark));
}

static size_t place_in(struct strlist *list, const char *text)
{
    int known = text_index(text, (const char *const *)list->items, list->count);

    if (known >= 0)
        return (size_t)known;
    strlist_add(list, text);
    return list->count - 1;
}

/* The first call finds the rows and columns; a second, with `cells` made, fills those. */
static void pivot_fill(struct pivot *pivot, const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];
        const char *allocator = pairs_get(&benchmark->parameters, AXIS_ALLOCATOR);

        if (!allocator)
            continue;

        AUTO_FREE char *name = row_name(benchmark, allocator);
        size_t row = place_in(&pivot->rows, name), column = place_in(&pivot->columns, allocator);
        if (pivot->cells)
            pivot->cells[row * pivot->columns.count + column] = benchmark;
    }
}

static const struct metric *usable(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark ? benchmark_primary(benchmark) : NULL;

    return primary && primary->summary.n && !benchmark->failed ? primary : NULL;
}

static void add_cell(struct table *table, const struct benchmark *benchmark,
                     const struct benchmark *first, double time_unit_ns)
{
    const struct metric *own = usable(benchmark), *base = usable(first);

    if (!own) {
        bool failed = benchmark && benchmark->failed;

        table_text(table, failed ? TONE_BAD : TONE_DIM, failed ? "failed" : "n/a");
        return;
    }

    double ratio = base && own != base ? own->summary.median / base->summary.median : NAN;
    struct label value = wording_value(own->name, own->summary.median, own->unit, time_unit_ns);
    if (isfinite(ratio))
        table_cell(table, TONE_PLAIN, "%s %.2f×", value.text, ratio);
    else
        table_text(table, TONE_PLAIN, value.text);
}

void results_pivot(struct document *document, const struct run *run, double time_unit_ns)
{
    AUTO(pivot) struct pivot pivot = {0};

    pivot_fill(&pivot, run);
    if (pivot.columns.count < 2)
        return;
    pivot.cells = xcalloc(pivot.rows.count * pivot.columns.count, sizeof *pivot.cells);
    pivot_fill(&pivot, run);

    document_heading(document, "by allocator");
    document_append(document, TONE_DIM, "  (medians, and their ratio to %s)",
                    path_name(pivot.columns.items[0]));

    struct table *table = document_table(document);
    table_column(table, "benchmark", COLUMN_SHORTEN);
    for (size_t i = 0; i < pivot.columns.count; i++)
        table_column(table, path_name(pivot.columns.items[i]), COLUMN_RIGHT);
    for (size_t row = 0; row < pivot.rows.count; row++) {
        const struct benchmark **cells = pivot.cells + row * pivot.columns.count;

        table_text(table, TONE_NAME, pivot.rows.items[row]);
        for (size_t i = 0; i < pivot.columns.count; i++)
            add_cell(table, cells[i], cells[0], time_unit_ns);
    }
}
