#include "reports/documents/result/page.h"

#include "reports/documents/history/history_view.h"
#include "reports/documents/result/hygiene.h"

enum {
    TREND_RUNS_MIN = 3
};

void page_add_plot_limit(struct document *document, size_t count)
{
    if (count > PAGE_PLOTTED_MAX)
        document_paragraph(document, TONE_DIM,
                           "the first %d of %zu are plotted; `RUN:BENCHMARK` picks another",
                           PAGE_PLOTTED_MAX, count);
}

void page_add_trends(struct document *document, const struct page_options *options)
{
    bool started = false;

    for (size_t i = 0; options->plotted && i < options->context.trend_count; i++) {
        const struct trend *trend = &options->context.trends[i];

        if (trend->runs.count < TREND_RUNS_MIN || !trend->metric)
            continue;
        if (!started)
            document_heading(document, "history");
        started = true;
        document_subheading(document, "%s", trend->benchmark);
        history_view_plot(document, trend);
        history_view_changes(document, trend);
    }
}

void page_add_findings(struct document *document, const struct run *run, const char *heading,
                       bool open)
{
    if (!run->findings.count)
        return;
    if (open) {
        document_heading(document, "%s", heading);
        hygiene_findings(document, run, DETAIL_WHY_AND_FIX, false);
        return;
    }
    document_fold(document, "%s", heading);
    hygiene_findings(document, run, DETAIL_FIX, false);
    document_fold_end(document);
}
