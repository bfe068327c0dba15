#include "cli/report.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "auditor/analysis/comparison/join.h"
#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "auditor/revisions/past.h"
#include "core/base/files.h"
#include "db/lookup.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/result/result.h"
#include "reports/export/csv.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

enum {
    TRENDS_MAX = 8,
    TREND_RUNS_MAX = 200,
};

static void add_json(const struct report *report, json_t *document)
{
    json_render(document, report->out);
    json_decref(document);
}

static int report_picture(const struct report *report, const struct runs *runs, struct error *err)
{
    SCOPED(document) document = document_new();
    bool drawn = false;

    if (runs->count > 1)
        return error_set(err, EINVAL, "SVG is the plot of one run, and %zu were chosen; name one",
                         runs->count);
    result_view(document, &(struct result){.run = runs->items[0], .title = report->options->title},
                VIEW_PICTURE);
    for (size_t i = 0; i < document->count; i++)
        drawn |= document->blocks[i].plot != NULL;
    if (!drawn)
        return error_set(err, ENODATA, "run %.*s has no figure to plot; `benchvet show` says why",
                         RUN_ID_SHORT, runs->items[0]->id);
    render_picture(document, report->out);
    return 0;
}

static bool has_flame(const struct run *run)
{
    for (size_t i = 0; i < run->profiles.count; i++)
        if (run->profiles.items[i].frames.count)
            return true;
    return false;
}

static int report_flames(const struct report *report, const struct runs *runs, struct error *err)
{
    SCOPED(document) document = document_new();

    for (size_t i = 0; i < runs->count; i++)
        if (has_flame(runs->items[i]))
            result_view(document,
                        &(struct result){.run = runs->items[i],
                                         .title = document->count ? NULL : report->options->title},
                        VIEW_FLAME);
    if (!document->count)
        return error_set(err, ENODATA, "run %.*s has no stacks to draw; %s", RUN_ID_SHORT,
                         runs->items[0]->id,
                         runs->items[0]->profiles.count ? "`benchvet show` tells of its profile"
                                                        : "measure again with --profile");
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
    return run_judgement(run)->gate.cause != CAUSE_NONE ||
           (run_lacks_base(run) && strlist_contains(&run->suite.words, "--gate"));
}

/* Of a suite's sections, or of one gated run. */
static void report_outcome(const struct report *report, const struct runs *runs)
{
    const char *usual = report->format == REPORT_HTML ? "Benchmark suite" : NULL;
    AUTO(judgement) struct judgement joined = {0};

    judgements_join(runs, NULL, runs_find(runs, is_gated), &joined);
    if (!report->document)
        add_json(report, json_from_runs(runs, &joined));
    else
        result_view(
            report->document,
            &(struct result){.runs = *runs,
                             .judgement = &joined,
                             .title = report->options->title ? report->options->title : usual},
            VIEW_COMMENT);
}

/* With what the history knows around its first run. */
static int report_result(const struct report *report, struct result result, enum view_kind view,
                         struct error *err)
{
    const struct run *run = result.run ? result.run : result.runs.items[0];
    struct trend trends[TRENDS_MAX] = {0};
    AUTO(strlist) struct strlist names = {0};
    int rc = timeline_events_during(report->history, run, &result.events, err);

    for (size_t i = 0; rc == 0 && i < run->benchmark_count && names.count < TRENDS_MAX; i++) {
        AUTO_FREE char *shared = benchmark_trend_name(run, run->benchmarks[i]);

        strlist_add_once(&names, shared ? shared : run->benchmarks[i]->name);
    }
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const struct run_filter filter = {
            .project = run->project, .benchmark = names.items[i], .until_ns = run->started_ns + 1};

