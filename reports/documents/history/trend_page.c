/* The report on a benchmark's history. */

#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/result/differences.h"
#include "reports/documents/result/hygiene.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/wording.h"

enum {
    ROWS_PLOTTED = 200,
    ROWS_BRIEF = 20,
};

static void add_verdict(struct document *document, const struct trend *trend)
{
    document_verdict(document, TONE_NAME, "%s", trend->benchmark);
    if (!trend->change_count) {
        document_append(document, TONE_PLAIN, ": no lasting change was found in %zu run%s",
                        trend->runs.count, text_plural(trend->runs.count));
        return;
    }

    const struct trend_change *last = &trend->changes[trend->change_count - 1];
    document_append(document, TONE_PLAIN, ": %zu change%s in %zu runs", trend->change_count,
                    text_plural(trend->change_count), trend->runs.count);
    document_verdict(document, TONE_PLAIN, "since %s it is ",
                     trend_moment(trend, last->index).text);
    document_append(document, verdict_tone(last->verdict), "%s",
                    wording_difference(last->ratio, trend->unit, trend->higher_is_better).text);
}

static void add_runs(struct document *document, const struct trend *trend, size_t limit)
{
    size_t count = trend->runs.count < limit ? trend->runs.count : limit;

    document_fold(document, "the latest %zu run%s", count, text_plural(count));
    history_view_published(document, trend, count, NULL);
    document_fold_end(document);
}

void history_view_report(struct document *document, const struct trend *trend,
                         const struct run *newest, const char *title, bool plotted)
{
    document_title(document, "%s", title ? title : "Benchmark history");
    add_verdict(document, trend);
    history_view_plot(document, trend);
    history_view_astray(document, &trend->runs);
    if (trend->change_count)
        document_heading(document, "changes");
    history_view_changes(document, trend);
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];

        if (!change->environment.count && !change->workload.count)
            continue;
        document_heading(document, "facts that differ from run %.*s on", RUN_ID_SHORT,
                         trend->runs.items[change->index].run->id);
        fact_diff_view(document, &change->environment);
        fact_diff_view(document, &change->workload);
    }
    add_runs(document, trend, plotted ? ROWS_PLOTTED : ROWS_BRIEF);
    hygiene_published(document, newest, "findings of the latest run", plotted);
    document_heading(document, "the latest run was measured on");
    origin_conditions(document, newest);
    document_heading(document, "how to reproduce");
    origin_reproduce(document, newest);
}
