/* Tables of benchmarks and of their metrics. */
#include "reports/documents/result/results.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/metric_group.h"
#include "reports/documents/result/rankings_view.h"
#include "reports/documents/sample_counts.h"
#include "reports/documents/wording.h"

enum {
    CELL_BINS = 12,
    CELL_SAMPLES_MIN = 5,
    SECONDARY_MAX = 16,
    NOTES_MAX = 8,
};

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

const struct benchmark **results_order(const struct run *run, enum run_view_sort sort)
{
    const struct benchmark **order = xcalloc(run->benchmark_count, sizeof *order);

    for (size_t i = 0; i < run->benchmark_count; i++)
        order[i] = run->benchmarks[i];
    if (sort == RUN_VIEW_BEST_FIRST)
        qsort(order, run->benchmark_count, sizeof *order, best_first);
    return order;
}

static void add_summary_columns(struct table *table, bool tails, const char *count_title)
{
    table_column(table, "median", COLUMN_RIGHT);
    table_column(table, "95% interval", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, count_title, COLUMN_RIGHT);
    table_column(table, "spread", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "min", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "max", COLUMN_RIGHT | COLUMN_OPTIONAL);
    if (!tails)
        return;
    table_column(table, "mean", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "p95", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "p99", COLUMN_RIGHT | COLUMN_OPTIONAL);
}

/* The figures beside the median are in its unit. Those that there are too few for stay empty. */
static void add_summary_cells(struct table *table, const struct metric *metric, bool tails,
                              double time_unit_ns)
{
    const struct summary summary = metric ? metric->summary : summary_empty();
    const double typical = summary.median != 0 ? summary.median : summary.max;
    const struct scale scale = wording_scale(typical, metric ? metric->unit : NULL, time_unit_ns);
    const struct scale bare = {.divisor = scale.divisor};
    const double figures[] = {summary.min, summary.max, summary.mean, summary.p95, summary.p99};
    const double spread = summary.stddev / fabs(summary.mean);

    table_text(table, summary.n ? TONE_PLAIN : TONE_DIM,
               wording_quantity(summary.median, typical, &scale).text);
    table_text(table, TONE_PLAIN,
               isfinite(summary.median_low)
                   ? wording_range(summary.median_low, summary.median_high, typical, &bare).text
                   : NULL);
    table_cell(table, TONE_DIM, "%zu", summary.n);
    table_cell(table, TONE_PLAIN, "%s%s", isfinite(spread) ? "±" : "",
               isfinite(spread) ? format_percent(spread).text : "");
    for (size_t i = 0; i < (tails ? ARRAY_LEN(figures) : 2); i++)
        table_text(table, TONE_PLAIN,
                   summary.n > 1 && isfinite(figures[i])
                       ? wording_figure(figures[i], typical, &scale).text
                       : NULL);
}

static void add_remark(struct table *table, const struct benchmark *benchmark)
{
    enum warmup_verdict warmup = benchmark->warmup.verdict;

    if (benchmark->failed)
        table_text(table, TONE_BAD, "failed");
    else if (warmup == WARMUP_INADEQUATE || warmup == WARMUP_UNSTEADY)
        table_text(table, TONE_WARN, warmup == WARMUP_UNSTEADY ? "unsteady" : "not warm");
    else
        table_text(table, TONE_PLAIN, NULL);
}

static void add_table(struct document *document, const struct benchmark *const *order, size_t count,
                      const struct run_view_options *options)
{
    struct table *table = document_table(document);
    bool remarks = false;

    for (size_t i = 0; i < count; i++)
        remarks |= order[i]->failed || warmup_tone(order[i]->warmup.verdict) == TONE_WARN;
    naming_columns(table, options->naming, "benchmark");
    /* "n" is a common name for a parameter too. */
    add_summary_columns(table, options->full,
                        options->naming && options->naming->in_columns ? "samples" : "n");
    table_column(table, "distribution", COLUMN_OPTIONAL);
    table_column(table, "", remarks ? 0 : COLUMN_OPTIONAL);
    for (size_t i = 0; i < count; i++) {
        const struct metric *primary = benchmark_primary(order[i]);
        bool drawn = primary && primary->summary.n >= CELL_SAMPLES_MIN;

        naming_cells(table, options->naming, order[i]->name);
        add_summary_cells(table, primary, options->full, options->time_unit_ns);
        table_plot(table, TONE_ACCENT, drawn ? plot_histogram(primary, CELL_BINS, NULL) : NULL);
        add_remark(table, order[i]);
    }
}

void results_table(struct document *document, const struct run *run,
                   const struct run_view_options *options)
{
    AUTO_FREE const struct benchmark **order = results_order(run, options->sort);

    add_table(document, order, run->benchmark_count, options);
}