        result.trend_count++;
        rc = trend_load(report->history, &filter, TREND_RUNS_MAX, &trends[i], err);
        git_describe_points(&trends[i]);
        if (rc == 0)
            rc = trend_find_changes(report->history, &trends[i], run->criteria.threshold, err);
    }
    result.trends = trends;
    result.title = result.title ? result.title : report->options->title;
    result.full = report->format == REPORT_HTML;
    if (rc == 0)
        result_view(report->document, &result, view);
    for (size_t i = 0; i < result.trend_count; i++)
        trend_clear(&trends[i]);
    events_clear(&result.events);
    return rc;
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
        const struct run *run = runs->items[i];

        if (brief && run_is_section(run))
            continue;
        if (brief && run->judgement.gate.cause && run->variant_count > 1)
            report_outcome(report, &(struct runs){&runs->items[i], 1});
        else
            rc = report_result(report, (struct result){.run = run, .title = run->suite.section},
                               VIEW_REPORT, err);
    }
    return rc;
}

static int report_runs(const struct report *report, struct error *err)
{
    AUTO(runs) struct runs runs = {0};
    int rc = report->words->count ? 0 : select_latest(report, &runs, err);

    for (size_t i = 0; rc == 0 && i < report->words->count; i++)
        rc = select_runs(report->history, report->project, report->words->items[i], &runs, err);
    for (size_t i = 0; rc == 0 && report->options->across && i < runs.count; i++)
        rc = run_judge_again(runs.items[i],
                             &(struct gate_options){.across = report->options->across}, err);
    if (rc < 0)
        return rc;
    if (report->format == REPORT_SVG)
        return (report->options->flame ? report_flames : report_picture)(report, &runs, err);
    if (report->document)
        return report_pages(report, &runs, err);
    if (report->format == REPORT_JSON && runs_find(&runs, run_is_section))
        report_outcome(report, &runs);
    else if (report->format == REPORT_JSON)
        add_json(report, json_from_runs(&runs, NULL));
    else
        (report->options->samples ? csv_samples : csv_summaries)(&runs, report->out);
    return 0;
}

static int report_comparison(const struct report *report, struct error *err)
{
    AUTO(compared) struct compared compared = {0};
    const int rc = select_compared(report->history, report->project, report->words->items[0],
                                   report->words->items[1], &report->criteria, &compared, err);

    if (rc < 0)
        return rc;
    if (report->document)
        return report_result(report,
                             (struct result){.runs = compared.candidate,
                                             .base = compared.base,
                                             .judgement = &compared.judgement},
                             VIEW_COMPARISON_REPORT, err);
    if (report->format == REPORT_JSON)
        add_json(report, json_from_judgement(&compared.judgement));
    else
        csv_comparisons(&compared.judgement.comparisons, report->out);
    return 0;
}

static int report_history(const struct report *report, struct error *err)
{
    const struct run_filter *filter = &report->filter;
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
    git_describe_points(&trend);
    if (rc == 0)
        rc = trend_find_changes(report->history, &trend, report->criteria.threshold, err);
    if (rc == 0 && report->document)
        rc = select_id(report->history, trend.runs.items[trend.runs.count - 1].run->id, &newest,
                       err);
    if (rc < 0)
        return rc;
    if (report->document)
        history_view_report(report->document, &trend, newest, report->options->title,
                            report->format == REPORT_HTML);
    else if (report->format == REPORT_JSON)
        add_json(report, json_from_trend(&trend, true));
    else
        csv_trend(&trend, report->out);
    return 0;
}

int report_format_of(const char *path, enum report_format *out, struct error *err)
{
    static const struct {
        const char *ending;
        enum report_format format;
    } endings[] = {{".html", REPORT_HTML},   {".htm", REPORT_HTML},
                   {".md", REPORT_MARKDOWN}, {".markdown", REPORT_MARKDOWN},
                   {".csv", REPORT_CSV},     {".json", REPORT_JSON},
                   {".svg", REPORT_SVG}};
    const char *ending = strrchr(path, '.');

    for (size_t i = 0; ending && i < ARRAY_LEN(endings); i++) {
        if (strcasecmp(ending, endings[i].ending) == 0) {
            *out = endings[i].format;
            return 0;
        }
    }
    return error_set(err, EINVAL,
                     "the ending of '%s' names no format; use .html, .md, .csv, .json or .svg, "
                     "or give --format",
                     path);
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
