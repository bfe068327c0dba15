#include "auditor/analysis/history/select.h"
#include "auditor/experiment/process/interrupt.h"
#include "cli/experiment/perform.h"
#include "cli/experiment/progress.h"
#include "cli/output.h"
#include "reports/documents/result/bisect_view.h"
#include "reports/export/json.h"

enum {
    ENDS = 2 /* the operands before the command */
};

struct bisect_options {
    struct spec spec; /* first, as its option groups have it */
    bool wrap;
    const char *benchmark;
    int64_t budget_ns;
    bool into_merges, afresh;
};

static const struct bisect_options defaults = {.spec = SPEC_DEFAULTS, .budget_ns = -1};

#define FIELD(name) .offset = offsetof(struct bisect_options, name)

static const struct option_row search_rows[] = {
    {.name = "wrap",
     .help = "the command is a harness, whose own numbers are followed, as under `wrap`",
     .parse = option_switch,
     FIELD(wrap)},
    {.name = "benchmark",
     .value = "NAME",
     .help = "which of its benchmarks to follow, or a part of the name; implies --wrap",
     .parse = option_text,
     FIELD(benchmark)},
    {.name = "budget",
     .value = "TIME",
     .help = "stop after this long in all, builds included, and give the answer so far",
     .parse = option_duration,
     FIELD(budget_ns)},
    {.name = "into-merges",
     .help = "where a merge made the change, go on into the branch that it merged",
     .parse = option_switch,
     FIELD(into_merges)},
    {.name = "afresh",
     .help = "measure anew what an interrupted search has measured",
     .parse = option_switch,
     FIELD(afresh)},
    {0},
};

static void show_step(void *context, const struct bisection *bisection,
                      const struct bisect_range *range)
{
    struct progress_bar *bar = context;
    AUTO_FREE char *line = bisect_view_step(bisection, range, bar->style.unicode);

    progress_bar_clear(bar);
    fprintf(stderr, "%s\n", line);
}

static void show_culprit(void *context, const struct bisection *bisection,
                         const struct suspects *culprit)
{
    struct progress_bar *bar = context;
    SCOPED(document) document = document_new();
    AUTO(strbuf) struct strbuf text = {0};

    bisect_view_culprit(document, bisection, culprit);
    render_text(document, &bar->style, &text);
    progress_bar_clear(bar);
    fprintf(stderr, "\n%s\n", strbuf_text(&text));
}

static int print(const struct invocation *call, const struct bisection *bisection)
{
    SCOPED(document) document = document_new();

    if (call->json) {
        output_json(json_from_bisection(bisection));
    } else {
        bisect_view(document, bisection, output_style(call, stdout).unicode);
        fputc('\n', stderr);
        output_document(call, stdout, document);
    }
    if (bisection->stop)
        message("%s; the same command resumes the search",
                bisection->stop == STOP_BUDGET ? "the --budget is spent" : "interrupted");
    if (bisection->stop == STOP_INTERRUPTION)
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (bisection_culprit_count(bisection))
        return EXIT_DONE;
    return bisection->outcome == SEARCH_SAME ? EXIT_NEGATIVE : EXIT_NO_VERDICT;
}

static int bisect(const struct invocation *call, const struct bisect_options *options,
                  const struct spec *spec, struct history *history, struct error *err)
{
    AUTO(strlist) struct strlist told = {0};
    AUTO(progress_bar) struct progress_bar bar = progress_bar_for(spec, call, STYLE_AUTO);
    AUTO(bisection) struct bisection bisection = {0};
    const struct observer observer = progress_observer(&bar);
    const struct bisect_request request = {.spec = spec,
                                           .good = call->operands.words.items[0],
                                           .bad = call->operands.words.items[1],
                                           .benchmark = options->benchmark,
                                           .budget_ns = options->budget_ns,
                                           .into_merges = options->into_merges,
                                           .afresh = options->afresh,
                                           .observer = &observer,
                                           .stepped = show_step,
                                           .confirmed = show_culprit};

    bar.told = &told;
    bar.builds_in_passing = bar.shows_builds;

    const int rc = bisection_run(&request, history, &bisection, err);
    progress_bar_clear(&bar);
    if (rc < 0 && interrupt_signal() && !interrupt_is_deadline())
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (rc == SEARCH_BROKEN && !bisection.steps[bisection.step_count - 1].unbuilt) {
        message("%s", err->message);
        return EXIT_COMMAND_FAILED;
    }
    return rc < 0 ? rc : print(call, &bisection);
}

