#include "auditor/experiment/conduct.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "auditor/experiment/interrupt.h"
#include "auditor/experiment/record/harvest.h"
#include "auditor/experiment/record/usage.h"
#include "auditor/experiment/runner.h"
#include "auditor/rules/audit.h"
#include "auditor/rules/run.h"
#include "auditor/tune/holder.h"
#include "core/base/host.h"
#include "core/base/text.h"
#include "probes/noise/watch.h"
#include "probes/program/git.h"

static void record_origin(const struct experiment *experiment, struct run *run)
{
    AUTO(git_state) struct git_state git = git_observe(".");

    git_observe_dirty(&git);
    text_set(&run->commit, git.commit);
    run->dirty = git.dirty;
    run->directory = getcwd(NULL, 0);
    text_set(&run->host, host_name().text);
    run->seed = experiment->schedule.seed;
    run->order = experiment->schedule.order;
    run->experiment = experiment_digest(experiment);
}

static int audit(const struct experiment *experiment, struct facts *facts,
                 struct findings *findings, struct error *err)
{
    const struct audit_request request = {.cpus = experiment->policy.cpus,
                                          .aslr_off = experiment->aslr_off};

    return audit_machine(&request, facts, findings, err);
}

static void judge_shell(const struct plan *plan, struct findings *findings)
{
    for (size_t i = 0; i < plan->count && !plan->shell_chosen; i++) {
        const struct variant *variant = &plan->variants[i];

        if (!command_words_need_shell(&variant->words))
            continue;
        run_judge_shell_syntax(variant->command, plan->through_shell, plan->count, findings);
        return;
    }
}

static void judge_subject(const struct runner *runner, const struct subject *subject,
                          int64_t memory_floor_bytes)
{
    const struct experiment *experiment = runner->experiment;
    struct benchmark *benchmark = subject->benchmark;
    struct findings *findings = &runner->run->findings;
    /* A harness's benchmarks take the place of this one. */
    const char *name = subject->harvested && experiment->plan.count == 1 ? NULL : benchmark->name;

    usage_note_limits(benchmark, memory_floor_bytes);
    if (subject->inspected)
        rules_apply(rules_program, benchmark->workload, name, findings);
    if (subject->leaky_executions)
        run_judge_strays(name, subject->leaky_executions, benchmark->execution_count,
                         subject->stray_name, experiment->keep_strays, findings);
    run_judge_suspension(name, subject->suspended_executions, benchmark->execution_count, findings);
    run_judge_exits(benchmark, findings);
    if (!subject->harvested)
        run_judge_disturbance(benchmark, findings);
    if (!subject->harvested && experiment->kind == KIND_WRAP && !experiment->patterns.count &&
        !benchmark->failed && benchmark->execution_count)
        rule_report(rules_run, "run.unrecognised", FINDING_INFO, name, findings,
                    "no known harness printed this, so only its wall time is kept; `--metric "
                    "'NAME=REGEX'` takes any number that it prints");
}

/* Counters and allocations are of the whole process, so they keep the command's own benchmark. */
static void tidy_harvest(const struct runner *runner)
{
    const struct experiment *experiment = runner->experiment;
    const bool whole_process = experiment->counters || experiment->schedule.count_allocations;
    AUTO(strlist) struct strlist commands = {0};

    for (size_t i = 0; i < experiment->plan.count; i++)
        strlist_add(&commands, runner->subjects[i].benchmark->name);
    for (size_t i = experiment->plan.count; i-- > 0;) {
        const struct benchmark *own = runner->subjects[i].benchmark;

        if (runner->subjects[i].harvested && own->failed)
            harvest_spoil(runner->run, own);
        else if (runner->subjects[i].harvested && !whole_process)
            run_remove_benchmark(runner->run, i);
    }
    harvest_sort(runner->run, &commands);
}

static void conclude(const struct runner *runner)
{
    const struct experiment *experiment = runner->experiment;
    struct run *run = runner->run;
    const int64_t memory_floor_bytes = launcher_memory_floor_bytes(runner->launcher);
    SCOPED(facts) afterwards = facts_new();

    if (audit(experiment, afterwards, NULL, NULL) == 0)
        run_judge_settings(run->facts, afterwards, &run->findings);
    judge_shell(&experiment->plan, &run->findings);
    if (experiment->schedule.order == ORDER_BLOCKS)
        rule_report(rules_run, "run.blocks", FINDING_INFO, NULL, &run->findings,
                    "the variants differ in --setup or --cleanup, so those were repeated around "
                    "each of up to %d shuffled blocks a variant",
                    BLOCKS_MAX);
    for (size_t i = 0; i < experiment->plan.count; i++) {
        judge_subject(runner, &runner->subjects[i], memory_floor_bytes);
        if (runner->subjects[i].benchmark->failed || runner->trouble)
            run->status = RUN_FAILED;
    }
    if (interrupt_signal())
        run->status = RUN_INTERRUPTED;
    tidy_harvest(runner);
    run_fingerprint(run);
}

static int measure(const struct experiment *experiment, const struct observer *observer,
                   struct history *history, struct run *run, struct ending *out, struct error *err)
{
    SCOPED(runner) runner = NULL;
    int rc = runner_new(experiment, observer, history, run, &runner, err);

    if (rc < 0)
        return rc;
    const struct executor executor = runner_executor(runner);
    SCOPED(noise_watch) watch = noise_watch_start(&experiment->policy.cpus);

    observer->progress(observer->context,
                       &(struct progress){.remaining_ns = -1, .precision = INFINITY});
    schedule_follow(&experiment->schedule, &executor);
    run->duration_ns = clock_monotonic_ns() - runner->start_ns;
    noise_watch_finish(
        watch, runner->command_cpu_ns + runner->setup_hooks.cpu_ns + runner->turn_hooks.cpu_ns,
        run->facts);
    rules_apply(rules_noise, run->facts, NULL, &run->findings);
    conclude(runner);

    *out = runner->ending;
    out->worth_keeping |= !runner->trouble;
    return runner->trouble ? error_set(err, -runner->trouble, "%s", runner->error.message) : 0;
}

static int tune(const struct experiment *experiment, const struct observer *observer,
                struct holder **out, struct error *err)
{
    AUTO(strlist) struct strlist notes = {0};
    int rc =
        holder_start(&(struct tune_request){.cpus = experiment->policy.cpus}, out, &notes, err);

    for (size_t i = 0; i < notes.count; i++)
        observer->notice(observer->context, notes.items[i]);
    return rc;
}

int experiment_conduct(const struct experiment *experiment, const struct observer *observer,
                       struct history *history, struct run *run, struct ending *out,
                       struct error *err)
{
    SCOPED(holder) holder = NULL;
    struct error unrestored;
    int rc = experiment->tune ? tune(experiment, observer, &holder, err) : 0;

    *out = (struct ending){0};
    if (rc == 0)
        rc = audit(experiment, run->facts, &run->findings, err);
    if (rc < 0)
        return rc;
    run->started_ns = clock_wall_ns();
    record_origin(experiment, run);
    run_fingerprint(run);
    policy_apply(&experiment->policy, &run->findings);
    out->refused = policy_fails(&experiment->policy, &run->findings);
    if (!out->refused)
        rc = measure(experiment, observer, history, run, out, err);
    if (holder_stop(holder, &unrestored) < 0)
        observer->notice(observer->context, unrestored.message);
    return rc;
}
