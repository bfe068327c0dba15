#include <string.h>
#include <strings.h>

#include "auditor/analysis/select.h"
#include "auditor/analysis/suite_gate.h"
#include "auditor/analysis/variants.h"
#include "cli/gate.h"
#include "cli/options/filter_options.h"
#include "cli/session.h"
#include "cli/site.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "daemon/client.h"
#include "db/lookup.h"
#include "reports/documents/history/history_view.h"
#include "reports/documents/result/comment.h"
#include "reports/documents/result/page.h"
#include "reports/documents/result/picture.h"
#include "reports/export/csv_tables.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

enum {
    HISTORY_RUNS_DEFAULT = 1000
};

enum report_format {
    REPORT_AUTO, /* not chosen yet */
    REPORT_MARKDOWN,
    REPORT_HTML,
    REPORT_CSV,
    REPORT_JSON,
    REPORT_SVG,
};

struct report_options {
    const char *output;
    enum report_format format;
    const char *title, *across;
    bool compare, history, samples;
    int64_t limit;
    struct gate_options criteria;
    struct filter_options choice;
    struct site_options site;
};

static const struct option_row report_rows[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "write to FILE, in the format of its ending: .html, .md, .csv, .json or .svg",
     .parse = option_text,
     .offset = offsetof(struct report_options, output)},
    {.name = "format",
     .value = "FORMAT",
     .choices = "auto|markdown|html|csv|json|svg",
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
     .help = "the latest N runs of a benchmark (default: 1000 with --history, all with --site)",
     .parse = option_positive,
     .offset = offsetof(struct report_options, limit)},
    {.name = "samples",
     .help = "CSV with a row for each raw sample, in place of summaries",
     .parse = option_switch,
     .offset = offsetof(struct report_options, samples)},
    {.name = "across",
     .value = "AXIS",
     .help = "rank and compare a run's benchmarks along this axis, as with `run --across`",
     .parse = option_text,
     .offset = offsetof(struct report_options, across)},
    {.name = "title",
     .value = "TEXT",
     .help = "the report's heading",
     .parse = option_text,
     .offset = offsetof(struct report_options, title)},
    {0},
};

static int format_of_file(const char *path, enum report_format *out, struct error *err)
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

static bool goes_to_file(const struct report_options *options)
{
    return options->output && !text_equal(options->output, "-");
}

static int choose_format(const struct invocation *call, const struct report_options *options,
                         enum report_format *out, struct error *err)
{
    *out = options->format;
    if (*out == REPORT_AUTO && goes_to_file(options))
        return format_of_file(options->output, out, err);
    if (*out == REPORT_AUTO)
        *out = call->json ? REPORT_JSON : options->samples ? REPORT_CSV : REPORT_MARKDOWN;
    if (call->json && *out != REPORT_JSON && !goes_to_file(options))
        return error_set(err, EINVAL, "--json takes stdout; write the other format with -o FILE");
    return 0;
}

static int check_usage(const struct report_options *options, size_t words,
                       enum report_format format, struct error *err)
{
    const struct gate_options *criteria = &options->criteria;
    const struct filter_options *choice = &options->choice;
    const bool site = options->site.folder, trends = site || options->history;

    if (options->compare + options->history + options->samples + site > 1)
        return error_set(err, EINVAL,
                         "give only one of --compare, --history, --samples and --site");
    if (site && (words || options->output || options->format != REPORT_AUTO))
        return error_set(err, EINVAL,
                         "--site writes HTML for all benchmarks; it takes no RUN, -o or --format");
    if (!site && (options->site.commit_url || options->site.name_hosts))
        return error_set(err, EINVAL, "--commit-url and --name-hosts go with --site");
    if (options->compare && words != 2)
        return error_set(err, EINVAL, "--compare takes two runs, as in `--compare last~1 last`");
    if (options->history && words != 1)
        return error_set(err, EINVAL, "--history takes the name of one benchmark");
    if (options->samples && format != REPORT_CSV)
        return error_set(err, EINVAL, "--samples gives CSV; write it to a file that ends in .csv");
    if (options->across && (options->compare || trends))
        return error_set(err, EINVAL,
                         "--across looks within a run; leave out --compare, --history and --site");
    if (format == REPORT_SVG && (options->compare || options->history))
        return error_set(err, EINVAL,
                         "SVG is the plot of one run; with --compare or --history, write HTML");
    if (!trends &&
        (options->limit || choice->along || choice->all_projects || filter_options_given(choice)))
        return error_set(err, EINVAL,
                         "--limit and the options that choose runs go with --history or --site");
    if (!options->compare && criteria->allow.count)
        return error_set(err, EINVAL, "--allow goes with --compare");
    if (!options->compare && !trends && (criteria->by || criteria->threshold.given))
        return error_set(err, EINVAL,
                         "--by and --threshold go with --compare, --history or --site");
    return gate_options_check(criteria, err);
}

