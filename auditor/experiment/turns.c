#include "auditor/experiment/turns.h"

#include <string.h>

#include "auditor/experiment/allocations.h"
#include "auditor/experiment/interrupt.h"
#include "auditor/experiment/record/output.h"
#include "auditor/experiment/record/usage.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

enum {
    PADDING_SPAN_BYTES = 4096 /* a page: every alignment of the stack is equally likely */
};

/* `rc` came from a call that was given the runner's error. */
static enum step stop_if(struct runner *runner, int rc)
{
    if (rc < 0)
        runner->trouble = rc;
    return runner->trouble || interrupt_signal() ? STEP_STOP : STEP_DONE;
}

void turns_fail(struct runner *runner, struct subject *subject, const char *failure)
{
    AUTO_FREE char *notice = xasprintf("`%s` failed: %.*s", subject->benchmark->name,
                                       (int)strcspn(failure, "\n"), failure);

    if (subject->benchmark->failed)
        return;
    subject->benchmark->failed = 1;
    text_set(&subject->benchmark->failure, failure);
    runner->observer->notice(runner->observer->context, notice);
}

static void note_status(struct runner *runner, int status)
{
    if (!runner->ending.command_status)
        runner->ending.command_status = status;
    runner->ending.program_missing |= status == STATUS_NOT_FOUND;
}

enum step turns_hook(struct runner *runner, const struct subject *subject, enum hook hook,
                     const struct turn *turn, char **out_failure)
{
    const char *script = subject->variant->hooks[hook];
    AUTO(pairs) struct pairs variables = {0};
    AUTO_FREE char *iteration = turn ? turn_iteration(turn) : NULL;
    AUTO_FREE char *failure = NULL;

    if (!script)
        return STEP_DONE;
    /* These undo what the others did, so only a further interrupt may cut them short. */
    if (hook == HOOK_CONCLUDE || hook == HOOK_CLEANUP)
        interrupt_drain();
    pairs_extend(&variables, &runner->experiment->variables);
    if (iteration)
        pairs_set(&variables, ITERATION_VARIABLE, iteration);
    const int rc = hooks_run(turn ? &runner->turn_hooks : &runner->setup_hooks, script, &variables,
                             &failure, runner->trouble ? NULL : &runner->error);
    if (failure)
        *out_failure = xasprintf("its --%s %s", hook_names[hook], failure);
    return stop_if(runner, rc) == STEP_STOP ? STEP_STOP : failure ? STEP_FAILED : STEP_DONE;
}

enum step turns_admit(struct runner *runner, struct subject *subject)
{
    struct missing_program missing = {0};

    if (!subject->path && !subject->benchmark->failed &&
        stop_if(runner, subject_admit(subject, &missing, &runner->error)) == STEP_STOP)
        return STEP_STOP;
    if (missing.code) {
        note_status(runner, missing.code == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE);
        turns_fail(runner, subject, missing.reason.message);
    }
    return subject->benchmark->failed ? STEP_FAILED : STEP_DONE;
}

static int run_added(struct runner *runner, struct streams *streams)
{
    const struct launch launch = {.timeout_ns = runner->experiment->timeout_ns,
                                  .keep_strays = runner->experiment->keep_strays};

    interrupt_take_resumption(); /* a pause between executions does no harm */
    return process_run(runner->launcher, launch, streams, &runner->error);
}

static void vary_environment(struct runner *runner, struct subject *subject,
                             const struct turn *turn)
{
    subject_vary_environment(subject, turn, random_below(&runner->random, PADDING_SPAN_BYTES));
}

void turns_run_ahead(struct runner *runner, const struct turn *turns, size_t count)
{
    size_t added = 0;

    if (!runner->spare_streams || runner->experiment->counters || interrupt_signal())
        return;
    for (; added < count; added++) {
        struct subject *subject = &runner->subjects[turns[added].variant];
        const struct variant *variant = subject->variant;

        if (variant->output || variant->hooks[HOOK_PREPARE] || variant->hooks[HOOK_CONCLUDE])
            break;
        vary_environment(runner, subject, &turns[added]);
        if (!launcher_add(runner->launcher, subject->path, &subject->arguments,
                          &subject->environment))
            break;
    }
    if (added)
        stop_if(runner, run_added(runner, runner->spare_streams));
}

