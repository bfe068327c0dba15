#include <string.h>

#include "auditor/analysis/history/select.h"
#include "auditor/campaign/bisect_lines.h"
#include "auditor/campaign/suite_each.h"
#include "auditor/campaign/suite_find.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/past.h"
#include "cli/experiment/perform.h"
#include "cli/experiment/progress.h"
#include "cli/output.h"
#include "core/base/parse.h"
#include "reports/documents/history/history_view.h"

struct suite_options {
    struct experiment_options run; /* first, as its option groups have it */
    const char *file;
    struct shard shard;
    struct strlist each;
    bool markdown, init;
};

static const struct suite_options suite_defaults = {.run.spec = SPEC_DEFAULTS};

static int option_shard(const struct option_row *row, const char *text, void *field,
                        struct error *err)
{
    struct shard *shard = field;
    const size_t length = strcspn(text, "/");
    AUTO_FREE char *number = xstrndup(text, length);

    if (!text[length] || !parse_i64(number, &shard->number) ||
        !parse_i64(text + length + 1, &shard->count) || shard->number < 1 ||
        shard->number > shard->count)
        return error_set(err, EINVAL, "--%s takes I/N with I from 1 to N, such as 1/4; not '%s'",
                         row->name, text);
    return 0;
}

static const struct option_row suite_rows[] = {
    {.name = "file",
     .value = "FILE",
     .help = "read this instead of " SUITE_FILE_NAME,
     .parse = option_text,
     .offset = offsetof(struct suite_options, file)},
    {.name = "init",
     .help = "write the benchmarks that are found to that file, to edit, and measure nothing",
     .parse = option_switch,
     .offset = offsetof(struct suite_options, init)},
    {.name = "shard",
     .value = "I/N",
     .help = "deal the sections in turn to N machines, and run those of the Ith, from 1",
     .parse = option_shard,
     .offset = offsetof(struct suite_options, shard)},
    {.name = "each",
     .value = "LIST",
     .help = "fill the history: race each revision of A,B,C, or each first-parent commit of A..B, "
             "against the one before. It steps over those that fail, and resumes",
     .parse = option_words,
     .offset = offsetof(struct suite_options, each)},
    {.name = "markdown",
     .help = "print a comment for a pull request",
     .parse = option_switch,
     .offset = offsetof(struct suite_options, markdown)},
    {0},
};

/* Which options were given matters, also where one has its default value. */
static void note_option(void *context, const struct option_row *row, const char *value, bool first)
{
    struct settings *given = context;

    if (!options_find(section_groups(KIND_RUN), row->name, NULL))
        return;
    if (first)
        *ARRAY_PUSH(given->items, given->count) = (struct setting){.name = row->name};
    if (value)
        strlist_add(&given->items[given->count - 1].values, value);
}

static void print_outcome(const struct invocation *call, const struct suite_options *options,
                          const struct suite_outcome *outcome)
{
    const struct result result = {.runs = outcome->runs,
                                  .judgement = &outcome->judgement,
                                  .errors = outcome->errors,
                                  .time_unit_ns = options->run.time_unit_ns,
                                  .best_first =
                                      options->run.sort == SORT_MEAN_TIME && !options->markdown,
                                  .stored = outcome->stored && !options->shard.count};
    SCOPED(document) document = document_new();

    if (call->json) {
        json_t *object = json_from_runs(&outcome->runs, &outcome->judgement);

        json_put(object, "troubles", json_from_strlist(&outcome->errors));
        output_json(object);
    } else if (options->markdown) {
        output_result(call, &result, VIEW_COMMENT);
    } else if (options->run.style != STYLE_NONE) {
        for (size_t i = 0; i < outcome->refusals.count; i++)
            document_finding(document, &outcome->refusals.items[i], DETAIL_FIX);
        result_view(document, &result, VIEW_SUITE);
        perform_show(call, options->run.style, stdout, document);
    }
}

static bool has_failed(const struct run *run)
{
    return run->status == RUN_FAILED;
}

static enum exit_status status_of(const struct suite_outcome *outcome, bool gate_is_shown)
{
    const enum exit_status verdict = output_gate(&outcome->judgement, !gate_is_shown);

