#include "reports/report.h"

#include "auditor/analysis/select.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/result/comparison_view.h"
#include "reports/documents/result/page.h"
#include "reports/export/csv_tables.h"
#include "reports/render/render.h"

struct report {
    struct history *history;
    const struct report_request *request;
    enum report_format format;
    struct document *document; /* for Markdown and HTML; else NULL */
    struct strbuf *out;
};

static void add_json(const struct report *report, json_t *document)
{
    json_render(document, report->out);
    json_decref(document);
}

static struct page_options page_options_for(const struct report *report)
{
    return (struct page_options){.title = report->request->title,
                                 .plotted = report->format == REPORT_HTML};
}

static void page_options_clear(struct page_options *options)
{
    page_context_clear(&options->context);
}

static json_t *json_from_runs(const struct runs *runs)
{
    json_t *document = json_document(), *list = json_array();

    for (size_t i = 0; i < runs->count; i++)
        json_array_append_new(list, json_from_run(runs->items[i], true));
    json_put(document, "runs", list);
    return document;
}

static int report_runs(const struct report *report, struct error *err)
{
    const struct report_request *request = report->request;
    AUTO(runs) struct runs runs = {0};
    int rc = request->words->count
                 ? select_each(report->history, request->project, request->words, &runs, err)
                 : select_runs(report->history, request->project, "last", &runs, err);

    if (rc < 0)
        return rc;
    if (report->format == REPORT_JSON)
        add_json(report, json_from_runs(&runs));
    else if (report->format == REPORT_CSV)
        (request->samples ? csv_samples : csv_summaries)(&runs, report->out);
    for (size_t i = 0; report->document && rc == 0 && i < runs.count; i++) {
        AUTO(page_options) struct page_options page = page_options_for(report);

        rc = page_context_load(report->history, runs.items[i], &page.context, err);
        if (rc == 0)
            page_run(report->document, runs.items[i], &page);
    }
    return rc;
}

static int report_comparison(const struct report *report, struct error *err)
{
    const struct report_request *request = report->request;
    AUTO(page_options) struct page_options page = page_options_for(report);
    SCOPED(run_comparison) comparison = NULL;
    int rc = compare_selected(report->history, request->project, request->words->items[0],
                              request->words->items[1], &request->criteria, &comparison, err);

    if (rc == 0 && report->document)
        rc = page_context_load(report->history, comparison->candidate.items[0], &page.context, err);
    if (rc < 0)
        return rc;
    if (report->document)
        page_comparison(report->document, comparison, &page);
    else if (report->format == REPORT_JSON)
        add_json(report, json_from_run_comparison(comparison));
    else
        csv_comparisons(&comparison->comparisons, report->out);
    return 0;
}

static int report_history(const struct report *report, struct error *err)
{
    const struct report_request *request = report->request;
    const struct run_filter filter = {.project = request->project,
                                      .benchmark = request->words->items[0]};
    const struct page_options page = page_options_for(report);
    AUTO(trend) struct trend trend = {0};
    SCOPED(run) newest = NULL;
    int rc = trend_load_named(report->history, &filter, request->limit, &trend, err);

    if (rc == 0 && !trend.runs.count)
        return error_set(
            err, ENOENT,
            "the project '%s' has no benchmark '%s'; `benchvet history` lists its runs",
            request->project, filter.benchmark);
    if (rc == 0)
        rc = trend_find_changes(report->history, &trend, request->criteria.threshold, err);
    if (rc == 0 && report->document)
        rc = select_id(report->history, trend.runs.items[trend.runs.count - 1].run->id, &newest,
                       err);
    if (rc < 0)
        return rc;
    if (report->document)
        page_trend(report->document, &trend, newest, &page);
    else if (report->format == REPORT_JSON)
        add_json(report, json_from_trend(&trend, true));
    else
        csv_trend(&trend, report->out);
    return 0;
}

int report_make(struct history *history, const struct report_request *request,
                enum report_format format, struct strbuf *out, struct error *err)
{
    SCOPED(document) document =
        format == REPORT_HTML || format == REPORT_MARKDOWN ? document_new() : NULL;
    const struct report report = {history, request, format, document, out};
    int rc = request->subject == REPORT_ON_COMPARISON ? report_comparison(&report, err)
             : request->subject == REPORT_ON_HISTORY  ? report_history(&report, err)
                                                      : report_runs(&report, err);

    if (rc == 0 && document)
        (format == REPORT_HTML ? render_html : render_markdown)(document, out);
    return rc;
}