/* Opens `*streams` unless they are open. A result from turns_run_ahead stands for the execution. */
static int execute(struct runner *runner, struct subject *subject,
                   const struct strlist *environment, const struct streams_request *request,
                   struct streams **streams, struct launch_result *out)
{
    int rc = *streams ? 0 : streams_open(request, streams, &runner->error);

    if (rc == 0 && !launcher_results_left(runner->launcher)) {
        launcher_add(runner->launcher, subject->path, &subject->arguments, environment);
        rc = run_added(runner, *streams);
    }
    if (rc == 0) {
        *out = launcher_take_result(runner->launcher);
        runner->command_cpu_ns += process_cpu_ns(out);
    }
    /* Not between a hook and the command, where it would fill a cache that the hook has dropped. */
    subject_inspect(subject, &runner->hashes);
    return rc;
}

static enum step count_allocations(struct runner *runner, struct subject *subject,
                                   const struct turn *turn)
{
    const struct streams_request quiet = {.input = runner->experiment->streams.input};
    AUTO(pairs) struct pairs variables = {0};
    AUTO(strlist) struct strlist environment = {0};
    AUTO_FREE char *iteration = turn_iteration(turn);
    SCOPED(allocations) allocations = NULL;
    SCOPED(streams) streams = NULL;
    struct launch_result result = {0};
    struct error reason;

    pairs_extend(&variables, &subject->variables);
    pairs_set(&variables, ITERATION_VARIABLE, iteration);
    if (allocations_begin(&subject->arguments, &variables, &allocations, &reason) < 0) {
        allocations_skip(subject->benchmark, reason.message);
        return STEP_DONE;
    }
    process_environment(&variables, &environment);
    if (stop_if(runner, execute(runner, subject, &environment, &quiet, &streams, &result)) ==
        STEP_STOP)
        return STEP_STOP;

    AUTO_FREE char *failure = process_failure(&result, streams, &runner->experiment->accepted);
    if (failure) {
        error_format(&reason, "while they were counted, it %.*s", (int)strcspn(failure, "\n"),
                     failure);
        allocations_skip(subject->benchmark, reason.message);
    } else {
        allocations_finish(allocations, subject->benchmark);
    }
    return STEP_DONE;
}

/* Output that cannot be read at the first try is a mistake in the request; later, a failure. */
static enum step record_output(struct runner *runner, struct subject *subject, struct ended *ended)
{
    const uint32_t process = ended->turn->process;
    struct error problem;
    const int rc = output_record(runner->experiment, subject, ended, runner->run, &problem);

    if (rc == 0 || subject->benchmark->failed)
        return subject->benchmark->failed ? STEP_FAILED : STEP_DONE;
    ended->flags |= SAMPLE_FAILED;
    usage_mark(subject->benchmark, process, process + 1, SAMPLE_FAILED);
    if (process > 0) {
        turns_fail(runner, subject, problem.message);
        return STEP_FAILED;
    }
    subject->benchmark->failed = 1;
    text_set(&subject->benchmark->failure, problem.message);
    error_format(&runner->error, "`%s`: %s", subject->benchmark->name, problem.message);
    return stop_if(runner, rc);
}

/* The mean, where --metric matched several times in the one process. */
static double primary_value(const struct benchmark *benchmark, uint32_t process)
{
    const struct metric *primary = benchmark_primary(benchmark);
    double sum = 0;
    size_t count = 0;

    for (size_t at = primary->count; at-- > 0 && primary->samples[at].process == process; count++)
        sum += primary->samples[at].value;
    return sum / (double)count;
}

static void tell_of_lost_output(const struct runner *runner, const struct streams *streams)
{
    if (!streams_lost(streams))
        return;
    AUTO_FREE char *notice = xasprintf("the command's output is read, but cannot be passed on: %s",
                                       strerror(streams_lost(streams)));
    runner->observer->notice(runner->observer->context, notice);
}