static int check_target(const char *path, const struct history *history, struct error *err)
{
    if (history_is_at(history, path))
        return error_set(err, EINVAL, "%s is the history itself; name another file", path);
    return file_check_writable(path, err);
}

struct report {
    const struct report_options *options;
    const struct strlist *words;
    const char *project;
    struct criteria criteria;
    struct run_filter filter;
    size_t limit;
    struct history *history;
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

/* To stdout if `path` is NULL. */
static int deliver(struct report report, enum report_format format, const char *path,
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

static int report_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct report_options *options = parsed;
    const char *path = goes_to_file(options) ? options->output : NULL;
    AUTO_FREE char *project = session_project(call);
    struct report report = {
        .options = options,
        .project = project,
        .words = &call->operands.words,
        .criteria = gate_options_criteria(&options->criteria, THRESHOLD_DEFAULT),
        .filter = filter_options_apply(&options->choice, project),
        .limit = options->limit     ? (size_t)options->limit
                 : options->history ? HISTORY_RUNS_DEFAULT
                                    : SIZE_MAX,
    };
    AUTO(lineage) struct lineage lineage = {0};
    SCOPED(history) history = NULL;
    enum report_format format;
    int rc = choose_format(call, options, &format, err);

    if (rc == 0)
        rc = check_usage(options, report.words->count, format, err);
    if (rc == 0)
        rc = filter_options_follow(&options->choice, &lineage, &report.filter, err);
    if (rc == 0)
        rc = session_open(call, HISTORY_READ, &history, err);
    if (rc == 0 && path)
        rc = check_target(path, history, err);
    if (rc < 0)
        return rc;
    report.history = history;
    report.filter.benchmark = options->history ? report.words->items[0] : NULL;
    report.filter.metric = options->criteria.by;
    if (options->site.folder)
        return site_write(call, history,
                          &(struct site_request){&options->site, options->title, report.filter,
                                                 report.limit, report.criteria.threshold},
                          err);
    daemon_sync(history_path(history));
    rc = deliver(report, format, path, err);
    return rc == 0 && path && call->json ? deliver(report, REPORT_JSON, NULL, err) : rc;
}

const struct verb verb_report = {
    .name = "report",
    .summary = "write a report as HTML, Markdown, CSV or SVG",
    .usages = {"[OPTION]... [RUN]...", "[OPTION]... --compare BASE CANDIDATE",
               "[OPTION]... --history BENCHMARK", "[OPTION]... --site DIR"},
    .description =
        "Reports on runs (by default the latest, with the rest of its suite), on a comparison, or "
        "on one benchmark's history. "
        "HTML is one file with its plots inside, which loads nothing and runs no script. Markdown "
        "suits a pull request, and has a \"measured on\" block to quote. CSV has the summaries, or "
        "with --samples every raw sample. SVG is a run's main plot, with its conditions.\n\n"
        "HTML, Markdown, CSV and SVG name neither the host nor the directory of a run. They do "
        "show its "
        "commands.",
    .examples = {{"benchvet report -o report.html", "the latest run, with plots"},
                 {"benchvet report --compare main last", "Markdown for a pull request"},
                 {"benchvet report --history parse -o parse.html", "a trend, with its changes"},
                 {"benchvet report --site public --along main", "every trend, as pages to publish"},
                 {"benchvet report --samples -o samples.csv last~1 last", "two runs' raw samples"}},
    .groups = {{"Options", report_rows, 0},
               {"A site", site_option_rows, offsetof(struct report_options, site)},
               {"Choosing runs, with --history or --site", filter_option_rows,
                offsetof(struct report_options, choice)},
               {"Choosing runs, with --history or --site", along_option_rows,
                offsetof(struct report_options, choice)},
               {"Comparing", criteria_option_rows, offsetof(struct report_options, criteria)},
               {"Comparing", allow_option_rows, offsetof(struct report_options, criteria)}},
    .options_size = sizeof(struct report_options),
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = report_main,
};
