/* The metrics that were asked for by name, each in the unit that was asked for. */
#include "reports/documents/result/results.h"

#include "reports/documents/metric_group.h"
#include "reports/documents/sample_counts.h"
#include "reports/documents/wording.h"

static void add_row(struct table *table, const struct benchmark *benchmark,
                    const struct shown_metric *shown, double time_unit_ns)
{
    const struct metric *metric = benchmark_find_metric(benchmark, shown->name);

    table_text(table, TONE_PLAIN, metric_words(shown->name));
    if (!metric || !metric->summary.n) {
        table_text(table, TONE_DIM, "not counted");
        for (int empty = 0; empty < 4; empty++)
            table_text(table, TONE_DIM, NULL);
        return;
    }

    const struct summary *summary = &metric->summary;
    const double figures[] = {summary->median, summary->mean, summary->stddev, summary->min,
                              summary->max};
    const struct scale scale = shown->scale.divisor > 0
                                   ? shown->scale
                                   : wording_scale(summary->median, metric->unit, time_unit_ns);
    for (size_t i = 0; i < ARRAY_LEN(figures); i++)
        table_cell(table, i ? TONE_PLAIN : TONE_STRONG, "%s%s",
                   wording_quantity(figures[i], summary->median, &scale).text,
                   i ? "" : sample_counts_remark(metric));
}

void results_shown(struct document *document, const struct run *run,
                   const struct run_view_options *options)
{
    static const char *const titles[] = {"median", "mean", "±", "min", "max"};
    AUTO_FREE const struct benchmark **order = results_order(run, options->sort);

    for (size_t b = 0; b < run->benchmark_count && options->shown_count; b++) {
        if (order[b]->failed)
            continue;
        document_heading(document, "metrics of %s", order[b]->name);

        struct table *table = document_table(document);
        table_column(table, "metric", 0);
        for (size_t i = 0; i < ARRAY_LEN(titles); i++)
            table_column(table, titles[i], COLUMN_RIGHT | (i ? COLUMN_OPTIONAL : 0));
        for (size_t i = 0; i < options->shown_count; i++)
            add_row(table, order[b], &options->shown[i], options->time_unit_ns);
    }
}
