#include "auditor/experiment/runner.h"

#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/interrupt.h"
#include "auditor/experiment/record/usage.h"
#include "auditor/experiment/turns.h"
#include "auditor/rules/rule.h"
#include "core/base/text.h"

#define CHECKPOINT_INTERVAL_NS NS_PER_S

static enum step set_up(void *context, size_t first, size_t count)
{
    struct runner *runner = context;
    AUTO_FREE char *failure = NULL;
    enum step step = interrupt_signal()
                         ? STEP_STOP
                         : turns_hook(runner, &runner->subjects[first], HOOK_SETUP, NULL, &failure);

    for (size_t i = first; i < first + count && step == STEP_FAILED; i++)
        turns_fail(runner, &runner->subjects[i], failure);
    return step;
}

/* The samples were taken before it, so its failure spoils none of them. */
static void clean_up(void *context, size_t first)
{
    struct runner *runner = context;
    AUTO_FREE char *failure = NULL;

    turns_hook(runner, &runner->subjects[first], HOOK_CLEANUP, NULL, &failure);
    if (failure && !findings_find(&runner->run->findings, "run.cleanup"))
        rule_report(rules_run, "run.cleanup", FINDING_WARN, runner->subjects[first].benchmark->name,
                    &runner->run->findings, "%.*s", (int)strcspn(failure, "\n"), failure);
}

static void foresee(void *context, const struct turn *turns, size_t count)
{
    turns_run_ahead(context, turns, count);
}

static enum step execute(void *context, const struct turn *turn, double *out_value)
{
    return turns_take(context, turn, out_value);
}

static void discard(void *context, size_t variant, uint32_t first, uint32_t end)
{
    struct runner *runner = context;

    usage_mark(runner->subjects[variant].benchmark, first, end, SAMPLE_WARMUP);
    runner->revised = true;
}

/* A checkpoint that fails is left for the next one to make good; the final store reports. */
static void pause_between(void *context, const struct progress *progress)
{
    struct runner *runner = context;
    const int64_t now_ns = clock_monotonic_ns();

    if (runner->history && progress->fraction < 1 && runner->ending.worth_keeping &&
        now_ns - runner->checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
        runner->run->duration_ns = now_ns - runner->start_ns;
        if (history_checkpoint(runner->history, runner->run, runner->revised, NULL) == 0)
            runner->revised = false;
        runner->checkpoint_ns = clock_monotonic_ns();
    }
    runner->observer->progress(runner->observer->context, progress);
}

static int64_t read_clock(void *context)
{
    (void)context;
    return clock_monotonic_ns();
}

struct executor runner_executor(struct runner *runner)
{
    return (struct executor){.context = runner,
                             .set_up = set_up,
                             .clean_up = clean_up,
                             .foresee = foresee,
                             .execute = execute,
                             .discard = discard,
                             .pause = pause_between,
                             .now_ns = read_clock};
}

int runner_new(const struct experiment *experiment, const struct observer *observer,
               struct history *history, struct run *run, struct runner **out, struct error *err)
{
    const struct plan *plan = &experiment->plan;
    const struct hooks hooks = {.shell = &plan->shell,
                                .shown = text_equal(experiment->streams.output, "inherit"),
                                .shown_fd = experiment->streams.shown_fd};
    SCOPED(runner) runner = xmalloc(sizeof *runner);

    *runner = (struct runner){
        .experiment = experiment,
        .observer = observer,
        .history = history,
        .run = run,
        .subjects = xcalloc(plan->count, sizeof(struct subject)),
        .setup_hooks = hooks,
        .turn_hooks = hooks,
        .random = {~experiment->schedule.seed}, /* apart from the sequence that orders the rounds */
        .start_ns = clock_monotonic_ns(),
        .checkpoint_ns = clock_monotonic_ns(),
    };
    for (size_t i = 0; i < plan->count; i++)
        runner->subjects[i] = subject_make(experiment, &plan->variants[i], run);

    int rc = launcher_start(&experiment->policy.cpus, experiment->aslr_off, &runner->launcher, err);
    for (size_t i = 0; rc == 0 && i < plan->count; i++) {
        if (!plan->variants[i].hooks[HOOK_SETUP] && !plan->variants[i].hooks[HOOK_PREPARE])
            turns_admit(runner, &runner->subjects[i]);
        subject_inspect(&runner->subjects[i], &runner->hashes);
        if (runner->trouble)
            rc = error_set(err, -runner->trouble, "%s", runner->error.message);
    }
    if (rc == 0)
        *out = TAKE(runner);
    return rc;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    for (size_t i = 0; i < runner->experiment->plan.count; i++)
        subject_clear(&runner->subjects[i]);
    free(runner->subjects);
    launcher_free(runner->launcher);
    streams_free(runner->spare_streams);
    hooks_clear(&runner->setup_hooks);
    hooks_clear(&runner->turn_hooks);
    pairs_clear(&runner->hashes);
    free(runner);
}