    if (interrupt_signal())
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (outcome->refusals.count) {
        message("the suite was stopped, as the audit reached --fail-on");
        return EXIT_NEGATIVE;
    }
    if (outcome->errors.count)
        return EXIT_ERROR;
    return runs_find(&outcome->runs, has_failed) ? EXIT_COMMAND_FAILED : verdict;
}

static int add_trends(const struct invocation *call, const struct each *each,
                      struct history *history, struct error *err)
{
    AUTO(strlist) struct strlist commits = {0}, names = {0};
    json_t *changes = json_put(call->reply, "changes", json_array());

    for (size_t i = each->revisions.count; i-- > 0;)
        strlist_add(&commits, each->revisions.items[i].commit);

    AUTO(lineage) struct lineage lineage = lineage_from(&commits);
    struct run_filter filter = {.project = call->project, .ids = &each->races, .along = &lineage};
    int rc = history_benchmark_names(history, call->project, "", SIZE_MAX, &names, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        AUTO(trend) struct trend trend = {0};

        filter.benchmark = names.items[i];
        if ((rc = trend_load(history, &filter, SIZE_MAX, &trend, err)) < 0 || !trend.metric)
            continue;
        git_describe_points(&trend);
        rc = trend_find_changes(history, &trend, trend.runs.items->run->criteria.threshold, err);
        if (rc == 0)
            rc = bisect_lines_for_trend(history, &trend, NULL, err);
        history_view_verdict(call->document, &trend, TONE_NAME, trend.benchmark);
        history_view_plot(call->document, &trend);
        history_view_changes(call->document, &trend);
        json_add_changes(changes, &trend);
    }
    return rc;
}

static void add_omissions(const struct invocation *call, const struct each *each)
{
    json_t *list = json_put(call->reply, "stepped_over", json_array());

    for (size_t i = 0; i < each->omission_count; i++) {
        const struct omission *one = &each->omissions[i];
        json_t *object = json_add_object(list);

        json_put_text(object, "section", one->section);
        json_put_text(object, "commit", one->revision->commit);
        json_put_text(object, "reason", one->reason);
        document_add(call->document, i ? BLOCK_LINE : BLOCK_PARAGRAPH, TONE_WARN,
                     "%s stepped over %s", one->section, one->revision->name);
    }
    for (size_t i = 0; i < each->unraced.count; i++)
        message("%s: no two of these revisions can run it", each->unraced.items[i]);
}

/* Gives the exit status. */
static int answer_each(const struct invocation *call, struct each *each, const struct suite *suite,
                       struct progress_bar *bar, struct history *history, struct error *err)
{
    const struct observer observer = progress_observer(bar);
    int rc = each_perform(each, suite, &observer, history, err);

    progress_bar_clear(bar);
    if (rc == 0)
        rc = add_trends(call, each, history, err);
    if (rc < 0)
        return rc;
    add_omissions(call, each);
    json_put(call->reply, "races", json_from_strlist(&each->races));
    json_put_number(call->reply, "resumed", (double)each->resumed);
    document_paragraph(call->document, TONE_DIM, "%zu race%s stored", each->races.count,
                       text_plural(each->races.count));
    if (each->resumed)
        document_append(call->document, TONE_DIM, ", %zu of them earlier", each->resumed);
    if (interrupt_signal()) {
        document_append(call->document, TONE_DIM, "; the same command goes on from here");
        return EXIT_SIGNAL_BASE + interrupt_signal();
    }
    if (each->races.count)
        document_append(call->document, TONE_DIM, "; `benchvet report --site public` draws them");
    return each->unraced.count ? EXIT_COMMAND_FAILED : EXIT_DONE;
}

static int open_history(const struct invocation *call, const struct suite *suite,
                        struct history **out, struct error *err)
{
    const bool stores = suite->stores;
    bool reads = false;

    for (size_t i = 0; i < suite->file.count; i++)
        reads |= suite->specs[i].baseline || suite->specs[i].kind == KIND_WRAP;
    return stores || reads ? select_open(call->db, stores ? HISTORY_WRITE : HISTORY_READ, out, err)
                           : 0;
}

static int write_file(const struct suite_request *request, struct error *err)
{
    const char *path = request->path ? request->path : SUITE_FILE_NAME;

    if (request->given.count || request->names.count)
        return error_set(
            err, EINVAL,
            "--init takes no sections, and no option but --file; add them to the file afterwards");

    const int rc = suite_init(path, request->observer, err);
    if (rc == 0)
        message("wrote %s", path);
    return rc;
}