void results_unranked(struct document *document, const struct run *run,
                      const struct run_view_options *options)
{
    const struct ranking_span span = ranking_span_at(&options->naming->answer.rankings, 0);
    AUTO_FREE const struct benchmark **rest = results_order(run, RUN_VIEW_AS_GIVEN);
    size_t count = 0;

    for (size_t i = 0; i < span.count; i++)
        for (size_t j = 0; j < span.items[i].count; j++)
            rest[span.items[i].order[j].position] = NULL;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (rest[i] && grid_holds(&options->naming->answer.grid, i))
            rest[count++] = rest[i];
    if (!count)
        return;
    document_heading(document, "not ranked");
    add_table(document, rest, count, options);
}

void results_metrics(struct document *document, const struct benchmark *benchmark,
                     double time_unit_ns)
{
    struct table *table = document_table(document);

    table_column(table, "metric", COLUMN_SHORTEN);
    add_summary_columns(table, false, "n");
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];

        if (!metric->summary.n)
            continue;
        table_cell(table, TONE_PLAIN, "%s%s", metric->name, sample_counts_remark(metric));
        add_summary_cells(table, metric, false, time_unit_ns);
    }
}

/* The names of the benchmark's metrics that carry this note. */
static char *names_noted(const struct benchmark *benchmark, const char *note)
{
    struct strbuf names = {0};

    for (size_t i = 0; i < benchmark->metric_count; i++) {
        if (text_equal(benchmark->metrics[i]->note, note)) {
            strbuf_separate(&names, ", ");
            strbuf_add(&names, benchmark->metrics[i]->name);
        }
    }
    return strbuf_take(&names);
}

/* Whether the note limits a figure that the user asked for, and that the brief view shows. */
static bool qualifies_figure(const struct metric *metric)
{
    enum metric_group group = metric_group(metric->name);

    return (metric->summary.n || text_equal(metric->unit, UNIT_SIMULATED)) &&
           group != GROUP_USAGE && group != GROUP_KERNEL;
}

void results_notes(struct document *document, const struct run *run, bool all)
{
    AUTO(strlist) struct strlist said = {0};

    for (size_t b = 0; b < run->benchmark_count; b++) {
        const struct benchmark *benchmark = run->benchmarks[b];

        for (size_t m = 0; m < benchmark->metric_count && said.count < NOTES_MAX; m++) {
            const char *note = benchmark->metrics[m]->note;

            if (!note || strlist_contains(&said, note) ||
                !(all || qualifies_figure(benchmark->metrics[m])))
                continue;

            AUTO_FREE char *names = names_noted(benchmark, note);
            strlist_add(&said, note);
            document_field(document, "note", TONE_DIM, "%s: %s", names, note);
        }
    }
}

/* Rates first: they are what counters are read for. */
static void name_secondary(const struct run *run, bool full, struct strlist *out)
{
    static const enum metric_group groups[] = {GROUP_RATES, GROUP_HEAP, GROUP_OTHER, GROUP_USAGE};

    for (size_t g = 0; g < ARRAY_LEN(groups) - !full; g++) {
        for (size_t b = 0; b < run->benchmark_count; b++) {
            const struct benchmark *benchmark = run->benchmarks[b];

            for (size_t m = 1; m < benchmark->metric_count && out->count < SECONDARY_MAX; m++) {
                const struct metric *metric = benchmark->metrics[m];

                if (metric->summary.n && metric_group(metric->name) == groups[g] &&
                    !strlist_contains(out, metric->name))
                    strlist_add(out, metric->name);
            }
        }
    }
}

static bool has_any(const struct benchmark *benchmark, char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (benchmark_find_metric(benchmark, names[i]))
            return true;
    return false;
}

static void add_medians(struct document *document, const struct run *run, char *const *names,
                        size_t count, const struct run_view_options *options)
{
    AUTO_FREE const struct benchmark **order = results_order(run, options->sort);
    struct table *table = document_table(document);

    naming_columns(table, options->naming, "benchmark");
    for (size_t i = 0; i < count; i++)
        table_column(table, metric_words(names[i]), COLUMN_RIGHT);
    for (size_t b = 0; b < run->benchmark_count; b++) {
        if (!has_any(order[b], names, count))
            continue;
        naming_cells(table, options->naming, order[b]->name);
        for (size_t i = 0; i < count; i++) {
            const struct metric *metric = benchmark_find_metric(order[b], names[i]);

            if (!metric)
                table_text(table, TONE_DIM, NULL);
            else
                table_cell(table, TONE_PLAIN, "%s%s",
                           wording_value(metric->name, metric->summary.median, metric->unit,
                                         options->time_unit_ns)
                               .text,
                           sample_counts_remark(metric));
        }
    }
}

void results_secondary(struct document *document, const struct run *run, size_t columns,
                       const struct run_view_options *options)
{
    AUTO(strlist) struct strlist names = {0};

    name_secondary(run, options->full, &names);
    if (!names.count)
        return;
    document_heading(document, "counters and other metrics");
    document_append(document, TONE_DIM, "  (medians)");

    size_t tables = (names.count + columns - 1) / columns;
    for (size_t i = 0; i < tables; i++) {
        size_t first = i * names.count / tables, end = (i + 1) * names.count / tables;

        add_medians(document, run, names.items + first, end - first, options);
    }
}
