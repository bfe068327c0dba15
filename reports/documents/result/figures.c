/* Tables of benchmarks and of their metrics. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    CELL_BINS = 12,
    CELL_SAMPLES_MIN = 5,
    SECONDARY_MAX = 16,
    NOTES_MAX = 8,
    /* With more benchmarks, each gets a row and not a card. A harness has shown its own. */
    COMMAND_CARDS_MAX = 6,
    HARNESS_CARDS_MAX = 3,
    /* Of secondary metrics: as many as fit beside a name. */
    TERMINAL_COLUMNS = 4,
    REPORT_COLUMNS = 8,
};

static bool has_few(const struct run *run)
{
    return run->benchmark_count <= (run->kind == KIND_RUN ? COMMAND_CARDS_MAX : HARNESS_CARDS_MAX);
}

static bool has_cards(const struct page *page)
{
    return has_few(page->run) && !page->led;
}

bool figures_programs_differ(const struct run *run)
{
    const struct benchmark *first = NULL;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *one = run->benchmarks[i];

        if (!benchmark_size(one) || !benchmark_size(one)->count)
            continue;
        first = first ? first : one;
        if (benchmark_size(one)->samples->value != benchmark_size(first)->samples->value ||
            !text_equal(facts_text(one->workload, FACT_PROGRAM_SHA256),
                        facts_text(first->workload, FACT_PROGRAM_SHA256)))
            return true;
    }
    return false;
}

/* A faster harness makes more iterations, and so allocates more. */
static bool compares_no_code(const struct run *run, const struct benchmark *benchmark,
                             const struct metric *metric)
{
    return run->variant_count > 1 && benchmark_is_harness(run, benchmark) && metric->summary.n &&
           metric_spec(metric->name)->group == GROUP_HEAP;
}

bool figure_is_shown(const struct page *page, const struct benchmark *benchmark,
                     const struct metric *metric)
{
    if (metric && metric == benchmark_size(benchmark))
        return page->sized || page->full || text_equal(page->run->criteria.by, METRIC_SIZE);
    return metric && !compares_no_code(page->run, benchmark, metric);
}

/* The median, or an empty cell. */
static void add_figure(const struct page *page, struct table *table,
                       const struct benchmark *benchmark, const char *name)
{
    const struct metric *metric = name ? benchmark_find_metric(benchmark, name) : NULL;

    if (!figure_is_shown(page, benchmark, metric) || !metric->summary.n)
        table_text(table, TONE_DIM, NULL);
    else
        table_cell(
            table, TONE_PLAIN, "%s%s",
            wording_value(name, metric->summary.median, metric->unit, page->time_unit_ns).text,
            wording_exactness(metric));
}

/* What a comparison of programs gives beside their time. */
static const char *const costs[] = {METRIC_MAX_RSS, METRIC_ALLOCATIONS, METRIC_ALLOCATED_BYTES,
                                    METRIC_SIZE, NULL};

void figures_costs(const struct page *page, struct table *table, const struct benchmark *benchmark,
                   const struct metric *shown)
{
    for (const char *const *name = costs; page->sized && *name; name++) {
        table_column(table, metric_label(*name), COLUMN_EXTRA);
        add_figure(page, table, benchmark, shown && text_equal(shown->name, *name) ? NULL : *name);
    }
}

/* Lower is better. What failed or has no figure comes last. */
static double cost(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    if (benchmark->failed || !primary || !primary->summary.n)
        return INFINITY;
    return primary->higher_is_better ? -primary->summary.median : primary->summary.median;
}

static int best_first(const void *a, const void *b)
{
    double x = cost(*(const struct benchmark *const *)a);
    double y = cost(*(const struct benchmark *const *)b);

    return (x > y) - (x < y);
}

/* The benchmarks in the order in which to show them, for the caller to free. */
static const struct benchmark **in_order(const struct page *page)
{
    const struct run *run = page->run;
    const struct benchmark **order = xcalloc(run->benchmark_count, sizeof *order);

    for (size_t i = 0; i < run->benchmark_count; i++)
        order[i] = run->benchmarks[i];
    if (page->result->best_first)
        qsort(order, run->benchmark_count, sizeof *order, best_first);
    return order;
}

/*
 * The figures beside the median are in its unit. Those that there are too few for stay empty.
 * `row` is the benchmark, in a table of benchmarks; else NULL.
 */
