#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "auditor/history/select.h"
#include "cli/gate_options.h"
#include "cli/output.h"
#include "cli/session.h"
#include "core/files.h"
#include "core/text.h"
#include "daemon/client.h"
#include "reports/comparison_view.h"
#include "reports/csv_tables.h"
#include "reports/history_view.h"
#include "reports/pages/page.h"

enum {
    HISTORY_RUNS_DEFAULT = 1000
};

enum report_format {
    FORMAT_AUTO,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct report_options {
    const char *output;
    enum report_format format;
    const char *title;
    bool compare, history, samples;
    int64_t limit;
    struct gate_options criteria;
};

static const struct option_row report_rows[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write to FILE, in the format of its ending: .html, .md, .csv or .json",
     .parse = option_text,
     .offset = offsetof(struct report_options, output)},
    {.name = "format",
     .value = "FORMAT",
     .choices = "auto|markdown|html|csv|json",
     .help = "the format, whatever the ending; without -o it is markdown",
     .parse = option_choice,
     .offset = offsetof(struct report_options, format)},
    {.name = "compare",
     .help = "report on CANDIDATE against BASE",
     .parse = option_switch,
     .offset = offsetof(struct report_options, compare)},
    {.name = "history",
     .help = "report on BENCHMARK over its history, with its changes",
     .parse = option_switch,
     .offset = offsetof(struct report_options, history)},
    {.name = "limit",
     .value = "N",
     .help = "with --history, the latest N runs (default 1000)",
     .parse = option_positive,
     .offset = offsetof(struct report_options, limit)},
    {.name = "samples",
     .help = "CSV with a row for each raw sample, in place of summaries",
     .parse = option_switch,
     .offset = offsetof(struct report_options, samples)},
    {.name = "title",
     .value = "TEXT",
     .help = "the report's heading",
     .parse = option_text,
     .offset = offsetof(struct report_options, title)},
    {0},
};

/* What a report is made from, and what it has come to: a document, JSON or CSV. */
struct report {
    const struct report_options *options;
    const struct strlist *words;
    enum report_format format;
    struct history *history;
    const char *project;
    struct document *document;
    json_t *json;
    struct strbuf text;
};

static void report_clear(struct report *report)
{
    history_free(report->history);
    document_free(report->document);
    json_decref(report->json);
    strbuf_clear(&report->text);
}

static int format_of_file(const char *path, enum report_format *out, struct error *err)
{
    static const struct {
        const char *ending;
        enum report_format format;
    } endings[] = {{".html", FORMAT_HTML},         {".htm", FORMAT_HTML}, {".md", FORMAT_MARKDOWN},
                   {".markdown", FORMAT_MARKDOWN}, {".csv", FORMAT_CSV},  {".json", FORMAT_JSON}};
    const char *ending = strrchr(path, '.');

    for (size_t i = 0; ending && i < ARRAY_LEN(endings); i++) {
        if (strcasecmp(ending, endings[i].ending) == 0) {
            *out = endings[i].format;
            return 0;
        }
    }
    return error_set(err, EINVAL,
                     "the ending of '%s' names no format; use .html, .md, .csv or .json, or give "
                     "--format",
                     path);
}

static bool goes_to_file(const struct report_options *options)
{
    return options->output && !text_equal(options->output, "-");
}

static int choose_format(const struct invocation *call, const struct report_options *options,
                         enum report_format *out, struct error *err)
{
    if (call->json && (goes_to_file(options) || options->format != FORMAT_AUTO))
        return error_set(err, EINVAL, "--json prints to stdout; for a file, use `-o FILE.json`");
    if (options->format == FORMAT_AUTO && goes_to_file(options))
        return format_of_file(options->output, out, err);
    *out = options->format != FORMAT_AUTO ? options->format
           : call->json                   ? FORMAT_JSON
           : options->samples             ? FORMAT_CSV
                                          : FORMAT_MARKDOWN;
    return 0;
}