static int bisect_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct bisect_options *options = raw;
    const bool wraps = options->wrap || options->benchmark || options->spec.drive;
    struct spec spec =
        perform_spec(&options->spec, wraps ? KIND_WRAP : KIND_RUN, call, call->project);
    SCOPED(history) history = NULL;

    if (!options->budget_ns)
        return error_set(err, EINVAL, "--budget must be more than 0; leave it out for no limit");
    if (!wraps && (spec.results || spec.format))
        return error_set(err, EINVAL, "--results and --format are for a harness; add --wrap");
    if (wraps && (spec.input || spec.plan.outputs.count))
        return error_set(err, EINVAL,
                         "--input and --output are not for a harness; redirect in the command");
    spec.commands.words.items += ENDS;
    spec.commands.words.count -= ENDS;
    spec.hides_harness = !spec.show_output;

    const int rc = spec.no_store ? 0 : select_open(call->db, HISTORY_WRITE, &history, err);
    return rc < 0 ? rc : bisect(call, options, &spec, history, err);
}

const struct verb verb_bisect = {
    .name = "bisect",
    .summary = "find the commits that made it slower or faster",
    .usages = {"[OPTION]... GOOD BAD 'COMMAND'", "[OPTION]... GOOD BAD -- PROGRAM [ARG]..."},
    .description =
        "Confirms that the two revisions differ, halves the commits between them by racing each "
        "middle against both ends, and confirms each culprit against its parent, the largest "
        "change first. It steps around "
        "commits that do not build or run, and counts a --timeout as slow. Each step is a stored "
        "run. After an interruption or the --budget, it gives the answer so far, and the same "
        "command resumes the search.\n\n"
        "Each question, such as on which side of a commit the change lies, starts with --min-runs "
        "rounds (default: 10, or 5 of a harness) and gets more until it is settled, or until "
        "--max-runs (1280) or --max-time (2m) ends it.\n\n"
        "It exits with 0 if it names a commit, with 1 if the two ends are the same, with 3 if it "
        "could only narrow the range, the noise is too large or the --budget too small, and with 4 "
        "if the command fails at "
        "an end.",
    .examples =
        {
            {"benchvet bisect --build make v1.2 main 'build/app {here}/big.json'",
             "which commit made it slower?"},
            {"benchvet bisect --build make --benchmark BM_parse v1.2 main 'build/bench "
             "--benchmark_filter={filter}'",
             "the same for one benchmark of a harness"},
            {"benchvet bisect --build make --by max_rss HEAD~50 HEAD build/app",
             "which commit made it take more memory?"},
        },
    .groups = {{"The search", search_rows, 0},
               {"Builds", build_rows, 0},
               {"Sampling", sampling_rows, 0},
               {"The command", failure_rows, 0},
               {"The command", run_command_rows, 0},
               {"The command", wrap_harness_rows, 0},
               {"The command", variant_rows, 0},
               {"Hooks, which always go through the shell", hook_rows, 0},
               {"What to measure", measure_rows, 0},
               {"Conditions", condition_rows, 0},
               {"Conditions", audit_option_rows, offsetof(struct spec, audit)},
               {"Verdict", criteria_option_rows, offsetof(struct spec, gate)},
               SPEC_OCCASION_GROUPS},
    .options_size = sizeof(struct bisect_options),
    .defaults = &defaults,
    .prints_json = true,
    .uses_history = true,
    .takes_program = true,
    .operands_min = ENDS,
    .operands_max = SIZE_MAX,
    .main = bisect_main,
};
