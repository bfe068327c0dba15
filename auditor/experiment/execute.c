#include "auditor/experiment/execute.h"

#include <string.h>

#include "auditor/experiment/conditions/conditions.h"
#include "auditor/experiment/conditions/vary.h"
#include "auditor/experiment/process/interrupt.h"
#include "core/base/text.h"
#include "probes/program/program.h"

/* A watched execution counts only if it is too long to repeat, and watching took little of it. */
#define WATCHED_LONG_NS NS_PER_S
#define WATCHED_CALL_NS (20 * NS_PER_US)
#define WATCHED_SHARE_MAX 0.005

enum {
    TOOL_SLOWDOWN_MAX = 100,  /* what --timeout allows for Valgrind */
    PADDING_SPAN_BYTES = 4096 /* a page: every alignment of the stack is equally likely */
};

/* A timed execution, from its submission to its end. */
struct ticket {
    struct experiment *experiment;
    struct command *command;
    struct round round;
    const struct launch_result *partner; /* of the one that shared its CPU; else NULL */
    bool second;                         /* of those two */
};

/* `rc` came from a call that was given the outcome's error. */
static enum step stop_if(struct experiment *experiment, int rc)
{
    if (rc < 0)
        experiment->outcome->error_rc = rc;
    return experiment->outcome->error_rc || interrupt_signal() ? STEP_STOP : STEP_DONE;
}

static enum step step_of(struct experiment *experiment, const struct command *command, int rc)
{
    return stop_if(experiment, rc) == STEP_STOP ? STEP_STOP
           : command->benchmark->failed         ? STEP_FAILED
                                                : STEP_DONE;
}

/* Where to put an error: the first error is the one that is told. */
static struct error *error_of(const struct experiment *experiment)
{
    return experiment->outcome->error_rc ? NULL : &experiment->outcome->error;
}

void execute_fail(struct experiment *experiment, struct command *command, const char *failure)
{
    AUTO_FREE char *explained = builds_explain(experiment->builds, command, failure);
    struct benchmark *benchmark = command->benchmark;

    if (command->trial != TRIAL_NONE)
        command->trial = TRIAL_FAILED;
    if (benchmark->failed || command->trial != TRIAL_NONE)
        return;
    benchmark->failed = 1;
    text_set(&benchmark->failure, explained ? explained : failure);
    experiment_notice(experiment, "`%s` failed: %.*s", benchmark->name, (int)strcspn(failure, "\n"),
                      failure);
}

static void note_status(struct outcome *outcome, int status)
{
    if (!outcome->command_status)
        outcome->command_status = status;
    outcome->program_missing |= status == STATUS_NOT_FOUND;
}

enum step execute_settle(struct experiment *experiment)
{
    return stop_if(experiment, launcher_settle(experiment->launcher, error_of(experiment)));
}

enum step execute_switch(struct experiment *experiment, const struct command *command)
{
    return stop_if(experiment, vary_switch(experiment, command, error_of(experiment)));
}

enum step execute_hook(struct experiment *experiment, const struct command *command, enum hook hook,
                       const struct round *round, char **out_failure)
{
    AUTO(pairs) struct pairs variables = {0};
    AUTO_FREE char *failure = NULL;

    if (!command->hooks[hook])
        return STEP_DONE;
    execute_settle(experiment);
    /* These undo what the others did, so only a further interrupt may cut them short. */
    if (hook == HOOK_CONCLUDE || hook == HOOK_CLEANUP) {
        interrupt_spare(true);
        interrupt_drain();
    }
    pairs_extend(&variables, &command->given_variables);
    pairs_extend(&variables, &experiment->variables);
    if (round)
        pairs_set(&variables, ITERATION_VARIABLE, round_iteration(round).text);

    const int rc =
        hooks_run(round ? &experiment->round_hooks : &experiment->setup_hooks, command->hooks[hook],
                  command->variant->directory, &variables, &failure, error_of(experiment));
    interrupt_spare(false);
    if (failure)
        *out_failure = xasprintf("its --%s %s", hook_names[hook], failure);
    return stop_if(experiment, rc) == STEP_STOP ? STEP_STOP : failure ? STEP_FAILED : STEP_DONE;
}

/* `program` is the command itself, or its server. */
static enum step admit(struct experiment *experiment, struct command *command,
                       struct command *program)
{
    struct missing_program missing = {0};
    const int rc = program->path || command->benchmark->failed
                       ? 0
                       : command_admit(program, &missing, error_of(experiment));

