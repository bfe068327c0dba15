#include "auditor/experiment/rounds.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/conditions/vary.h"
#include "auditor/experiment/execute.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/experiment/relink.h"
#include "auditor/rules/run.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

#define CHECKPOINT_INTERVAL_NS NS_PER_S
/* A checkpoint waits for the disk, and may take no more than this share of the time. */
#define CHECKPOINT_SHARE 0.02

static enum step set_up(void *context, size_t first, size_t count)
{
    struct experiment *experiment = context;
    struct command *commands = experiment->plan.commands + first;
    AUTO_FREE char *failure = NULL;
    const enum step step = execute_switch(experiment, commands) == STEP_STOP
                               ? STEP_STOP
                               : execute_hook(experiment, commands, HOOK_SETUP, NULL, &failure);

    for (size_t i = 0; i < count && step == STEP_FAILED; i++)
        execute_fail(experiment, &commands[i], failure);
    return step;
}

/* The samples were taken before it, so its failure spoils none of them. */
static void clean_up(void *context, size_t first)
{
    struct experiment *experiment = context;
    const struct command *command = &experiment->plan.commands[first];
    struct findings *findings = &experiment->run->findings;
    AUTO_FREE char *failure = NULL;

    execute_settle(experiment);
    execute_hook(experiment, command, HOOK_CLEANUP, NULL, &failure);
    if (!failure)
        return;

    const int length = (int)strcspn(failure, "\n");
    experiment_notice(experiment, "`%s`: %.*s", command->benchmark->name, length, failure);
    if (!findings_find(findings, "run.cleanup"))
        rule_report("run.cleanup", FINDING_WARN, command->benchmark->name, findings, "%.*s", length,
                    failure);
}

static void select_benchmarks(void *context, const struct strlist *own_names, bool runs_long)
{
    struct experiment *experiment = context;
    const char *given = experiment->driver ? NULL : experiment->spec->filter;

    if (!experiment->driver && !harness_selects(experiment->run->format))
        return;
    strlist_clear(&experiment->asked);
    strlist_extend(&experiment->asked, own_names);
    for (size_t i = 0; i < experiment->plan.count; i++) {
        struct command *command = &experiment->plan.commands[i];

        if (command->drive)
            command->drive->runs_long = runs_long;
        if (given && !own_names->count)
            command_filter(command, given);
        else
            command_select(command, experiment->run->format, own_names);
    }
}

/* The listing has also shown whether the revisions can run at the same time. */
static const struct strlist *list_benchmarks(void *context)
{
    struct experiment *experiment = context;

    if (experiment->contention && experiment->listed.list.count &&
        experiment->run->order == ORDER_TOGETHER &&
        experiment->spec->sampling.order == ORDER_CHOICE_USUAL) {
        experiment_notice(experiment, "the revisions take turns, as %s", experiment->contention);
        experiment->run->order = ORDER_INTERLEAVED;
    }
    return &experiment->listed.list;
}

/* On the last CPU, as the first usually serves the most interrupts. */
static int start_sharing(struct experiment *experiment)
{
    struct cpuset allowed = experiment->policy.cpus, one = {0};
    int rc = 0;

    if (!cpuset_count(&allowed))
        cpuset_get_affinity(&allowed);
    cpuset_add(&one, cpuset_last(&allowed));
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(experiment->sharing); i++)
        rc = launcher_start(&one, experiment->spec->aslr == ASLR_CHOICE_OFF,
                            &experiment->sharing[i], &experiment->outcome->error);
    return rc;
}

static enum step execute(void *context, const size_t *variants, size_t count,
                         const struct round *round)
{
    struct experiment *experiment = context;
    struct command *const commands[] = {&experiment->plan.commands[variants[0]],
                                        &experiment->plan.commands[variants[count - 1]]};

    if (experiment->driver && experiment->asked.count &&
        !strset_find(&commands[0]->listed, experiment->asked.items[0], NULL))
        return STEP_DONE;
    if (count == 1)
        return execute_for(experiment, commands[0], round, NULL);
    if (execute_settle(experiment) == STEP_STOP ||
        (!experiment->sharing[0] &&
         (experiment->outcome->error_rc = start_sharing(experiment)) < 0))
        return STEP_STOP;
    return execute_together(experiment, commands, round);
}

static uint32_t add_layouts(void *context)
{
    return execute_settle(context) == STEP_STOP ? 0 : relink_add_set(context);
}

static uint32_t place_layout(void *context, uint32_t layout)
{
    execute_settle(context);
    return relink_place(context, layout);
}

static void settle(void *context)
{
    execute_settle(context);
}

