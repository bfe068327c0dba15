#include "cli/report.h"

#include <stdio.h>

#include "auditor/analysis/comparison/suite_gate.h"
#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/variants.h"
#include "core/base/files.h"
#include "db/lookup.h"
#include "reports/documents/result/comment.h"
#include "reports/documents/result/page.h"
#include "reports/documents/result/picture.h"
#include "reports/export/csv_tables.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

static void add_json(const struct report *report, json_t *document)
{
    json_render(document, report->out);
    json_decref(document);
}

static struct page_options page_options_for(const struct report *report)
{
    return (struct page_options){.title = report->options->title,
                                 .plotted = report->format == REPORT_HTML};
}

static void page_options_clear(struct page_options *options)
{
    run_context_clear(&options->context);
}

static json_t *json_from_runs(const struct runs *runs)
{
    json_t *document = json_document(), *list = json_array();

    for (size_t i = 0; i < runs->count; i++)
        json_array_append_new(list, json_from_run(runs->items[i], true));
    json_put(document, "runs", list);
    return document;
}

static int report_picture(const struct report *report, const struct runs *runs, struct error *err)
{
    SCOPED(document) document = document_new();

    if (runs->count > 1)
        return error_set(err, EINVAL, "SVG is the plot of one run, and %zu were chosen; name one",
                         runs->count);
    if (!picture_page(document, runs->items[0], report->options->title))
        return error_set(err, ENODATA, "run %.*s has no figure to plot; `benchvet show` says why",
                         RUN_ID_SHORT, runs->items[0]->id);
    render_picture(document, report->out);
    return 0;
}

/* The latest run; if that is a section, its whole suite. */
static int select_latest(const struct report *report, struct runs *out, struct error *err)
{
    AUTO(runs) struct runs suite = {0};
    int rc = select_runs(report->history, report->project, "last", out, err);

    if (rc < 0 || !run_is_section(out->items[0]))
        return rc;
    rc = select_runs(report->history, report->project, SELECTOR_SUITE, &suite, err);
    if (rc == 0 && runs_hold(&suite, out->items[0]->id)) {
        const struct runs alone = *out;

        *out = suite;
        suite = alone;
    }
    return rc;
}

static bool is_gated(const struct run *run)
{
    return run->gate.outcome != GATE_NONE;
}

/* Whether its gate judged its own variants, which are then what a comment shows. */
static bool is_gated_race(const struct run *run)
{
    return is_gated(run) && run->variant_count > 1 && !strlist_contains(&run->spec, "--baseline");
}

/* Of a suite's sections, or of one gated run. */
static void report_outcome(const struct report *report, const struct runs *runs)
{
    const bool of_suite = runs_find(runs, run_is_section);
    SCOPED(run_comparison) comparison = compare_variants(runs, NULL);
    AUTO(gate) struct gate gate = {0};
    AUTO(strlist) struct strlist missing = {0};

    if (of_suite && runs_find(runs, is_gated))
        gate = suite_gate(comparison, NULL);
    suite_missing(runs, NULL, &missing);
    if (!report->document) {
        add_json(report, json_from_suite(comparison, &gate, &missing));
        return;
    }
    if (report->options->title || report->format == REPORT_HTML)
        document_title(report->document, "%s",
                       report->options->title ? report->options->title : "Benchmark suite");
    comment_view(report->document, &(struct comment){.comparison = comparison,
                                                     .gate = of_suite ? gate : runs->items[0]->gate,
                                                     .missing = missing});
}

static int report_pages(const struct report *report, const struct runs *runs, struct error *err)
{
    const bool brief = report->format == REPORT_MARKDOWN && !report->options->across;
    AUTO_FREE struct run **sections = xcalloc(runs->count, sizeof *sections);
    size_t count = 0;
    int rc = 0;

    for (size_t i = 0; i < runs->count; i++)
        if (run_is_section(runs->items[i]))
            sections[count++] = runs->items[i];
    if (count)
        report_outcome(report, &(struct runs){sections, count});
    for (size_t i = 0; rc == 0 && i < runs->count; i++) {
        AUTO(page_options) struct page_options page = page_options_for(report);
        const struct run *run = runs->items[i];

        if (run_is_section(run))
            page.title = run->suite.section;
        if (brief && run_is_section(run))
            continue;
        if (brief && is_gated_race(run))
            report_outcome(report, &(struct runs){&runs->items[i], 1});
        else if ((rc = run_context_load(report->history, run, &page.context, err)) == 0)
            page_run(report->document, run, &page);
    }
    return rc;
}

static int report_runs(const struct report *report, struct error *err)
{
    AUTO(runs) struct runs runs = {0};
    int rc = report->words->count
                 ? select_each(report->history, report->project, report->words, &runs, err)
                 : select_latest(report, &runs, err);

    for (size_t i = 0; rc == 0 && i < runs.count; i++)
        rc = variants_look_across(runs.items[i], report->options->across, err);
    if (rc < 0)
        return rc;
    if (report->format == REPORT_SVG)
        return report_picture(report, &runs, err);
    if (report->document)
        return report_pages(report, &runs, err);
    if (report->format == REPORT_JSON && runs_find(&runs, run_is_section))
        report_outcome(report, &runs);
    else if (report->format == REPORT_JSON)
        add_json(report, json_from_runs(&runs));
    else
        (report->options->samples ? csv_samples : csv_summaries)(&runs, report->out);
    return 0;
}

static int report_comparison(const struct report *report, struct error *err)
{
    AUTO(page_options) struct page_options page = page_options_for(report);
    SCOPED(run_comparison) comparison = NULL;
    int rc = compare_selected(report->history, report->project, report->words->items[0],
                              report->words->items[1], &report->criteria, &comparison, err);

    if (rc == 0 && report->document)
        rc = run_context_load(report->history, comparison->candidate.items[0], &page.context, err);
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
    const struct run_filter *filter = &report->filter;
    const struct page_options page = page_options_for(report);
    AUTO(trend) struct trend trend = {0};
    SCOPED(run) newest = NULL;
    int rc = trend_load_named(report->history, filter, report->limit, &trend, err);

    if (rc == 0 && !trend.runs.count)
        return error_set(
            err, ENOENT,
            "there is no benchmark '%s' in the runs that match; `benchvet history` lists them",
            filter->benchmark);
    if (rc == 0 && filter->metric && !trend.metric)
        return error_set(err, EINVAL, "'%s' has no metric '%s'; `benchvet show` lists a run's",
                         trend.benchmark, filter->metric);
    if (rc == 0)
        rc = trend_find_changes(report->history, &trend, report->criteria.threshold, err);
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

int report_write(struct report report, enum report_format format, const char *path,
                 struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    SCOPED(document) document =
        format == REPORT_HTML || format == REPORT_MARKDOWN ? document_new() : NULL;

    report.format = format;
    report.document = document;
    report.out = &text;

    int rc = report.options->compare   ? report_comparison(&report, err)
             : report.options->history ? report_history(&report, err)
                                       : report_runs(&report, err);
    if (rc < 0)
        return rc;
    if (document)
        (format == REPORT_HTML ? render_html : render_markdown)(document, &text);
    if (path)
        return file_replace(path, strbuf_text(&text), text.length, err);
    fwrite(strbuf_text(&text), 1, text.length, stdout);
    return EXIT_DONE;
}
