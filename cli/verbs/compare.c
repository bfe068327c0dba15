#include "auditor/analysis/history/select.h"
#include "auditor/rules/policy.h"
#include "cli/output.h"
#include "daemon/client.h"
#include "reports/documents/result/result.h"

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
        *out = criteria_given(criteria_of_policy(&policy), &options->judging);
    return rc;
}

static void print_comparison(const struct invocation *call, const struct compared *compared,
                             const struct compare_options *options)
{
    static const struct option_group groups[] = {
        {"", criteria_option_rows, 0}, {"", gate_option_rows, 0}, {0}};
    AUTO(strlist) struct strlist overrides = {0};

    if (call->json) {
        output_json(json_from_judgement(&compared->judgement));
        return;
    }
    if (!compared->base.count)
        options_write(groups, &options->judging, &(struct gate_options){0}, &overrides);
    output_result(call,
                  &(struct result){.runs = compared->candidate,
                                   .base = compared->base,
                                   .judgement = &compared->judgement,
                                   .overrides = overrides},
                  !options->markdown      ? VIEW_COMPARISON
                  : options->judging.gate ? VIEW_COMMENT
                                          : VIEW_COMPARISON_QUOTE);
}

static int compare_main(const struct invocation *call, const void *data, struct error *err)
{
    const struct compare_options *options = data;
    char *const *sides = call->operands.words.items;
    AUTO(compared) struct compared compared = {0};
    struct criteria criteria;

    if (call->json && options->markdown)
        return error_set(err, EINVAL, "--json and --markdown both want stdout; choose one");
    int rc = read_criteria(options, &criteria, err);

    if (rc != 0)
        return rc;
    daemon_sync(call->db);
    if (!sides[1])
        rc = select_within(call->history, call->project, sides[0], &options->judging, &compared,
                           err);
    else if (criteria.across)
        rc = error_set(err, EINVAL, "--across compares the variants within runs; name one side");
    else
        rc = select_compared(call->history, call->project, sides[0], sides[1], &criteria, &compared,
                             err);
    if (rc != 0)
        return rc;
    print_comparison(call, &compared, options);
    /* Such output goes to a file, and a failed job's log should still say why. */
    return (int)output_gate(&compared.judgement, call->json || options->markdown);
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
    .reads_history = true,
    .operands_min = 1,
    .operands_max = 2,
    .main = compare_main,
};