static void add_summary(const struct page *page, struct table *table, const struct metric *metric,
                        const struct benchmark *row)
{
    static const char *const titles[] = {"min", "max", "mean", "p95", "p99"};
    const struct summary summary = metric ? metric->summary : summary_empty();
    const double figures[] = {summary.min, summary.max, summary.mean, summary.p95, summary.p99};
    const double typical = summary.median != 0 ? summary.median : summary.max;
    const double spread = summary.stddev / fabs(summary.mean);
    const struct scale scale =
        wording_scale(typical, metric ? metric->unit : NULL, page->time_unit_ns);
    const struct scale bare = {.divisor = scale.divisor};

    table_put(table, "median", COLUMN_RIGHT, summary.n ? TONE_PLAIN : TONE_DIM,
              wording_quantity(summary.median, typical, &scale).text);
    table_put(table, "95% interval", COLUMN_EXTRA, TONE_PLAIN,
              isfinite(summary.median_low)
                  ? wording_range(summary.median_low, summary.median_high, typical, &bare).text
                  : NULL);
    if (row)
        figures_costs(page, table, row, metric);
    /* "n" is a common name for a parameter too. */
    table_format(table, row && page->naming->in_columns ? "samples" : "n", COLUMN_RIGHT, TONE_DIM,
                 "%zu", summary.n);
    table_column(table, "spread", COLUMN_EXTRA);
    if (isfinite(spread))
        table_cell(table, TONE_PLAIN, "±%s", format_percent(spread).text);
    for (size_t i = 0; i < (row && page->full ? ARRAY_LEN(figures) : 2); i++)
        table_put(table, titles[i], COLUMN_EXTRA, TONE_PLAIN,
                  summary.n > 1 && isfinite(figures[i])
                      ? wording_figure(figures[i], typical, &scale).text
                      : NULL);
}

/* NULL if it needs none. */
static const char *remark_on(const struct benchmark *benchmark)
{
    return benchmark->failed                                ? "failed"
           : benchmark->warmup.verdict == WARMUP_UNSTEADY   ? "unsteady"
           : benchmark->warmup.verdict == WARMUP_INADEQUATE ? "not warm"
                                                            : NULL;
}

static void add_table(const struct page *page, const struct benchmark *const *order, size_t count)
{
    struct table *table = document_table(page->document);
    bool remarks = false;

    for (size_t i = 0; i < count; i++)
        remarks |= remark_on(order[i]) != NULL;
    naming_columns(table, page->naming, "benchmark");
    for (size_t i = 0; i < count; i++) {
        const struct metric *primary = benchmark_primary(order[i]);
        bool drawn = primary && primary->summary.n >= CELL_SAMPLES_MIN;

        naming_cells(table, page->naming, order[i]->name);
        add_summary(page, table, primary, order[i]);
        table_plot(table, "distribution", TONE_ACCENT,
                   drawn ? plot_histogram(primary, CELL_BINS, NULL) : NULL);
        table_put(table, "", remarks ? 0 : COLUMN_OPTIONAL,
                  order[i]->failed      ? TONE_BAD
                  : remark_on(order[i]) ? TONE_WARN
                                        : TONE_PLAIN,
                  remark_on(order[i]));
        table_end_row(table);
    }
}

/* Those that are in no ranking across the first axis. */
static void add_unranked(const struct page *page)
{
    const struct run *run = page->run;
    AUTO_FREE bool *ranked = xcalloc(run->benchmark_count, sizeof *ranked);
    AUTO_FREE const struct benchmark **rest = xcalloc(run->benchmark_count, sizeof *rest);
    size_t count = 0;

    for (size_t i = 0; i < page->ranked.count; i++)
        for (size_t j = 0; j < page->ranked.items[i].count; j++)
            ranked[page->ranked.items[i].order[j].position] = true;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (!ranked[i] && grid_holds(&page->naming->grid, i))
            rest[count++] = run->benchmarks[i];
    if (!count)
        return;
    document_heading(page->document, "not ranked");
    add_table(page, rest, count);
}

void figures_bare(const struct page *page)
{
    AUTO_FREE const struct benchmark **order = in_order(page);

    add_table(page, order, page->run->benchmark_count);
}

void figures_table(const struct page *page)
{
    document_heading(page->document, "results");
    figures_bare(page);
}

/* A row for each metric of one benchmark that has samples. */
static void add_metrics(const struct page *page, const struct benchmark *benchmark)
{
    if (benchmark->metric_count < 2 || !benchmark_primary(benchmark)->summary.n)
        return;

    struct table *table = document_table(page->document);
    table_column(table, "metric", COLUMN_SHORTEN);
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];

        if (!metric->summary.n || !figure_is_shown(page, benchmark, metric))
            continue;
        table_cell(table, TONE_PLAIN, "%s%s", metric->name, wording_exactness(metric));
        add_summary(page, table, metric, NULL);
        table_end_row(table);
    }
}