static int check_usage(const struct report *report, struct error *err)
{
    const struct report_options *options = report->options;
    const struct gate_options *criteria = &options->criteria;

    if (options->compare + options->history + options->samples > 1)
        return error_set(err, EINVAL, "give only one of --compare, --history and --samples");
    if (options->compare && report->words->count != 2)
        return error_set(err, EINVAL, "--compare takes two runs, as in `--compare last~1 last`");
    if (options->history && report->words->count != 1)
        return error_set(err, EINVAL, "--history takes the name of one benchmark");
    if (options->samples && report->format != FORMAT_CSV)
        return error_set(err, EINVAL, "--samples gives CSV; write it to a file that ends in .csv");
    if (options->limit && !options->history)
        return error_set(err, EINVAL, "--limit goes with --history");
    if (!options->compare && (criteria->by || criteria->allow.count))
        return error_set(err, EINVAL, "--by and --allow go with --compare");
    if (!options->compare && !options->history && criteria->threshold.given)
        return error_set(err, EINVAL, "--threshold goes with --compare or --history");
    return gate_options_check(criteria, err);
}

static int check_target(const char *path, const struct history *history, struct error *err)
{
    struct stat target, source;

    if (stat(path, &target) == 0 && stat(history_path(history), &source) == 0 &&
        target.st_dev == source.st_dev && target.st_ino == source.st_ino)
        return error_set(err, EINVAL, "'%s' is the history itself; choose another file", path);
    return file_check_writable(path, err);
}