static void notice(void *context, const char *text)
{
    experiment_notice(context, "%s", text);
}

static enum step collect_untimed(void *context, size_t first, size_t count, uint32_t iteration)
{
    struct experiment *experiment = context;
    AUTO_FREE size_t *order = xcalloc(count, sizeof *order);
    enum step step = execute_settle(experiment);

    for (size_t i = 0; i < count; i++)
        order[i] = first + i;
    for (const struct collection *one = experiment->collections; one->collector; one++) {
        const struct collector *collector = one->collector;

        for (struct round round = {.iteration = iteration};
             step != STEP_STOP && collector->untimed &&
             collector->wants_round(one->state, experiment, round.number);
             round.iteration++, round.number++) {
            random_shuffle(&experiment->random, order, count);
            for (size_t i = 0; i < count && step != STEP_STOP; i++)
                step = execute_for(experiment, &experiment->plan.commands[order[i]], &round, one);
        }
    }
    return step;
}

/* A checkpoint that fails is left for the next one to make good; the final store reports. */
static void pause_between(void *context, const struct progress *progress)
{
    struct experiment *experiment = context;
    const int64_t now_ns = clock_monotonic_ns();

    experiment->progress = *progress;
    experiment->revised |= progress->revised;
    if (experiment->history && progress->fraction < 1 && experiment->measured &&
        now_ns >= experiment->checkpoint_due_ns) {
        experiment->run->duration_ns = now_ns - experiment->start_ns;
        experiment->run->headway = (struct headway){progress->rounds, progress->rounds_planned,
                                                    clock_wall_ns() + progress->remaining_ns};
        if (history_checkpoint(experiment->history, experiment->run, experiment->revised, NULL) ==
            0)
            experiment->revised = false;

        const double cost_ns = (double)(clock_monotonic_ns() - now_ns);
        experiment->checkpoint_due_ns =
            now_ns + (int64_t)fmax(CHECKPOINT_INTERVAL_NS, cost_ns / CHECKPOINT_SHARE);
    }
    experiment->observer->progress(experiment->observer->context, progress);
}

/* Like building, linking is no part of the time to measure. */
static int64_t read_clock(void *context)
{
    const struct experiment *experiment = context;

    return clock_monotonic_ns() - experiment->relinking.spent_ns;
}

int rounds_begin(struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const struct plan *plan = &experiment->plan;
    const struct outcome *outcome = experiment->outcome;

    experiment->setup_hooks = experiment->round_hooks =
        (struct hooks){.shell = &plan->shell,
                       .shown = text_equal(experiment->streams.output, "inherit"),
                       .shown_fd = experiment->streams.shown_fd};
    /* Seeded differently from the sequence that orders the rounds. */
    experiment->random = (struct random){~experiment->run->seed};
    experiment->start_ns = clock_monotonic_ns();
    experiment->checkpoint_due_ns = experiment->start_ns + CHECKPOINT_INTERVAL_NS;
    for (size_t i = 0; i < plan->count; i++) {
        command_begin(&plan->commands[i], &experiment->variables, experiment->run);
        if (spec->filter)
            command_filter(&plan->commands[i], spec->filter);
        experiment->schedule.selects = experiment->driver || (plan->commands[i].filtered &&
                                                              (!i || experiment->schedule.selects));
        plan->commands[i].keep_strays = spec->kind == KIND_WRAP || spec->keep_strays;
    }

    int rc = launcher_start(&experiment->policy.cpus, spec->aslr == ASLR_CHOICE_OFF,
                            &experiment->launcher, err);
    if (rc == 0)
        rc = vary_confirm(experiment, err);
    if (rc == 0)
        rc = collectors_begin(experiment, err);
    for (size_t i = 0; rc == 0 && i < plan->count; i++) {
        struct command *command = &plan->commands[i];

        if (!command->hooks[HOOK_SETUP] && !command->hooks[HOOK_PREPARE])
            execute_admit(experiment, command);
        command_inspect(command, &experiment->hashes);
        if (outcome->error_rc)
            rc = error_set(err, -outcome->error_rc, "%s", outcome->error.message);
    }
    return rc;
}

int64_t rounds_play(struct experiment *experiment)
{
    const struct executor executor = {.context = experiment,
                                      .set_up = set_up,
                                      .clean_up = clean_up,
                                      .execute = execute,
                                      .select = select_benchmarks,
                                      .list = list_benchmarks,
                                      .add_layouts = add_layouts,
                                      .place_layout = place_layout,
                                      .settle = settle,
                                      .collect_untimed = collect_untimed,
                                      .notice = notice,
                                      .pause = pause_between,
                                      .now_ns = read_clock};

    experiment->observer->progress(experiment->observer->context,
                                   &(struct progress){.remaining_ns = -1, .precision = INFINITY});
    experiment->schedule.relinks = relink_begin(experiment);
    schedule_follow(&experiment->schedule, &executor);
    relink_end(experiment);
    execute_switch(experiment, NULL);
    experiment->run->duration_ns = clock_monotonic_ns() - experiment->start_ns;
    return experiment->command_cpu_ns + experiment->setup_hooks.cpu_ns +
           experiment->round_hooks.cpu_ns;
}