/* The benchmark's metrics that carry this note. */
static char *names_noted(const struct benchmark *benchmark, const char *note)
{
    struct strbuf names = {0};

    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (text_equal(benchmark->metrics[i]->note, note))
            strbuf_item(&names, ", ", "%s", metric_words(benchmark->metrics[i]->name));
    return strbuf_take(&names);
}

/* Whether the note limits a figure that the user asked for, and that the brief view shows. */
static bool qualifies_figure(const struct metric *metric)
{
    enum metric_group group = metric_spec(metric->name)->group;

    return metric_has(metric->name, TRAIT_OF_PROGRAM) ||
           ((metric->summary.n || text_equal(metric->unit, UNIT_SIMULATED)) &&
            group != GROUP_USAGE && group != GROUP_KERNEL);
}

/* How samples are limited; and unless cards tell it, why there are none. */
void figures_notes(const struct page *page)
{
    struct document *document = page->document;
    const struct run *run = page->run;
    const bool all = page->full || (page->brief && !has_cards(page) && run->kind == KIND_RUN);
    AUTO(strlist) struct strlist said = {0};

    for (size_t b = 0; b < run->benchmark_count; b++) {
        const struct benchmark *benchmark = run->benchmarks[b];

        for (size_t m = 0; m < benchmark->metric_count && said.count < NOTES_MAX; m++) {
            const struct metric *metric = benchmark->metrics[m];
            const bool withheld = compares_no_code(run, benchmark, metric);
            const char *note = withheld ? "not shown for a harness's whole process, as each makes "
                                          "another number of iterations"
                                        : metric->note;

            if (!note || strlist_contains(&said, note) ||
                !(withheld ||
                  (figure_is_shown(page, benchmark, metric) && (all || qualifies_figure(metric)))))
                continue;

            AUTO_FREE char *names =
                withheld ? xstrdup(metric_words(metric->name)) : names_noted(benchmark, note);
            strlist_add(&said, note);
            document_field(document, "note", TONE_DIM, "%s: %s", names, note);
        }
    }
}

/* Rates first: they are what counters are read for. */
static void name_secondary(const struct page *page, bool with_costs, struct strlist *out)
{
    const struct run *run = page->run;
    static const enum metric_group groups[] = {GROUP_RATES, GROUP_HEAP, GROUP_OTHER, GROUP_USAGE};

    for (size_t g = 0; g < ARRAY_LEN(groups) - !page->full; g++) {
        for (size_t b = 0; b < run->benchmark_count; b++) {
            const struct benchmark *benchmark = run->benchmarks[b];

            for (size_t m = 1; m < benchmark->metric_count && out->count < SECONDARY_MAX; m++) {
                const struct metric *metric = benchmark->metrics[m];

                if (metric->summary.n && metric_spec(metric->name)->group == groups[g] &&
                    figure_is_shown(page, benchmark, metric) &&
                    (with_costs || !text_any(text_equal, metric->name, costs)))
                    strlist_add_once(out, metric->name);
            }
        }
    }
}

static bool has_any(const struct page *page, const struct benchmark *benchmark, char *const *names,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (figure_is_shown(page, benchmark, benchmark_find_metric(benchmark, names[i])))
            return true;
    return false;
}

static void add_medians(const struct page *page, char *const *names, size_t count)
{
    const struct run *run = page->run;
    AUTO_FREE const struct benchmark **order = in_order(page);
    struct table *table = document_table(page->document);

    naming_columns(table, page->naming, "benchmark");
    for (size_t i = 0; i < count; i++)
        table_column(table, metric_label(names[i]), COLUMN_RIGHT);
    for (size_t b = 0; b < run->benchmark_count; b++) {
        if (!has_any(page, order[b], names, count))
            continue;
        naming_cells(table, page->naming, order[b]->name);
        for (size_t i = 0; i < count; i++)
            add_figure(page, table, order[b], names[i]);
    }
}

/* A report's results hold the costs. A terminal may have had no room for them there. */
static void add_secondary(const struct page *page, size_t columns, bool with_costs)
{
    struct document *document = page->document;
    AUTO(strlist) struct strlist names = {0};

    name_secondary(page, with_costs, &names);
    if (!names.count)
        return;
    document_heading(document, "counters and other metrics");
    document_append(document, TONE_DIM, "  (medians)");

    size_t tables = (names.count + columns - 1) / columns;
    for (size_t i = 0; i < tables; i++) {
        size_t first = i * names.count / tables, end = (i + 1) * names.count / tables;

        add_medians(page, names.items + first, end - first);
    }
}

