/* Servers under load: what the load generator saw, beside what each server used. */
#include "reports/documents/result/page.h"

#include "core/base/files.h"
#include "core/base/text.h"

static const struct {
    const char *metric, *title;
    bool summed; /* a median would hide one bad round */
} figures[] = {
    {"latency_p50", "p50", false},          {"latency_p99", "p99", false},
    {METRIC_ERRORS, "errors", true},        {METRIC_SERVER_MAX_RSS, "peak memory", false},
    {METRIC_SERVER_CPU, "CPU time", false},
};

/* A load generator's process gets a row only where it reported nothing. */
static bool has_row(const struct grid *grid, size_t position)
{
    const struct run *run = grid->run;

    if (grid_holds(grid, position))
        return true;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (run->benchmarks[i]->variant == run->benchmarks[position]->variant &&
            grid_holds(grid, i))
            return false;
    return true;
}

static bool any_has(const struct run *run, const char *metric)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (benchmark_find_metric(run->benchmarks[i], metric))
            return true;
    return false;
}

/* The primary metric of the rows, or NULL if they differ in that. */
static const char *common_primary(const struct grid *grid)
{
    const char *name = NULL;

    for (size_t i = 0; i < grid->run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(grid->run->benchmarks[i]);

        if (!primary || !grid_holds(grid, i))
            continue;
        if (name && !text_equal(name, primary->name))
            return NULL;
        name = primary->name;
    }
    return name;
}

static void add_figure(struct table *table, const struct metric *metric, bool summed,
                       double time_unit_ns)
{
    double value = metric && !summed ? metric->summary.median : 0;

    for (size_t i = 0; metric && summed && i < metric->count; i++)
        value += metric->samples[i].value;
    if (!metric || !(summed ? metric->count : metric->summary.n))
        table_text(table, TONE_DIM, NULL);
    else
        table_text(table, summed && value > 0 ? TONE_BAD : TONE_PLAIN,
                   wording_value(metric->name, value, metric->unit, time_unit_ns).text);
}

/* The server and its allocator have columns of their own. */
static bool has_column(const struct axis *axis)
{
    return axis->varies && axis_is_of_variants(axis) && !text_equal(axis->name, AXIS_SERVER) &&
           !text_equal(axis->name, AXIS_ALLOCATOR);
}

static void add_row(const struct page *page, struct table *table, size_t position, bool named,
                    const char *title)
{
    const struct grid *grid = &page->naming->grid;
    const struct run *run = page->run;
    const struct benchmark *benchmark = run->benchmarks[position];
    const char *server = pairs_get(&benchmark->parameters, AXIS_SERVER);
    const char *asked = pairs_get(&benchmark->parameters, AXIS_ALLOCATOR);
    const char *allocator =
        asked ? path_name(asked) : facts_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR);

    table_put(table, "server", COLUMN_SHORTEN, TONE_NAME,
              server ? server : facts_text(benchmark->workload, FACT_PROGRAM_SERVER));
    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++)
        if (has_column(axis))
            table_put(table, axis->name, COLUMN_SHORTEN, TONE_NAME,
                      naming_label(page->naming, axis, position));
    if (named)
        table_put(table, "benchmark", COLUMN_SHORTEN, TONE_NAME, benchmark->own_name);
    table_column(table, title, COLUMN_RIGHT);
    if (benchmark->failed)
        table_text(table, TONE_BAD, "failed");
    else
        add_figure(table, benchmark_primary(benchmark), false, page->time_unit_ns);
    for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
        if (!any_has(run, figures[i].metric))
            continue;
        table_column(table, figures[i].title, COLUMN_RIGHT);
        add_figure(table, benchmark_find_metric(benchmark, figures[i].metric), figures[i].summed,
                   page->time_unit_ns);
    }
    table_put(table, "allocator", 0, allocator ? TONE_PLAIN : TONE_DIM,
              allocator ? allocator : "unknown");
    table_end_row(table);
}

bool run_has_servers(const struct run *run)
{
    return run->benchmark_count && facts_text(run->benchmarks[0]->workload, FACT_PROGRAM_SERVER);
}

void servers_table(const struct page *page)
{
    struct document *document = page->document;
    const struct grid *grid = &page->naming->grid;
    const struct run *run = page->run;
    size_t rows = 0;

    if (!run_has_servers(run))
        return;
    document_heading(document, "servers");
    document_append(document, TONE_DIM, "  (medians%s; memory and CPU time are the server's)",
                    any_has(run, METRIC_ERRORS) ? ", and all errors" : "");

    struct table *table = document_table(document);
    const char *primary = common_primary(grid);
    for (size_t i = 0; i < run->benchmark_count; i++)
        rows += has_row(grid, i);
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (has_row(grid, i))
            add_row(page, table, i, rows > run->variant_count,
                    primary ? metric_words(primary) : "result");
    if (text_equal(primary, METRIC_THROUGHPUT) && !any_has(run, "latency_p99") &&
        text_equal(run->format, "wrk"))
        document_line(document, TONE_DIM, "wrk gives p50 and p99 only with --latency");
}
