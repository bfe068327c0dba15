#include "cli/report.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "daemon/client.h"

enum {
    HISTORY_RUNS_DEFAULT = 1000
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
    {.name = "flame",
     .help = "SVG with the differential flame graph of a run that was made with --profile",
     .parse = option_switch,
     .offset = offsetof(struct report_options, flame)},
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

static bool goes_to_file(const struct report_options *options)
{
    return options->output && !text_equal(options->output, "-");
}

static int choose_format(const struct invocation *call, const struct report_options *options,
                         enum report_format *out, struct error *err)
{
    *out = options->format;
    if (*out == REPORT_AUTO && goes_to_file(options))
        return report_format_of(options->output, out, err);
    if (*out == REPORT_AUTO && options->flame)
        *out = REPORT_SVG;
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

    if (options->compare + options->history + options->samples + options->flame + site > 1)
        return error_set(err, EINVAL,
                         "give only one of --compare, --history, --samples, --flame and --site");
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
    if (options->flame && format != REPORT_SVG)
        return error_set(
            err, EINVAL,
            "--flame gives SVG; write it to a file that ends in .svg, or leave it out: "
            "HTML has the flame graph anyway");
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

static int check_target(const struct invocation *call, const char *path, struct error *err)
{
    if (file_is_same(call->db, path))
        return error_set(err, EINVAL, "%s is the history itself; name another file", path);
    return file_check_writable(path, err);
}

static int report_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct report_options *options = parsed;
    const char *path = goes_to_file(options) ? options->output : NULL;
    struct report report = {
        .options = options,
        .project = call->project,
        .words = &call->operands.words,
        .criteria = criteria_given(CRITERIA_DEFAULT, &options->criteria),
        .history = call->history,
        .limit = options->limit     ? (size_t)options->limit
                 : options->history ? HISTORY_RUNS_DEFAULT
                                    : SIZE_MAX,
    };
    AUTO(lineage) struct lineage lineage = {0};
    enum report_format format;
    int rc = choose_format(call, options, &format, err);

    if (rc == 0)
        rc = check_usage(options, report.words->count, format, err);
    if (rc == 0)
        rc = filter_options_apply(&options->choice, call->project, &lineage, &report.filter, err);
    if (rc == 0 && path)
        rc = check_target(call, path, err);
    if (rc < 0)
        return rc;
    report.filter.benchmark = options->history ? report.words->items[0] : NULL;
    report.filter.metric = options->criteria.by;
    if (options->site.folder)
        return site_write(call, &report, err);
    daemon_sync(call->db);
    rc = report_write(report, format, path, err);
    return rc == 0 && path && call->json ? report_write(report, REPORT_JSON, NULL, err) : rc;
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
        "show its commands.",
    .examples = {{"benchvet report -o report.html", "the latest run, with plots"},
                 {"benchvet report --compare main last", "Markdown for a pull request"},
                 {"benchvet report --history parse -o parse.html", "a trend, with its changes"},
                 {"benchvet report --flame -o flame.svg", "where a profiled run's change lies"},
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
    .reads_history = true,
    .operands_max = SIZE_MAX,
    .main = report_main,
};
