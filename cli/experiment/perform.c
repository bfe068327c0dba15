#include "cli/experiment/perform.h"

#include <stdlib.h>

#include "auditor/analysis/select.h"
#include "cli/experiment/exports.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/session.h"
#include "daemon/client.h"
#include "db/lookup.h"
#include "reports/documents/result/comparison_view.h"

/* The stored runs that a new one is held against, and how that came out. */
struct earlier {
    struct history *history;
    char *project;
    struct runs runs;
    struct run_comparison *comparison; /* NULL if there are none */
};

static void earlier_clear(struct earlier *earlier)
{
    run_comparison_free(earlier->comparison);
    runs_clear(&earlier->runs);
    history_free(earlier->history);
    free(earlier->project);
}

/* Before measuring, so that an unusable history or a mistyped baseline costs no time. */
static int open_earlier(const struct trial *trial, struct earlier *earlier, struct error *err)
{
    const struct experiment_options *options = trial->options;
    const bool reads =
        options->baseline || (trial->experiment.kind == KIND_WRAP && options->gate.gate);
    int rc = 0;

    earlier->project = session_project(trial->call);
    if (!options->no_store || reads)
        rc = session_open(trial->call, options->no_store ? HISTORY_READ : HISTORY_WRITE,
                          &earlier->history, err);
    if (rc == 0 && options->baseline)
        rc =
            select_runs(earlier->history, earlier->project, options->baseline, &earlier->runs, err);
    return rc;
}

/* Several variants are compared with each other, which is better evidence than any earlier run. */
static int compare_with_earlier(struct trial *trial, struct earlier *earlier, struct error *err)
{
    const bool wants_previous = trial->experiment.kind == KIND_WRAP && earlier->history &&
                                trial->experiment.plan.count == 1 && !earlier->runs.count;
    AUTO_FREE char *id = NULL;
    struct run *previous = NULL;
    int rc = 0;

    if (trial->run->status != RUN_COMPLETE)
        return 0;
    if (wants_previous)
        rc = history_previous(earlier->history, trial->run, &id, err);
    if (id && (rc = select_id(earlier->history, id, &previous, err)) == 0)
        runs_add(&earlier->runs, previous);
    if (rc < 0 || !earlier->runs.count)
        return rc;
    daemon_sync(history_path(earlier->history));
    return compare_runs(earlier->history, &earlier->runs, &(struct runs){&trial->run, 1},
                        &trial->criteria, &earlier->comparison, err);
}

static struct gate judge_gate(const struct trial *trial, const struct earlier *earlier)
{
    if (earlier->comparison)
        return gate_comparison(earlier->comparison, trial->criteria.tolerance);
    if (trial->experiment.plan.count == 1 && trial->run->status == RUN_COMPLETE)
        return (struct gate){GATE_UNDECIDED,
                             "there is no earlier run of this command to compare with"};
    return gate_run(trial->run, trial->criteria.tolerance);
}

static void print_json(const struct trial *trial, const struct earlier *earlier,
                       const struct gate *gate)
{
    json_t *document = json_from_run(trial->run, true);

    if (earlier->comparison)
        json_put(document, "against", json_from_run_comparison(earlier->comparison));
    if (trial->options->gate.gate)
        json_put_gate(document, gate);
    output_json(document);
}

static void view_refusal(struct document *document, const struct run *run,
                         const struct policy *policy)
{
    for (size_t i = 0; i < run->findings.count; i++)
        if (policy_fails(policy, &(struct findings){&run->findings.items[i], 1}))
            document_finding(document, &run->findings.items[i], DETAIL_FIX);
}

static void print_text(const struct trial *trial, const struct earlier *earlier)
{
    const struct experiment_options *options = trial->options;
    const bool wraps = trial->experiment.kind == KIND_WRAP;
    const struct run_view_options view = {
        .stored = trial->stored,
        .time_unit_ns = options->time_unit_ns,
        .sort = options->sort == SORT_MEAN_TIME ? RUN_VIEW_BEST_FIRST : RUN_VIEW_AS_GIVEN};
    struct invocation styled = *trial->call;
    SCOPED(document) document = document_new();

    if (styled.color == COLOR_CHOICE_AUTO && options->style != STYLE_AUTO)
        styled.color = options->style == STYLE_FULL || options->style == STYLE_COLOR
                           ? COLOR_CHOICE_ALWAYS
                           : COLOR_CHOICE_NEVER;
    if (trial->ending.refused)
        view_refusal(document, trial->run, &trial->experiment.policy);
    else
        run_view(document, trial->run, &view);
    if (earlier->comparison)
        comparison_view(
            document, earlier->comparison,
            &(struct comparison_view_options){.brief = true, .time_unit_ns = view.time_unit_ns});
    if (wraps)
        fputc('\n', stderr);
    output_document(&styled, wraps || exports_use_stdout(options) ? stderr : stdout, document);
}

int perform_experiment(enum run_kind kind, const struct invocation *call,
                       const struct experiment_options *options, struct error *err)
{
    AUTO(trial) struct trial trial = {.call = call, .options = options};
    AUTO(earlier) struct earlier earlier = {0};
    int rc = trial_design(&trial, kind, err);

    if (rc == 0)
        rc = exports_check(&trial, err);
    if (rc == 0)
        rc = open_earlier(&trial, &earlier, err);
    if (rc == 0)
        rc = trial_perform(&trial, earlier.history, earlier.project, err);
    if (rc < 0)
        return rc;

    /* From here on, whatever goes wrong, the result is shown and exported. */
    if (!trial.trouble)
        trial.trouble = compare_with_earlier(&trial, &earlier, &trial.error);
    const struct gate gate = judge_gate(&trial, &earlier);
    if (call->json)
        print_json(&trial, &earlier, &gate);
    else if (options->style != STYLE_NONE)
        print_text(&trial, &earlier);
    if (kind == KIND_RUN && (rc = exports_write(&trial, err)) < 0) {
        if (trial.trouble)
            message("%s", trial.error.message);
        return rc;
    }
    rc = trial_status(&trial, kind == KIND_WRAP, err);
    return rc == EXIT_DONE && options->gate.gate ? (int)gate_announce(&gate) : rc;
}
