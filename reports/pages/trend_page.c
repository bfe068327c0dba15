/* The report on a benchmark's history. */
#include "reports/pages/parts.h"

#include <math.h>

#include "core/text.h"
#include "reports/comparison_view.h"
#include "reports/sections/origin.h"
#include "reports/wording.h"

enum {
    ROWS_PLOTTED = 200,
    ROWS_BRIEF = 20,
};

static void add_verdict(struct document *document, const struct trend *trend)
{
    document_verdict(document, TONE_NAME, "%s", trend->benchmark);
    if (!trend->change_count) {
        document_append(document, TONE_PLAIN, ": no change was found in %zu run%s",
                        trend->runs.count, text_plural(trend->runs.count));
        return;
    }

    const struct trend_change *last = &trend->changes[trend->change_count - 1];
    AUTO_FREE char *cause = trend_change_cause(trend, last);
    document_append(document, TONE_PLAIN, ": %zu change%s in %zu runs", trend->change_count,
                    text_plural(trend->change_count), trend->runs.count);
    document_verdict(document, TONE_PLAIN, "since %s it is ",
                     format_time_local(trend->runs.items[last->index].run->started_ns).text);
    document_append(document, verdict_tone(last->verdict), "%s",
                    wording_difference(last->ratio, trend->unit, trend->higher_is_better).text);
    document_paragraph(document, TONE_PLAIN, "%s", cause);
}

static void add_row(struct table *table, const struct trend *trend, size_t index)
{
    const struct run_entry *entry = &trend->runs.items[index];
    const struct run *run = entry->run;
    const struct result_entry *result = entry->results;
    const struct summary *summary = &result->summary;
    const struct scale scale = scale_for(summary->median, result->unit);
    bool counted = isfinite(trend->values[index]);

    table_cell(table, TONE_NAME, "%.*s", RUN_ID_SHORT, run->id);
    table_text(table, TONE_PLAIN, format_time_local(run->started_ns).text);
    table_cell(table, TONE_NAME, "%.*s%s", DIGEST_SHORT, run->commit ? run->commit : "",
               run->dirty == TRISTATE_YES ? " (dirty)" : "");
    if (counted)
        table_text(table, TONE_PLAIN, format_scaled(summary->median, &scale).text);
    else
        table_text(table, result->failed ? TONE_BAD : TONE_DIM, result->failed ? "failed" : "n/a");
    table_text(
        table, TONE_PLAIN,
        counted && isfinite(summary->median_low)
            ? wording_range(summary->median_low, summary->median_high, summary->median, &scale).text
            : NULL);
    table_cell(table, TONE_DIM, "%zu", summary->n);
    table_text(table, warmup_tone(result->warmup), warmup_verdict_names[result->warmup]);
}

static void add_runs(struct document *document, const struct trend *trend, size_t limit)
{
    size_t count = trend->runs.count < limit ? trend->runs.count : limit;

    document_fold(document, "the latest %zu run%s", count, text_plural(count));

    struct table *table = document_table(document);
    table_column(table, "run", 0);
    table_column(table, "started", 0);
    table_column(table, "commit", COLUMN_OPTIONAL);
    table_column(table, "median", COLUMN_RIGHT);
    table_column(table, "95% interval", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "n", COLUMN_RIGHT);
    table_column(table, "warmup", 0);
    for (size_t i = 1; i <= count; i++)
        add_row(table, trend, trend->runs.count - i);
    document_fold_end(document);
}

void page_trend(struct document *document, const struct trend *trend, const struct run *newest,
                const struct page_options *options)
{
    document_title(document, "%s", options->title ? options->title : "Benchmark history");
    add_verdict(document, trend);
    parts_trend_plot(document, trend);
    if (trend->change_count)
        document_heading(document, "changes");
    parts_trend_changes(document, trend);
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];

        if (!change->environment.count && !change->workload.count)
            continue;
        document_heading(document, "facts that differ from run %.*s on", RUN_ID_SHORT,
                         trend->runs.items[change->index].run->id);
        fact_diff_view(document, &change->environment);
        fact_diff_view(document, &change->workload);
    }
    add_runs(document, trend, options->plotted ? ROWS_PLOTTED : ROWS_BRIEF);
    parts_findings(document, newest, "findings of the latest run", options->plotted);
    document_heading(document, "the latest run was measured on");
    origin_conditions(document, newest);
    document_heading(document, "how to reproduce");
    origin_reproduce(document, newest);
}