    if (missing.code) {
        AUTO_FREE char *tool = builds_explain(experiment->builds, command, missing.reason.message);
        const bool unbuilt =
            missing.code == ENOENT && !tool && command->variant->commit && !experiment->spec->build;
        AUTO_FREE char *failure =
            xasprintf("%s%s", missing.reason.message,
                      unbuilt ? "; a revision's checkout is not built without --build" : "");

        note_status(experiment->outcome,
                    missing.code == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
        execute_fail(experiment, command, failure);
    }
    return step_of(experiment, command, rc);
}

enum step execute_admit(struct experiment *experiment, struct command *command)
{
    const enum step step = admit(experiment, command, command);

    return step == STEP_DONE && command->server ? admit(experiment, command, command->server)
                                                : step;
}

static struct launch launch_of(const struct experiment *experiment, const struct command *command)
{
    const int64_t timeout_ns = experiment->spec->sampling.timeout_ns;
    struct launch launch = {.path = command->path,
                            .directory = command->variant->directory,
                            .arguments = &command->arguments,
                            .environment = &command->environment,
                            .streams = experiment->streams,
                            .timeout_ns = timeout_ns > 0 ? timeout_ns : 0,
                            .keep_strays = command->keep_strays,
                            .times_wakeup = command->drive != NULL,
                            .watch = command->watch,
                            .conditions = conditions_of_launch(&command->conditions)};

    /* The conditions are then the server's. */
    if (command->server)
        launch.conditions = (struct launch_conditions){0};
    if (command->output)
        launch.streams.output = command->output;
    return launch;
}

/* Output that cannot be read at the first try is a mistake in the request; later, a failure. */
static void fail_to_collect(struct experiment *experiment, const struct ended *ended, int rc,
                            const char *problem)
{
    struct benchmark *benchmark = ended->command->benchmark;

    benchmark_flag_rounds(benchmark, ended->execution.round, ended->execution.round + 1,
                          SAMPLE_FAILED);
    if (ended->process > 0) {
        execute_fail(experiment, ended->command, problem);
        return;
    }
    benchmark->failed = 1;
    text_set(&benchmark->failure, problem);
    stop_if(experiment, error_set(error_of(experiment), -rc, "`%s`: %s", benchmark->name, problem));
}

static void note_incidents(struct experiment *experiment, struct command *command,
                           const struct launched *launched, const char *failure)
{
    const struct launch_result *result = &launched->result;

    if (failure) {
        const bool was_sound = !command->benchmark->failed;

        note_status(experiment->outcome, process_status(result));
        execute_fail(experiment, command, failure);
        if (was_sound && command->benchmark->failed)
            command->benchmark->timed_out = result->timed_out;
    }
    if (result->strays && !command->leaky_executions++)
        memcpy(command->stray_name, result->stray_name, sizeof command->stray_name);
    command->suspended_executions += interrupt_take_resumption();
    if (streams_lost(launched->streams))
        experiment_notice(experiment, "the command's output is read, but cannot be passed on: %s",
                          strerror(streams_lost(launched->streams)));
}

static void record(void *context, const struct launched *launched)
{
    const struct ticket *ticket = context;
    struct experiment *experiment = ticket->experiment;
    struct command *command = ticket->command;
    struct benchmark *benchmark = command->benchmark;
    const struct launch_result *result = &launched->result;
    AUTO_FREE char *failure = launched->cut_short ? NULL
                                                  : process_failure(result, launched->streams,
                                                                    &experiment->spec->accepted);
    struct ended ended = {
        .command = command,
        .result = result,
        .captured_fd = streams_captured(launched->streams),
        .execution = process_execution(result),
        .process = (uint32_t)benchmark->execution_count,
        .flags = (ticket->round.warmup ? SAMPLE_WARMUP : 0) | (failure ? SAMPLE_FAILED : 0) |
                 (!ticket->partner && process_was_disturbed(result) ? SAMPLE_DISTURBED : 0),
    };
    struct error problem;

    ended.execution.sequence =
        ticket->second ? experiment->executions - 1 : experiment->executions++;
    ended.execution.together = ticket->partner != NULL;
    if (experiment->run->order == ORDER_TOGETHER)
        ended.execution.waited_ppm = process_waited_ppm(result, ticket->partner);
    ended.execution.block = ticket->round.block;
    ended.execution.layout = command->moved ? ticket->round.layout : 0;
    ended.execution.round = ticket->round.number;
    experiment->command_cpu_ns += process_cpu_ns(result);
    command->latest_wall_ns = result->wall_ns;
    /* Not between a hook and the command, where it would fill a cache that the hook has dropped. */
    command_inspect(command, &experiment->hashes);
    if (launched->cut_short) {
        collectors_abandon(experiment, &ended);
        return;
    }
    /* Alone it did not fail, so the two need the same port, lock or the like. */
    if (failure && ticket->partner && command->drive) {
        drive_keep_apart(experiment, command, CONDUCT_CLASH);
        return;
    }
    note_incidents(experiment, command, launched, failure);
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) = ended.execution;