void figures_secondary(const struct page *page)
{
    add_secondary(page, REPORT_COLUMNS, !page->sized);
}

void figures_all(const struct page *page)
{
    const struct run *run = page->run;
    AUTO_FREE const struct benchmark **order = in_order(page);

    servers_table(page);
    if (!run->benchmark_count) {
        document_paragraph(page->document, TONE_DIM, "nothing was measured");
    } else if (run_has_servers(run) && page->brief) {
        card_failures(page->document, run);
    } else if (has_cards(page)) {
        for (size_t i = 0; i < run->benchmark_count; i++) {
            card_add(page, order[i]);
            if (page->full)
                add_metrics(page, order[i]);
        }
    } else {
        if (!page->led)
            add_table(page, order, run->benchmark_count);
        else
            (page->brief && run->judgement.ranking_count ? add_unranked : figures_table)(page);
        card_failures(page->document, run);
        if (page->full || has_few(run) || run->kind == KIND_RUN)
            add_secondary(page, TERMINAL_COLUMNS, true);
    }
}

void figures_chosen(const struct page *page)
{
    const struct benchmark *benchmark = page->result->chosen;

    if (!benchmark)
        return;
    card_add(page, benchmark);
    if (benchmark->metric_count && benchmark_primary(benchmark)->count > 1)
        distribution_plots(page->document, benchmark, NULL, "");
    add_metrics(page, benchmark);
    document_section_end(page->document);
}

/* Where nothing was compared, the verdict is the figure. */
void figures_lone(const struct page *page)
{
    struct document *document = page->document;
    const struct run *run = page->run;
    const struct benchmark *only = run->benchmark_count == 1 ? run->benchmarks[0] : NULL;
    const struct metric *primary = only && !only->failed ? benchmark_primary(only) : NULL;

    if (page->led || run->judgement.comparisons.count)
        return;
    if (!primary || !primary->summary.n) {
        document_verdict(document, TONE_PLAIN, "%zu benchmark%s, with nothing to compare",
                         run->benchmark_count, text_plural(run->benchmark_count));
        return;
    }

    const struct summary *summary = &primary->summary;
    const struct scale scale = scale_for(summary->median, primary->unit);
    document_verdict(document, TONE_NAME, "%s", only->name);
    document_append(document, TONE_PLAIN, ": ");
    document_append(document, TONE_STRONG, "%s", format_scaled(summary->median, &scale).text);
    if (summary->median_low <= summary->median_high)
        document_append(document, TONE_PLAIN, " (95%% interval of the median: %s)",
                        wording_median_range(summary, &scale).text);
}

static void add_shown(struct table *table, const struct metric *metric,
                      const struct shown_metric *shown, double time_unit_ns)
{
    static const char *const titles[] = {"mean", "±", "min", "max"};
    const struct summary summary = metric ? metric->summary : summary_empty();
    const double figures[] = {summary.mean, summary.stddev, summary.min, summary.max};
    const struct scale scale = shown->scale.divisor > 0 || !metric
                                   ? shown->scale
                                   : wording_scale(summary.median, metric->unit, time_unit_ns);

    table_put(table, "metric", 0, TONE_PLAIN, metric_label(shown->name));
    table_column(table, "median", COLUMN_RIGHT);
    if (summary.n)
        table_cell(table, TONE_STRONG, "%s%s",
                   wording_quantity(summary.median, summary.median, &scale).text,
                   wording_exactness(metric));
    else
        table_text(table, TONE_DIM, "not counted");
    for (size_t i = 0; i < ARRAY_LEN(figures); i++)
        table_put(table, titles[i], COLUMN_EXTRA, TONE_PLAIN,
                  summary.n ? wording_quantity(figures[i], summary.median, &scale).text : NULL);
    table_end_row(table);
}

/* The metrics that were asked for by name, each in the unit that was asked for. */
void figures_shown(const struct page *page)
{
    const struct shown_metric *all = page->result->shown;
    AUTO_FREE const struct benchmark **order = in_order(page);

    for (size_t b = 0; b < page->run->benchmark_count && page->result->shown_count; b++) {
        if (order[b]->failed)
            continue;
        document_heading(page->document, "metrics of %s", order[b]->name);

        struct table *table = document_table(page->document);
        for (size_t i = 0; i < page->result->shown_count; i++)
            add_shown(table, benchmark_find_metric(order[b], all[i].name), &all[i],
                      page->time_unit_ns);
    }
}
