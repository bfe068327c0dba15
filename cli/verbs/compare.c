#include "auditor/analysis/comparison/suite_gate.h"
#include "auditor/analysis/history/select.h"
#include "auditor/rules/audit_options.h"
#include "cli/gate.h"
#include "cli/output.h"
#include "cli/session.h"
#include "daemon/client.h"
#include "reports/documents/result/comment.h"
#include "reports/documents/result/comparison_view.h"

struct compare_options {
    struct gate_options judging;
    struct audit_options audit; /* only its --config */
    bool markdown;
};

static const struct option_row compare_option_rows[] = {
    {.name = "markdown",
     .help = "print Markdown that suits a pull request",
     .parse = option_switch,
     .offset = offsetof(struct compare_options, markdown)},
    {.name = "config",
     .value = "FILE",
     .help = "take the default threshold from this file instead of .benchvet.ini",
     .parse = option_text,
     .offset = offsetof(struct compare_options, audit.config)},
    {0},
};

static int read_criteria(const struct compare_options *options, struct criteria *out,
                         struct error *err)
{
    AUTO(policy) struct policy policy = {0};
    int rc = gate_options_check(&options->judging, err);

    if (rc == 0)
        rc = audit_options_policy(&options->audit, &policy, err);
    if (rc == 0)
        *out = gate_options_criteria(&options->judging, policy_threshold(&policy));
    return rc;
}

static void add_comment(struct document *document, const struct run_comparison *comparison,
                        const struct gate *gate, const struct gate_options *given)
{
    static const struct option_group groups[] = {
        {"", criteria_option_rows, 0}, {"", gate_option_rows, 0}, {0}};
    const struct run *first = comparison->candidate.items[0];
    AUTO(strlist) struct strlist missing = {0}, overrides = {0};

    if (comparison->of_variants) {
        suite_missing(&comparison->candidate, NULL, &missing);
        options_write(groups, given,
                      &(struct gate_options){.gate = first->gate.outcome != GATE_NONE}, &overrides);
    }
    comment_view(document, &(struct comment){.comparison = comparison,
                                             .gate = *gate,
                                             .missing = missing,
                                             .overrides = overrides});
}

static void print_comparison(const struct invocation *call, const struct run_comparison *comparison,
                             const struct gate_options *given,
                             const struct comparison_view_options *view)
{
    if (call->json) {
        json_t *object = json_from_run_comparison(comparison);

        if (view->gate)
            json_put_gate(object, view->gate);
        output_json(object);
        return;
    }
    SCOPED(document) document = document_new();

    if (view->markdown && view->gate)
        add_comment(document, comparison, view->gate, given);
    else
        comparison_view(document, comparison, view);
    if (view->markdown)
        output_markdown(stdout, document);
    else
        output_document(call, stdout, document);
}

/* The runs' own criteria hold, except for those that the options give. */
static int compare_within(struct history *history, const char *project, const char *selector,
                          const struct gate_options *given, struct runs *runs,
                          struct run_comparison **out, struct error *err)
{
    int rc = select_runs(history, project, selector, runs, err);

    for (size_t i = 0; rc == 0 && i < runs->count; i++)
        if (!run_is_section(runs->items[i]) && runs->items[i]->variant_count < 2 &&
            !runs->items[i]->across && !given->across)
            rc = error_set(err, EINVAL,
                           "run %.*s has no variants to compare; name a base and a candidate",
                           RUN_ID_SHORT, runs->items[i]->id);
    if (rc == 0)
        rc = compare_variants_check(runs, given, err);
    if (rc == 0)
        *out = compare_variants(runs, given);
    return rc;
}

static int compare_main(const struct invocation *call, const void *data, struct error *err)
{
    const struct compare_options *options = data;
    char *const *sides = call->operands.words.items;
    AUTO_FREE char *project = session_project(call);
    SCOPED(history) history = NULL;
    AUTO(runs) struct runs runs = {0};
    SCOPED(run_comparison) comparison = NULL;
    struct criteria criteria;

    if (call->json && options->markdown)
        return error_set(err, EINVAL, "--json and --markdown both want stdout; choose one");
    int rc = read_criteria(options, &criteria, err);

    if (rc == 0)
        rc = session_open(call, HISTORY_READ, &history, err);
    if (rc != 0)
        return rc;
    daemon_sync(history_path(history));
    if (!sides[1])
        rc = compare_within(history, project, sides[0], &options->judging, &runs, &comparison, err);
    else if (criteria.across)
        rc = error_set(err, EINVAL, "--across compares the variants within runs; name one side");
    else
        rc = compare_selected(history, project, sides[0], sides[1], &criteria, &comparison, err);
    if (rc != 0)
        return rc;
    AUTO(gate) struct gate gate = suite_gate(comparison, NULL);
    const struct comparison_view_options view = {.gate = options->judging.gate ? &gate : NULL,
                                                 .markdown = options->markdown};

    print_comparison(call, comparison, &options->judging, &view);
    if (!view.gate)
        return EXIT_DONE;
    /* Such output goes to a file, and a failed job's log should still say why. */
    return (int)(call->json || options->markdown ? gate_announce(&gate) : gate_status(&gate));
}

const struct verb verb_compare = {
    .name = "compare",
    .summary = "compare stored runs, and say what else changed",
    .usages = {"[OPTION]... BASE CANDIDATE", "[OPTION]... RUN[,RUN]..."},
    .description =
        "Gives for each benchmark the change from BASE to CANDIDATE, its interval, a verdict "
        "(better, worse, same or inconclusive) and the evidence that it rests on. Beside the "
        "numbers it lists the facts of the machine and of the workload that differ.\n"
        "\n"
        "A side is a run (an id, a unique prefix, `last`, `last~N`), a baseline, or several joined "
        "by commas; RUN:BENCHMARK picks one benchmark. Benchmarks match by name, unless each side "
        "has only one. With one side, the variants within those runs are judged again, as one "
        "suite, and by their own criteria except for those that are given. `suite` names all runs "
        "of the latest one.\n"
        "\n"
        "Runs made at different times share none of their drift, so more samples in one run add "
        "little. To see a small change, compare several runs a side, or interleave both versions "
        "in one `benchvet run`.\n"
        "\n"
        "With --gate the exit status is 1 if a benchmark is worse. It is 3 if the conditions "
        "differ, if a candidate is missing, failed or interrupted, or if a loss beyond --tolerance "
        "cannot be ruled out.",
    .examples =
        {
            {"benchvet compare last~1 last", "the latest run against the one before"},
            {"benchvet compare --gate --threshold 3 main last",
             "fail a job if something is over 3% worse than the baseline `main`"},
            {"benchvet compare --by p99 main last:checkout", "one benchmark's tail"},
            {"benchvet compare --gate --allow cpu.turbo main last",
             "gate although turbo was switched on purpose"},
            {"benchvet compare --markdown main last~2,last~1,last",
             "three runs as the candidate, for a pull request"},
        },
    .groups =
        {
            {"Judging", criteria_option_rows, offsetof(struct compare_options, judging)},
            {"Gating", gate_option_rows, offsetof(struct compare_options, judging)},
            {"Intended differences", allow_option_rows, offsetof(struct compare_options, judging)},
            {"Output and policy", compare_option_rows, 0},
        },
    .options_size = sizeof(struct compare_options),
    .prints_json = true,
    .uses_history = true,
    .operands_min = 1,
    .operands_max = 2,
    .main = compare_main,
};