    const int rc = collectors_collect(experiment, &ended, &problem);
    /* What was read of its output before an interrupt is only a part, but the command is sound. */
    if (rc < 0 && interrupt_is_overdue())
        benchmark_flag_rounds(benchmark, ended.execution.round, ended.execution.round + 1,
                              SAMPLE_FAILED);
    else if (rc < 0 && !benchmark->failed)
        fail_to_collect(experiment, &ended, rc, problem.message);
    experiment->measured |= !benchmark->failed;
}

static bool is_still_wanted(const void *context)
{
    const struct ticket *ticket = context;

    return step_of(ticket->experiment, ticket->command, 0) == STEP_DONE;
}

static enum trial judge_trial(const struct ticket *ticket, const struct launched *launched)
{
    const struct spec *spec = ticket->experiment->spec;
    struct file_watch *watch = ticket->command->watch;
    const int64_t wall_ns = launched->result.wall_ns;
    AUTO_FREE char *failure =
        process_failure(&launched->result, launched->streams, &spec->accepted);

    file_watch_read(watch);

    /* A harness does not time its start, where it meets most files for the first time. */
    const uint64_t calls = watch->repeats + (spec->kind == KIND_WRAP ? 0 : watch->count);
    const bool unharmed = !ticket->command->sample && wall_ns >= WATCHED_LONG_NS &&
                          (double)calls * WATCHED_CALL_NS <= WATCHED_SHARE_MAX * (double)wall_ns;

    /* Counters follow the usual launcher. */
    if (!watch->refused && !collector_counters.wanted(spec) &&
        (unharmed || (ticket->round.warmup && !failure)))
        return TRIAL_NONE;
    return failure || watch->refused ? TRIAL_FAILED : TRIAL_TOO_SLOW;
}

static int submit_watched(struct ticket *ticket, struct launch *launch)
{
    struct experiment *experiment = ticket->experiment;
    struct launched launched;

    if ((launch->streams.sample = ticket->command->sample))
        launch->streams.output = "pipe";

    const int rc = launcher_execute(experiment->launcher, launch, &launched, error_of(experiment));

    if (rc != 0)
        return rc;
    ticket->command->trial = launched.cut_short ? TRIAL_NONE : judge_trial(ticket, &launched);
    if (ticket->command->trial == TRIAL_NONE) {
        record(ticket, &launched);
        return 0;
    }
    experiment->command_cpu_ns += process_cpu_ns(&launched.result);
    if (text_equal(launch->streams.output, "inherit") && !ticket->command->watch->refused)
        experiment_notice(experiment, "`%s` was watched, and is executed again to be timed",
                          ticket->command->benchmark->name);
    return 0;
}

static enum step submit(struct experiment *experiment, struct command *command,
                        const struct round *round)
{
    struct launch launch = launch_of(experiment, command);
    AUTO_FREE struct ticket *ticket = xmalloc(sizeof *ticket);

    *ticket = (struct ticket){.experiment = experiment, .command = command, .round = *round};
    command_vary_environment(command, round, random_below(&experiment->random, PADDING_SPAN_BYTES));
    if (!collectors_prepare(experiment, command, false) && !command->hooks[HOOK_PREPARE])
        launch.expected_ns = command->latest_wall_ns;
    if (command->watch)
        return step_of(experiment, command, submit_watched(ticket, &launch));
    return step_of(experiment, command,
                   launcher_submit(experiment->launcher, &launch,
                                   (struct launch_listener){TAKE(ticket), is_still_wanted, record},
                                   error_of(experiment)));
}

static enum step round_hook(struct experiment *experiment, struct command *command, enum hook hook,
                            const struct round *round)
{
    AUTO_FREE char *failure = NULL;
    const enum step step = execute_hook(experiment, command, hook, round, &failure);

    if (step == STEP_FAILED)
        execute_fail(experiment, command, failure);
    return step;
}

/* If this gives STEP_DONE, close_round must follow. */
static enum step open_round(struct experiment *experiment, struct command *command,
                            const struct round *round)
{
    enum step step = step_of(experiment, command, 0);

    if (step == STEP_DONE)
        step = round_hook(experiment, command, HOOK_PREPARE, round);
    return step == STEP_DONE ? execute_admit(experiment, command) : step;
}

/* Also after a failure, as it may stop what --prepare started. */
static enum step close_round(struct experiment *experiment, struct command *command,
                             const struct round *round, enum step step)
{
    const enum step concluded = round_hook(experiment, command, HOOK_CONCLUDE, round);

    return step == STEP_DONE ? concluded : step;
}

