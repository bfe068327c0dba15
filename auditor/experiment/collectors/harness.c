/* `wrap`: the benchmarks that a harness printed, or wrote to --results. */
#include <stdlib.h>

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/collectors/harvest.h"
#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "probes/harness/harness.h"

struct harness {
    int64_t started_ns; /* of the latest execution, from harness_start_ns */
    struct error
        unreadable; /* why a known harness's output gave nothing; empty if that did not happen */
};

static bool wanted(const struct spec *spec)
{
    return spec->kind == KIND_WRAP;
}

static int open_harness(struct experiment *experiment, void **out_state, struct error *err)
{
    *out_state = xcalloc(1, sizeof(struct harness));
    return harness_check_format(experiment->spec->format, err);
}

static void prepare(void *state, struct experiment *experiment, struct command *command)
{
    (void)experiment, (void)command;
    ((struct harness *)state)->started_ns = harness_start_ns();
}

static char *results_path(const struct spec *spec, const struct command *command)
{
    const struct variant *variant = command->variant;
    AUTO_FREE char *written = parameters_substitute(spec->results, &variant->parameters);
    AUTO_FREE char *path = places_fill(&command->places, written, false);

    return path_from(variant->directory, path);
}

/* Output that no reader knows is no error, unless an option promised otherwise. */
static int read_harness(struct harness *harness, const struct experiment *experiment,
                        const struct ended *ended, struct runs *out, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const struct command *command = ended->command;
    AUTO(strlist) struct strlist words = {0};
    AUTO(pairs) struct pairs variables = {0};
    AUTO_FREE char *path = results_path(spec, command);
    struct run *reported = NULL;

    pairs_extend(&variables, &command->given_variables);
    command_program(&command->words, experiment->plan.through_shell, &words, &variables);

    const struct harness_request request = {
        .format = spec->format,
        .encoding = spec->encoding,
        .column = spec->column,
        .since_ns = harness->started_ns,
        .directory = command->variant->directory,
        .target_folder = pairs_get(&variables, "CARGO_TARGET_DIR"),
        .stop = interrupt_is_overdue,
    };
    if (path)
        return harness_read_path(path, &request, out, err);

    const int rc = harness_read_output(ended->captured_fd, &request, &reported, err);
    if (rc == 0)
        runs_add(out, reported);
    if (rc == HARNESS_UNREADABLE && err)
        harness->unreadable = *err;
    if ((rc != HARNESS_UNRECOGNISED && rc != HARNESS_UNREADABLE) || spec->format || spec->column)
        return rc;
    return command->harvested
               ? error_set(err, ENOMSG, "it reported no benchmarks this time, though it did before")
               : 0;
}

/* What a harness finished before it failed is kept, though it gets no verdict. */
static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    struct command *command = ended->command;
    AUTO(runs) struct runs reported = {0};
    const int rc = read_harness(state, experiment, ended, &reported, err);

    if (rc < 0 && interrupt_is_overdue())
        experiment_notice(experiment,
                          "`%s`: its latest output was still being read, and is not kept",
                          command->benchmark->name);
    for (size_t i = 0; i < reported.count; i++) {
        harvest_add(experiment->run, reported.items[i], ended);
        command->harvested = true;
        if (reported.items[i]->status == RUN_INTERRUPTED)
            experiment->run->status = RUN_INTERRUPTED;
    }
    if (command->filtered && !interrupt_signal())
        harvest_expect(experiment->run, &experiment->asked, ended);
    /* The user reads this output with --metric, perhaps because no reader can. */
    return experiment->spec->metrics.count ? 0 : rc;
}

/* A command that was cut short has no time, but a harness may have finished some benchmarks. */
static void abandon(void *state, struct experiment *experiment, const struct ended *ended)
{
    collect(state, experiment, ended, NULL);
}

static void report_unrecognised(const struct harness *harness, const struct experiment *experiment,
                                const struct command *command)
{
    if (experiment->spec->metrics.count || command->benchmark->failed ||
        !command->benchmark->execution_count)
        return;
    if (*harness->unreadable.message)
        rule_report(rules_run, "run.unrecognised", FINDING_WARN, command->benchmark->name,
                    &experiment->run->findings, "only its wall time is kept; %s",
                    harness->unreadable.message);
    else
        rule_report(rules_run, "run.unrecognised", FINDING_INFO, command->benchmark->name,
                    &experiment->run->findings,
                    "no known harness printed this, so only its wall time is kept; `--metric "
                    "'NAME=REGEX'` takes any number that it prints");
}

static void conclude(void *state, struct experiment *experiment)
{
    struct run *run = experiment->run;
    bool keeps_process = false;

    for (size_t i = 0; i < experiment->collection_count; i++)
        keeps_process |= experiment->collections[i].collector->of_process;
    for (size_t i = 0; i < experiment->plan.count; i++)
        if (!experiment->plan.commands[i].harvested && !interrupt_signal())
            report_unrecognised(state, experiment, &experiment->plan.commands[i]);
    /* The commands' benchmarks are the run's first, in the same order. */
    for (size_t i = experiment->plan.count; i-- > 0;) {
        struct command *command = &experiment->plan.commands[i];

        if (!command->harvested)
            continue;
        /* Once {filter} selects, harvest_expect knows what is due. */
        harvest_exclude_rare(run, command->benchmark,
                             !command->filtered                  ? UINT32_MAX
                             : run->order == ORDER_TOGETHER      ? 0
                             : experiment->schedule.limits.looks ? LOOK_FIRST_ROUNDS
                                                                 : UINT32_MAX);
        harvest_share_failures(run, command->benchmark);
        if (!keeps_process && !command->benchmark->failed) {
            run_remove_benchmark(run, i);
            command->benchmark = NULL;
        }
    }
    harvest_sort(run, run->variant_count == 1 || experiment->spec->metrics.count);
}

const struct collector collector_harness = {.wanted = wanted,
                                            .open = open_harness,
                                            .close = free,
                                            .prepare = prepare,
                                            .collect = collect,
                                            .abandon = abandon,
                                            .conclude = conclude,
                                            .takes_together = true};
