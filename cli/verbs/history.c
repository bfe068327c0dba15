#include "auditor/campaign/bisect_lines.h"
#include "auditor/revisions/past.h"
#include "auditor/stats/verdict.h"
#include "cli/options/filter_options.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"

enum {
    ROWS_DEFAULT = 20,
    RUNS_DEFAULT = 1000, /* in JSON and in a sparkline */
    NAMES_SHOWN = 5,
};

struct history_options {
    struct filter_options choice;
    int64_t limit; /* -1 unless given */
    const char *metric;
    bool changes, unfold;
    double threshold;
};

#define FIELD(name) .offset = offsetof(struct history_options, name)

static const struct option_row rows[] = {
    {.name = "limit",
     .letter = 'n',
     .value = "N",
     .help = "only the newest N runs; 0 for all (default: 20 in a table, 1000 in a sparkline or "
             "JSON, all with --changes)",
     .parse = option_count,
     FIELD(limit)},
    {.name = "unfold",
     .help = "list each run of a suite or a bisection, and not one row for all",
     .parse = option_switch,
     FIELD(unfold)},
    {.name = "by",
     .value = "METRIC",
     .help = "follow this metric instead of the primary one",
     .parse = option_text,
     FIELD(metric)},
    {.name = "changes",
     .help = "find each lasting step, and say what else changed there",
     .parse = option_switch,
     FIELD(changes)},
    {.name = "threshold",
     .value = "PERCENT",
     .help = "with --changes, the smallest step that counts (default: 1)",
     .parse = option_percent,
     FIELD(threshold)},
    {0},
};

struct request {
    const struct invocation *call;
    const struct history_options *options;
    struct history *history;
    struct run_filter filter;
};

static size_t limit_or(const struct history_options *options, size_t usual)
{
    return options->limit < 0 ? usual : options->limit ? (size_t)options->limit : SIZE_MAX;
}

static char *name_some(const struct strlist *names)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < names->count && i < NAMES_SHOWN; i++)
        strbuf_printf(&text, "%s'%s'", i ? ", " : "", names->items[i]);
    strbuf_add(&text, names->count > NAMES_SHOWN ? " and more" : "");
    return strbuf_take(&text);
}

/* Says why there are no runs, and where there are some. */
static void explain_nothing(const struct request *request, size_t astray)
{
    const struct run_filter *filter = &request->filter;
    AUTO(strlist) struct strlist projects = {0}, names = {0};

    history_projects(request->history, &projects, NULL);
    if (filter->benchmark)
        history_benchmark_names(request->history, filter->project, filter->benchmark,
                                NAMES_SHOWN + 1, &names, NULL);

    bool elsewhere = filter->project && !strlist_contains(&projects, filter->project);
    AUTO_FREE char *some = name_some(elsewhere ? &projects : &names);
    if (projects.count == 0)
        message("the history %s has no runs yet; `benchvet run 'COMMAND'` stores one",
                history_path(request->history));
    else if (elsewhere)
        message("the project '%s' has no runs; --project chooses among %s", filter->project, some);
    else if (astray && filter->along)
        message("no run that matches is of a commit on '%s'; in a shallow clone, `git fetch "
                "--unshallow` gets the older commits",
                request->options->choice.along);
    else if (!filter->benchmark && request->options->metric)
        message("no run that matches has the metric '%s'; `benchvet show` lists a run's",
                request->options->metric);
    else if (!filter->benchmark || strlist_contains(&names, filter->benchmark))
        message("no run matches these options");
    else if (names.count)
        message("there is no benchmark '%s'; name one of %s", filter->benchmark, some);
    else
        message("there is no benchmark '%s'; `benchvet history` lists the runs", filter->benchmark);
}

static void add_more_hint(struct document *document, size_t shown)
{
    document_paragraph(document, TONE_DIM, "the newest %zu; `--limit 0` lists all", shown);
}

static int list_runs(const struct request *request, struct error *err)
{
    const struct invocation *call = request->call;
    AUTO(run_list) struct run_list list = {0};
    struct run_filter filter = request->filter;

    filter.leads = true;
    filter.folded = !call->json && !request->options->unfold;

    int rc = history_list(request->history, &filter, 0,
                          limit_or(request->options, call->json ? RUNS_DEFAULT : ROWS_DEFAULT),
                          &list, err);

    if (rc < 0)
        return rc;
    if (list.count == 0)
        explain_nothing(request, list.astray);
    if (call->json) {
        json_put(call->reply, "runs", json_from_run_list(&list));
        json_put(call->reply, "more", json_boolean(list.more));
        json_put_number(call->reply, "astray", (double)list.astray);
    } else if (list.count) {
        history_view_runs(call->document, &list);
        if (list.more)
            add_more_hint(call->document, list.count);
        history_view_astray(call->document, &list);
    }
    return EXIT_DONE;
}

static int load_trend(const struct request *request, const char *benchmark, struct trend *out,
                      struct error *err)
{
    const struct history_options *options = request->options;
    struct run_filter filter = request->filter;

    filter.benchmark = benchmark;
    filter.metric = options->metric;

    size_t limit = limit_or(options, options->changes ? SIZE_MAX : RUNS_DEFAULT);
    bool typed = request->filter.benchmark != NULL;
    int rc = (typed ? trend_load_named : trend_load)(request->history, &filter, limit, out, err);
    git_describe_points(out);
    if (rc == 0 && options->changes)
        rc = trend_find_changes(request->history, out, options->threshold, err);
    return rc < 0 ? rc : bisect_lines_for_trend(request->history, out, options->metric, err);
}