enum step execute_for(struct experiment *experiment, struct command *command,
                      const struct round *round, const struct collection *collection)
{
    enum step step = open_round(experiment, command, round);

    if (step != STEP_DONE)
        return step;
    step =
        step_of(experiment, command, collectors_enter(experiment, command, error_of(experiment)));
    if (step == STEP_DONE && command->trial != TRIAL_FAILED)
        step = collection
                   ? collection->collector->untimed(collection->state, experiment, command, round)
                   : submit(experiment, command, round);
    collectors_leave(experiment);

    const bool again = command->trial != TRIAL_NONE;
    command->trial = TRIAL_NONE;
    step = close_round(experiment, command, round, step);
    return again && step == STEP_DONE ? execute_for(experiment, command, round, collection) : step;
}

static enum step launch_together(struct experiment *experiment,
                                 struct command *const commands[static 2],
                                 const struct round *round)
{
    struct launch launches[2];
    struct launched launched[2];

    for (size_t i = 0; i < 2; i++) {
        collectors_prepare(experiment, commands[i], true);
        command_vary_environment(commands[i], round,
                                 random_below(&experiment->random, PADDING_SPAN_BYTES));
        launches[i] = launch_of(experiment, commands[i]);
        /* Each has half a CPU, so twice the timeout. Two harnesses would mix their output. */
        launches[i].timeout_ns *= launches[i].timeout_ns < INT64_MAX / 2 ? 2 : 1;
        if (experiment->spec->kind == KIND_WRAP)
            launches[i].streams = (struct streams_request){.capture = true};
    }
    launches[1].streams.taken = launches[0].streams.output;

    const int rc =
        launchers_execute_together(experiment->sharing, launches, launched, error_of(experiment));
    for (size_t i = 0; rc == 0 && i < 2; i++)
        record(&(struct ticket){experiment, commands[i], *round, &launched[!i].result, i == 1},
               &launched[i]);
    if (commands[0]->benchmark->failed || commands[1]->benchmark->failed)
        experiment_notice(experiment, "under --order together the commands run at the same time, "
                                      "so they must not share a file or a port");
    return step_of(experiment, commands[0], rc);
}

enum step execute_together(struct experiment *experiment, struct command *const commands[static 2],
                           const struct round *round)
{
    enum step step = STEP_DONE;
    size_t opened = 0;

    while (opened < 2 && (step = open_round(experiment, commands[opened], round)) == STEP_DONE)
        opened++;
    if (opened == 2)
        step = launch_together(experiment, commands, round);
    while (opened-- > 0)
        step = close_round(experiment, commands[opened], round, step);
    return step;
}

static enum step launch_untimed(struct experiment *experiment, struct command *command,
                                const struct strlist *prefix, const struct pairs *variables,
                                struct output_sample *sample, char **out_failure)
{
    AUTO(strlist) struct strlist arguments = {0};
    AUTO(strlist) struct strlist environment = {0};
    AUTO_FREE char *tool = NULL;
    struct launch launch = launch_of(experiment, command);
    struct launched launched;
    int rc = prefix ? program_find(prefix->items[0], NULL, &tool, error_of(experiment)) : 0;

    if (prefix)
        strlist_extend(&arguments, prefix);
    strlist_extend(&arguments, &command->arguments);
    process_environment(variables, &environment);
    launch.path = tool ? tool : launch.path;
    if (prefix && __builtin_mul_overflow(launch.timeout_ns, TOOL_SLOWDOWN_MAX, &launch.timeout_ns))
        launch.timeout_ns = 0;
    launch.arguments = &arguments;
    launch.environment = &environment;
    launch.streams = (struct streams_request){
        .input = experiment->streams.input, .output = sample ? "pipe" : NULL, .sample = sample};
    if (rc == 0)
        rc = launcher_execute(experiment->launcher, &launch, &launched, error_of(experiment));
    if (stop_if(experiment, rc) == STEP_STOP || rc != 0)
        return STEP_STOP;
    experiment->command_cpu_ns += process_cpu_ns(&launched.result);
    *out_failure = process_failure(&launched.result, launched.streams, &experiment->spec->accepted);
    return *out_failure ? STEP_FAILED : STEP_DONE;
}

enum step execute_untimed(struct experiment *experiment, struct command *command,
                          const struct strlist *prefix, const struct pairs *variables,
                          char **out_failure)
{
    return launch_untimed(experiment, command, prefix, variables, NULL, out_failure);
}

enum step execute_sampled(struct experiment *experiment, struct command *command,
                          const struct pairs *variables, struct output_sample *out)
{
    AUTO_FREE char *failure = NULL;

    return launch_untimed(experiment, command, NULL, variables, out, &failure);
}