static struct page_options page_options_for(const struct report *report)
{
    return (struct page_options){.title = report->options->title,
                                 .plotted = report->format == FORMAT_HTML};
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

static int report_runs(struct report *report, struct error *err)
{
    const struct strlist *words = report->words;
    AUTO(runs) struct runs runs = {0};
    int rc = words->count ? 0 : select_runs(report->history, report->project, "last", &runs, err);

    for (size_t i = 0; rc == 0 && i < words->count; i++)
        rc = select_runs(report->history, report->project, words->items[i], &runs, err);
    if (rc < 0)
        return rc;
    if (report->format == FORMAT_JSON)
        report->json = json_from_runs(&runs);
    else if (report->format == FORMAT_CSV)
        (report->options->samples ? csv_samples : csv_summaries)(&runs, &report->text);
    for (size_t i = 0; report->document && rc == 0 && i < runs.count; i++) {
        AUTO(page_options) struct page_options page = page_options_for(report);

        rc = page_context_load(report->history, runs.items[i], &page.context, err);
        if (rc == 0)
            page_run(report->document, runs.items[i], &page);
    }
    return rc;
}

static int report_comparison(struct report *report, struct error *err)
{
    const struct criteria criteria =
        gate_options_criteria(&report->options->criteria, THRESHOLD_DEFAULT);
    AUTO(page_options) struct page_options page = page_options_for(report);
    SCOPED(run_comparison) comparison = NULL;
    int rc = compare_selected(report->history, report->project, report->words->items[0],
                              report->words->items[1], &criteria, &comparison, err);

    if (rc == 0 && report->document)
        rc = page_context_load(report->history, comparison->candidate.items[0], &page.context, err);
    if (rc < 0)
        return rc;
    if (report->document)
        page_comparison(report->document, comparison, &page);
    else if (report->format == FORMAT_JSON)
        report->json = json_from_run_comparison(comparison);
    else
        csv_comparisons(&comparison->comparisons, &report->text);
    return 0;
}

static json_t *json_from_history(const struct trend *trend)
{
    json_t *document = json_from_trend(trend), *changes = json_array();

    json_add_changes(changes, trend);
    json_put(document, "changes", changes);
    return document;
}

static int report_history(struct report *report, struct error *err)
{
    const struct report_options *options = report->options;
    const struct criteria criteria = gate_options_criteria(&options->criteria, THRESHOLD_DEFAULT);
    const struct run_filter filter = {.project = report->project,
                                      .benchmark = report->words->items[0]};
    const struct page_options page = page_options_for(report);
    AUTO(trend) struct trend trend = {0};
    SCOPED(run) newest = NULL;
    int rc =
        trend_load(report->history, &filter,
                   options->limit ? (size_t)options->limit : HISTORY_RUNS_DEFAULT, &trend, err);

    if (rc == 0 && !trend.runs.count)
        return error_set(
            err, ENOENT,
            "the project '%s' has no benchmark '%s'; `benchvet history` lists its runs",
            report->project, filter.benchmark);
    if (rc == 0)
        rc = trend_find_changes(report->history, &trend, criteria.threshold, err);
    if (rc == 0 && report->document)
        rc = select_id(report->history, trend.runs.items[trend.runs.count - 1].run->id, &newest,
                       err);
    if (rc < 0)
        return rc;
    if (report->document)
        page_trend(report->document, &trend, newest, &page);
    else if (report->format == FORMAT_JSON)
        report->json = json_from_history(&trend);
    else
        csv_trend(&trend, &report->text);
    return 0;
}

static int deliver(struct report *report, struct error *err)
{
    struct strbuf *text = &report->text;

    if (report->json)
        json_render(report->json, text);
    else if (report->document)
        (report->format == FORMAT_HTML ? render_html : render_markdown)(report->document, text);
    if (goes_to_file(report->options))
        return file_replace(report->options->output, strbuf_text(text), text->length, err);
    fwrite(strbuf_text(text), 1, text->length, stdout);
    return EXIT_DONE;
}

static int make_report(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct report_options *options = parsed;
    AUTO_FREE char *project = session_project(call);
    AUTO(report)
    struct report report = {.options = options, .words = &call->operands.words, .project = project};
    int rc = choose_format(call, options, &report.format, err);

    if (rc == 0)
        rc = check_usage(&report, err);
    if (rc < 0)
        return rc;

    AUTO_FREE char *path = session_path(call);
    daemon_sync(path);
    rc = session_open(call, HISTORY_READ, &report.history, err);
    if (rc == 0 && goes_to_file(options))
        rc = check_target(options->output, report.history, err);
    if (rc < 0)
        return rc;
    if (report.format == FORMAT_HTML || report.format == FORMAT_MARKDOWN)
        report.document = document_new();
    rc = options->compare   ? report_comparison(&report, err)
         : options->history ? report_history(&report, err)
                            : report_runs(&report, err);
    return rc < 0 ? rc : deliver(&report, err);
}

const struct verb verb_report = {
    .name = "report",
    .summary = "write a report as HTML, Markdown or CSV",
    .usages = {"[OPTION]... [RUN]...", "[OPTION]... --compare BASE CANDIDATE",
               "[OPTION]... --history BENCHMARK"},
    .description =
        "Reports on runs (by default the latest), on a comparison, or on one benchmark's history. "
        "HTML is one file with its plots inside, which loads nothing and runs no script. Markdown "
        "suits a pull request, and has a \"measured on\" block to quote. CSV has the summaries, or "
        "with --samples every raw sample.\n\n"
        "HTML, Markdown and CSV name neither the host nor the directory of a run. They do show its "
        "commands.",
    .examples = {{"benchvet report -o report.html", "the latest run, with plots"},
                 {"benchvet report --compare main last", "Markdown for a pull request"},
                 {"benchvet report --history parse -o parse.html", "a trend, with its changes"},
                 {"benchvet report --samples -o samples.csv last~1 last", "two runs' raw samples"}},
    .groups = {{"Options", report_rows, 0},
               {"Comparing", criteria_option_rows, offsetof(struct report_options, criteria)},
               {"Comparing", allow_option_rows, offsetof(struct report_options, criteria)}},
    .options_size = sizeof(struct report_options),
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = make_report,
};