static void judge_shell(const struct plan *plan, struct findings *findings)
{
    for (size_t i = 0; i < plan->count && !plan->shell_chosen; i++) {
        const struct command *command = &plan->commands[i];

        if (!command_words_need_shell(&command->words))
            continue;
        if (!plan->through_shell)
            rule_report("run.shell", FINDING_WARN, NULL, findings,
                        "`%s` has shell syntax, but under -N no shell reads it",
                        command->variant->command);
        else if (plan->count > 1)
            rule_report("run.shell", FINDING_INFO, NULL, findings,
                        "`%s` needs a shell, so every time includes the start of one",
                        command->variant->command);
        else
            rule_report("run.shell", FINDING_INFO, NULL, findings,
                        "the command needs a shell, so its time includes the start of one");
        return;
    }
}

/* A mark that stays "." lets every round run every benchmark. */
static void tell_of_idle_filter(const struct experiment *experiment)
{
    const struct run *run = experiment->run;
    bool any = false;

    for (size_t i = 0; i < experiment->plan.count; i++)
        any |= strstr(run->variants[i]->command, FILTER_MARK) != NULL;
    if (any && !experiment->driver &&
        !(harness_selects(run->format) && experiment->schedule.selects))
        experiment_notice(experiment, FILTER_MARK " selected nothing, as %s",
                          run->kind != KIND_WRAP ? "only `wrap` fills it in"
                          : !experiment->schedule.selects
                              ? "not every command has it"
                              : "that takes Go, Criterion, pytest, Google Benchmark or JMH");
}

static void judge_command(const struct experiment *experiment, const struct command *command)
{
    const struct benchmark *benchmark = command->benchmark;
    struct findings *findings = &experiment->run->findings;
    /* A harness's benchmarks take the place of this one. */
    const char *name = command->harvested && experiment->plan.count == 1 ? NULL : benchmark->name;

    if (command->inspected)
        rules_apply(rules_program, benchmark->workload, name, findings);
    if (command->leaky_executions && command->keep_strays)
        rule_report("run.stray_process", FINDING_WARN, name, findings,
                    "it left a process running (%s), which was left alone", command->stray_name);
    else if (command->leaky_executions)
        rule_report("run.stray_process", FINDING_WARN, name, findings,
                    "%" PRIu64 " of %zu executions left a process running (%s), which was ended",
                    command->leaky_executions, benchmark->execution_count, command->stray_name);
    if (command->suspended_executions)
        rule_report("run.suspended", FINDING_WARN, name, findings,
                    "%" PRIu64
                    " of %zu executions had the job suspended, and the pause was timed too",
                    command->suspended_executions, benchmark->execution_count);
    run_judge_exits(benchmark, findings);
    if (!command->harvested)
        run_judge_disturbance(benchmark, findings);
}

void rounds_conclude(struct experiment *experiment)
{
    struct run *run = experiment->run;

    judge_shell(&experiment->plan, &run->findings);
    if (experiment->measured)
        tell_of_idle_filter(experiment);
    if (run->order == ORDER_BLOCKS)
        rule_report("run.blocks", FINDING_INFO, NULL, &run->findings,
                    "%s each of up to %d shuffled blocks a variant",
                    vary_topics(experiment) ? "the machine was switched before"
                                            : "the variants differ in --setup or --cleanup, or in "
                                              "where those run, so those were repeated around",
                    BLOCKS_MAX);
    for (size_t i = 0; i < experiment->plan.count; i++) {
        judge_command(experiment, &experiment->plan.commands[i]);
        if (experiment->plan.commands[i].benchmark->failed || experiment->outcome->error_rc)
            run->status = RUN_FAILED;
    }
    if (interrupt_signal())
        run->status = RUN_INTERRUPTED;
    collectors_conclude(experiment);
    run_fingerprint(run);
}

void rounds_end(struct experiment *experiment)
{
    launcher_free(TAKE(experiment->launcher));
    launcher_free(TAKE(experiment->sharing[0]));
    launcher_free(TAKE(experiment->sharing[1]));
    hooks_clear(&experiment->setup_hooks);
    hooks_clear(&experiment->round_hooks);
}
