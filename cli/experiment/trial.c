#include "cli/experiment/trial.h"

#include <stdlib.h>
#include <unistd.h>

#include "auditor/analysis/analysis.h"
#include "auditor/experiment/conduct.h"
#include "auditor/experiment/interrupt.h"
#include "cli/experiment/design.h"
#include "cli/experiment/progress.h"
#include "cli/message.h"
#include "cli/output.h"
#include "core/base/text.h"

int trial_design(struct trial *trial, enum run_kind kind, struct error *err)
{
    int rc = design_experiment(kind, trial->call, trial->options, &trial->experiment, err);

    trial->criteria = design_criteria(trial->options, &trial->experiment.policy);
    return rc;
}

static bool wants_progress(const struct trial *trial)
{
    const enum style_choice style = trial->options->style;

    if (text_equal(trial->experiment.streams.output, "inherit") ||
        strlist_contains(&trial->options->plan.outputs, "inherit"))
        return false;
    return style == STYLE_FULL || style == STYLE_NOCOLOR ||
           (style == STYLE_AUTO && isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb"));
}

static int conduct_in_turn(struct trial *trial, struct history *history, struct error *err)
{
    struct experiment *experiment = &trial->experiment;
    struct progress_bar bar = {wants_progress(trial), output_style(trial->call, stderr), false, 0};
    const struct observer observer = progress_observer(&bar);
    SCOPED(lock) lock = NULL;
    int rc = lock_options_take(&trial->options->lock, false, &lock, err);

    if (rc < 0)
        return rc;
    lock_announce_cpus(lock, &experiment->policy.cpus);
    lock_environment(lock, &experiment->variables);
    if (counters_notice(experiment->counters))
        message("%s", counters_notice(experiment->counters));
    interrupt_catch();
    rc = experiment_conduct(experiment, &observer, history, trial->run, &trial->ending, err);
    progress_bar_clear(&bar);
    return rc;
}

static void store(struct trial *trial, struct history *history)
{
    struct error problem;
    const int rc = history_store(history, trial->run, &problem);

    trial->stored = rc == 0;
    if (rc < 0 && trial->trouble)
        message("%s", problem.message);
    else if (rc < 0)
        trial->trouble =
            error_set(&trial->error, -rc, "the result is not stored: %s", problem.message);
}

int trial_perform(struct trial *trial, struct history *history, const char *project,
                  struct error *err)
{
    const struct experiment_options *options = trial->options;
    struct history *store_in = options->no_store ? NULL : history;
    struct run *run = trial->run = run_new(trial->experiment.kind);

    run->project = xstrdup(project);
    run->note = xstrdup(options->note);
    run->threshold = trial->criteria.threshold;
    pairs_extend(&run->tags, &options->tags);
    strlist_extend(&run->arguments, &trial->call->arguments);

    trial->trouble = conduct_in_turn(trial, store_in, &trial->error);
    if (trial->trouble && !trial->ending.worth_keeping)
        return error_set(err, -trial->trouble, "%s", trial->error.message);
    if (trial->ending.refused)
        run->status = RUN_FAILED;
    run_analyse_by(run, &trial->criteria);
    policy_apply(&trial->experiment.policy, &run->findings);
    if (store_in && trial->ending.worth_keeping)
        store(trial, store_in);
    return 0;
}

int trial_status(const struct trial *trial, bool passes_status, struct error *err)
{
    if (trial->trouble && !interrupt_signal())
        return error_set(err, -trial->trouble, "%s", trial->error.message);
    if (trial->trouble)
        message("%s", trial->error.message);
    if (interrupt_signal())
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (trial->ending.refused) {
        message("nothing was started, as the audit reached --fail-on");
        return EXIT_NEGATIVE;
    }
    if (trial->run->status != RUN_FAILED)
        return EXIT_DONE;
    if (!passes_status)
        return EXIT_COMMAND_FAILED;
    return trial->ending.command_status ? trial->ending.command_status : EXIT_WRAPPER_TROUBLE;
}

void trial_clear(struct trial *trial)
{
    run_free(trial->run);
    experiment_clear(&trial->experiment);
}