static enum step record(struct runner *runner, struct subject *subject, struct ended *ended,
                        const struct streams *streams)
{
    const struct launch_result *result = ended->result;
    AUTO_FREE char *failure = process_failure(result, streams, &runner->experiment->accepted);

    if (failure) {
        note_status(runner, process_status(result));
        turns_fail(runner, subject, failure);
    }
    if (result->strays && !subject->leaky_executions++)
        memcpy(subject->stray_name, result->stray_name, sizeof subject->stray_name);
    subject->suspended_executions += interrupt_take_resumption();
    ended->flags = usage_flags(ended->turn, result, failure != NULL);
    tell_of_lost_output(runner, streams);

    const enum step step = record_output(runner, subject, ended);
    usage_record(subject->benchmark, ended->turn, result, ended->flags);
    counters_read(runner->experiment->counters, subject->benchmark, ended->turn->process,
                  ended->flags);
    runner->ending.worth_keeping |= step == STEP_DONE;
    return step;
}

static enum step take_sample(struct runner *runner, struct subject *subject,
                             const struct turn *turn)
{
    const struct experiment *experiment = runner->experiment;
    struct streams_request request = experiment->streams;
    SCOPED(streams) streams = NULL;
    struct launch_result result = {0};
    struct ended ended = {.turn = turn,
                          .result = &result,
                          .started_ns = experiment->kind == KIND_WRAP ? harness_start_ns() : 0};

    if (subject->variant->output)
        request.output = subject->variant->output;
    if (streams_request_is_quiet(&request))
        streams = TAKE(runner->spare_streams);
    if (!launcher_results_left(runner->launcher))
        vary_environment(runner, subject, turn);
    counters_open(experiment->counters, launcher_pid(runner->launcher));
    const int rc = execute(runner, subject, &subject->environment, &request, &streams, &result);

    ended.captured_fd = rc == 0 ? streams_captured(streams) : -1;
    /* One that another followed had ended before any interrupt came. */
    const bool followed = rc == 0 && launcher_results_left(runner->launcher);
    if (followed || stop_if(runner, rc) == STEP_DONE) {
        const enum step step = record(runner, subject, &ended, streams);

        if (followed ||
            (streams_request_is_quiet(&request) && !result.strays && streams_untouched(streams)))
            runner->spare_streams = TAKE(streams);
        return step;
    }

    /* A command that was cut short has no time, but a harness may have finished some benchmarks. */
    counters_close(experiment->counters);
    ended.flags = usage_flags(turn, &result, false);
    if (rc == 0 && !experiment->patterns.count)
        output_record(experiment, subject, &ended, runner->run, NULL);
    return STEP_STOP;
}

enum step turns_take(struct runner *runner, const struct turn *turn, double *out_value)
{
    struct subject *subject = &runner->subjects[turn->variant];
    AUTO_FREE char *hook_failure = NULL;
    enum step step = launcher_results_left(runner->launcher) ? STEP_DONE : stop_if(runner, 0);

    if (subject->benchmark->failed)
        return STEP_FAILED;
    if (step == STEP_DONE)
        step = turns_hook(runner, subject, HOOK_PREPARE, turn, &hook_failure);
    if (step == STEP_DONE)
        step = turns_admit(runner, subject);
    if (step == STEP_DONE) {
        step = turn->purpose == PURPOSE_COUNT_ALLOCATIONS ? count_allocations(runner, subject, turn)
                                                          : take_sample(runner, subject, turn);
        /* Also after a failure, as it may stop what --prepare started. */
        const enum step concluded = turns_hook(runner, subject, HOOK_CONCLUDE, turn, &hook_failure);
        step = step == STEP_DONE ? concluded : step;
    }
    if (step == STEP_FAILED && hook_failure)
        turns_fail(runner, subject, hook_failure);
    *out_value = primary_value(subject->benchmark, turn->process);
    return step;
}