static int suite_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct suite_options *options = parsed;
    struct option_group groups[VERB_ALL_GROUPS_MAX];
    AUTO(settings) struct settings given = {0};
    AUTO(suite) struct suite suite = {0};
    AUTO(each) struct each each = {0};
    SCOPED(history) history = NULL;
    AUTO(suite_outcome) struct suite_outcome outcome = {0};

    if (call->json && options->markdown)
        return error_set(err, EINVAL, "--json and --markdown both want stdout; choose one");
    verb_groups(&verb_suite, groups);
    options_visit(groups, &call->arguments, note_option, &given);
    if (options->each.count && options->markdown)
        return error_set(err, EINVAL,
                         "--each writes no comment; `benchvet report --site` draws it");
    if (options->each.count && each_open(&options->each, &given, &each, err) < 0)
        return -EINVAL;

    struct progress_bar bar = progress_bar_for(&options->run.spec, call, options->run.style);
    const struct observer observer = progress_observer(&bar);
    const struct suite_request request = {.path = options->file,
                                          .given = given,
                                          .names = call->operands.words,
                                          .shard = options->shard,
                                          .project = call->project,
                                          .arguments = call->arguments,
                                          .observer = &observer};
    int rc = options->init ? write_file(&request, err) : suite_open(&request, &suite, err);

    progress_bar_clear(&bar);
    if (interrupt_signal())
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (options->init)
        return rc;
    if (rc == 0)
        rc = open_history(call, &suite, &history, err);
    if (rc != 0)
        return rc;
    if (!suite.dealt.count && suite.whole.sections.count)
        message("this shard has no section, as the suite has only %zu", suite.whole.sections.count);
    if (options->each.count)
        return answer_each(call, &each, &suite, &bar, history, err);
    suite_perform(&suite, &observer, history, &outcome);
    progress_bar_clear(&bar);
    print_outcome(call, options, &outcome);
    return (int)status_of(&outcome,
                          !call->json && !options->markdown && options->run.style != STYLE_NONE);
}

const struct verb verb_suite = {
    .name = "suite",
    .summary = "run a project's benchmarks, under one gate",
    .usages = {"[OPTION]... [SECTION]..."},
    .description =
        "Runs each section of " SUITE_FILE_NAME ", or those that are named, and stores a run for "
        "each. With --revisions it races those; without, it measures the checkout as it is.\n\n"
        "Without that file it finds the benchmarks of Go packages, Criterion, pytest-benchmark, "
        "and "
        "Google Benchmark under CMake. It builds them optimised, and runs them as `wrap --drive` "
        "does. --init writes down what it finds.\n\n"
        "A section is [run NAME] or [wrap NAME], with a line `command = COMMAND`. Its other keys "
        "are the long options of that verb, as in `max-time = 30s` or `profile = yes`. [suite] "
        "holds defaults, and the command line overrides both. [limits] gives benchmarks another "
        "threshold, as in `BM_disk/* = 10%`, or exempts them with `BM_flaky = ignore`. The whole "
        "file is checked before anything runs.\n\n"
        "With --revisions, the file is held against the base's. A section that is gone leaves the "
        "gate undecided, unless a limit ignores it, and what else could hide a loss is named.\n\n"
        "The exit statuses are those of `run`. One gate covers all sections, at one error rate. "
        "A shard's covers its own: after `merge`, `benchvet compare --gate suite` judges the "
        "whole, and exits with 3 if a section is missing.",
    .examples =
        {
            {"benchvet suite --revisions main,.", "did my edits help or harm?"},
            {"benchvet suite --revisions origin/main...HEAD --gate --markdown",
             "gate a pull request, and write its comment"},
            {"benchvet suite --revisions main,. --profile parse",
             "one section, with the functions that changed"},
            {"benchvet suite --revisions main,HEAD --gate --shard 2/4 --db shard-2.db",
             "one job of four"},
            {"benchvet suite --each v1.0..main", "a history of every commit since a release"},
            {"benchvet suite --tag nightly=yes", "add today's figures to the history"},
        },
    .groups = {{"The suite", suite_rows, 0},
               SPEC_RUN_GROUPS,
               SPEC_OCCASION_GROUPS,
               {"Display", display_rows, 0}},
    .options_size = sizeof(struct suite_options),
    .defaults = &suite_defaults,
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = suite_main,
};