static bool has_metric(const struct trend *trend)
{
    for (size_t i = 0; i < trend->runs.count; i++)
        if (trend->runs.items[i].results->metric)
            return true;
    return false;
}

static void add_trend(const struct request *request, const struct trend *trend)
{
    const struct history_options *options = request->options;
    struct document *document = request->call->document;
    size_t shown = limit_or(options, ROWS_DEFAULT), count = trend->runs.count;

    history_view_trend(document, trend, shown);
    if (count > shown || trend->runs.more)
        add_more_hint(document, shown);
    history_view_astray(document, &trend->runs);
    history_view_changes(document, trend);
    if (options->changes && (!trend->change_count || trend_is_raced(trend)))
        history_view_verdict(document, trend, TONE_PLAIN, NULL);
}

static int show_trend(const struct request *request, struct error *err)
{
    const struct history_options *options = request->options;
    AUTO(trend) struct trend trend = {0};
    int rc = load_trend(request, request->filter.benchmark, &trend, err);

    if (rc < 0)
        return rc;
    if (trend.runs.count == 0)
        explain_nothing(request, trend.runs.astray);
    else if (options->metric && !has_metric(&trend))
        return error_set(err, EINVAL,
                         "'%s' has no metric '%s'; `benchvet show %.*s` lists its metrics",
                         trend.benchmark, options->metric, RUN_ID_SHORT,
                         trend.runs.items[trend.runs.count - 1].run->id);
    if (request->call->json)
        output_json(json_from_trend(&trend, options->changes));
    else if (trend.runs.count)
        add_trend(request, &trend);
    return EXIT_DONE;
}

static int show_all_changes(const struct request *request, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    struct document *document = request->call->document;
    json_t *changes = json_put(request->call->reply, "changes", json_array());
    size_t searched = 0, changed = 0, astray = 0;
    int rc = history_benchmark_names(request->history, request->filter.project, "", SIZE_MAX,
                                     &names, err);

    for (size_t i = 0; i < names.count && rc == 0; i++) {
        AUTO(trend) struct trend trend = {0};

        rc = load_trend(request, names.items[i], &trend, err);
        searched += trend.metric != NULL;
        astray += trend.runs.astray;

        const struct interval total = trend_total(&trend, &(size_t){0});
        const bool crept =
            !trend.change_count && verdict_is_change(verdict_of(&total, request->options->threshold,
                                                                trend.higher_is_better));
        changed += trend.change_count || crept;
        if (crept)
            history_view_verdict(document, &trend, TONE_NAME, trend.benchmark);
        history_view_changes(document, &trend);
        json_add_changes(changes, &trend);
    }
    if (rc < 0)
        return rc;
    if (searched == 0)
        explain_nothing(request, astray);
    else
        document_paragraph(document, TONE_PLAIN, "%zu of %zu benchmark%s changed", changed,
                           searched, text_plural(searched));
    return EXIT_DONE;
}

static int history_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct history_options *options = raw;
    const struct strlist *words = &call->operands.words;
    AUTO(lineage) struct lineage lineage = {0};
    struct request request = {call, options, call->history, {0}};

    if (options->metric && !words->count && !options->changes)
        return error_set(
            err, EINVAL,
            "--by needs a benchmark to follow: benchvet history BENCHMARK --by METRIC");

    const int rc =
        filter_options_apply(&options->choice, call->project, &lineage, &request.filter, err);
    if (rc < 0)
        return rc;
    request.filter.benchmark = words->count ? words->items[0] : NULL;
    if (words->count)
        return show_trend(&request, err);
    return options->changes ? show_all_changes(&request, err) : list_runs(&request, err);
}

const struct verb verb_history = {
    .name = "history",
    .summary = "list stored runs, or follow a benchmark over time",
    .usages = {"[OPTION]... [BENCHMARK]"},
    .description =
        "Lists the project's runs, oldest first. A race's row has its gate or verdict, and the "
        "benchmark that matters most with its change; a suite or a bisection is one row, with the "
        "id of the run that tells most. Any other run counts its "
        "audit's problems (findings of the level fail), or else its warnings. A + after a commit "
        "means uncommitted changes, and [brackets] hold its baselines.\n\n"
        "With BENCHMARK (its name, or a part that only one name has), shows that benchmark's "
        "median (or what else its runs were judged by) in each run, and a sparkline. --changes "
        "finds the runs at which it stepped to a "
        "new level, and says whether the commit, the machine or the program changed there. One "
        "outlier is no step. Where commits were raced against their predecessors, the trend is the "
        "product of those ratios, and each step is a race. Without BENCHMARK, --changes searches "
        "every benchmark.",
    .examples =
        {{"benchvet history", "the latest runs"},
         {"benchvet history --verdict worse", "those that found a regression"},
         {"benchvet history parse --changes", "when parse became slower, and why"},
         {"benchvet history parse --changes --along main", "the same in the order of commits"},
         {"benchvet history parse --by max_rss --since 30d", "its memory over the last month"},
         {"benchvet history --tag branch=main --host bench-1", "one branch on one machine"}},
    .groups = {{.title = "Options", .rows = rows},
               {.title = "Choosing runs", .rows = filter_option_rows, FIELD(choice)},
               {.title = "Choosing runs", .rows = along_option_rows, FIELD(choice)}},
    .options_size = sizeof(struct history_options),
    .defaults = &(const struct history_options){.limit = -1, .threshold = THRESHOLD_DEFAULT},
    .prints_json = true,
    .uses_history = true,
    .reads_history = true,
    .operands_max = 1,
    .main = history_main,
};
