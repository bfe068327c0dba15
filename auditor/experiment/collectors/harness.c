/* `wrap`: the benchmarks that a harness printed, or wrote to --results, gathered in one run. */
#include <math.h>
#include <stdlib.h>

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/plan/parameters.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/rules/rule.h"
#include "core/base/files.h"
#include "core/base/mask.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

struct harness {
    int64_t started_ns;      /* of the latest execution, from harness_start_ns */
    struct error unreadable; /* why a known harness's output gave nothing; else empty */
};

static bool wanted(const struct spec *spec)
{
    return spec->kind == KIND_WRAP;
}

static int open_harness(void *state, struct experiment *experiment, struct error *err)
{
    (void)state;
    return harness_check_format(experiment->spec->format, err);
}

static void prepare(void *state, struct experiment *experiment, struct command *command,
                    bool together)
{
    (void)experiment, (void)command, (void)together;
    ((struct harness *)state)->started_ns = harness_start_ns();
}

static char *full_name(const struct run *run, const char *own_name, const struct variant *variant)
{
    AUTO_FREE char *masked = mask_text(own_name);

    return run->variant_count > 1 || text_equal(masked, variant->name)
               ? xasprintf("%s [%s]", masked, variant->name)
               : TAKE(masked);
}

static struct benchmark *destination(struct run *run, const struct benchmark *reported,
                                     const struct benchmark *command)
{
    AUTO_FREE char *name = full_name(run, reported->name, command->variant);
    struct benchmark *benchmark = run_find_benchmark(run, name);

    if (benchmark)
        return benchmark;
    benchmark = run_benchmark(run, name);
    benchmark->own_name = xstrdup(reported->name);
    benchmark->variant = command->variant;
    benchmark->warmup.declared_iterations = reported->warmup.declared_iterations;
    pairs_extend(&benchmark->parameters, &reported->parameters);
    pairs_extend(&benchmark->parameters, &command->parameters);
    facts_extend(benchmark->workload, reported->workload);
    for (size_t i = 0; i < command->workload->count; i++) {
        const struct fact *fact = &command->workload->items[i];

        /* The harness knows its runtime better than a look at `cargo` or `java` does. */
        if (!facts_find(reported->workload, fact->key) ||
            text_equal(fact->key, fact_catalogue[FACT_PROGRAM_COMMAND].key))
            facts_put(benchmark->workload, fact);
    }
    return benchmark;
}

/* Returns how many processes the samples came from. */
static uint32_t add_metric(struct benchmark *benchmark, const struct metric *reported,
                           const char *name, uint32_t flags)
{
    struct metric *metric =
        benchmark_metric(benchmark, name, reported->unit, reported->higher_is_better);
    uint32_t processes = 0;

    if (!text_equal(metric->unit, reported->unit) ||
        metric->higher_is_better != reported->higher_is_better) {
        text_set(&benchmark->obstacle, "changed its unit from one round to another");
        return 0;
    }
    metric->summary_only |= reported->summary_only;
    metric->resolution = fmax(metric->resolution, reported->resolution);
    if (!metric->note)
        metric->note = xstrdup(reported->note);
    for (size_t i = 0; i < reported->count; i++) {
        const struct sample *sample = &reported->samples[i];

        metric_add(metric, sample->value, (uint32_t)benchmark->execution_count + sample->process,
                   sample->flags | flags);
        processes = sample->process >= processes ? sample->process + 1 : processes;
    }
    return processes;
}

/*
 * What a figure from a shared CPU is kept as; NULL if sharing spoils it. Allocations per iteration
 * can vary with the number of iterations, which only several rounds show.
 */
static const char *name_together(const struct metric *metric)
{
    if (text_equal(metric->name, METRIC_CPU_TIME))
        return METRIC_CPU_TOGETHER;
    return metric_spec(metric->name)->group == GROUP_HEAP ? metric->name : NULL;
}

static void add_benchmark(struct run *run, const struct benchmark *reported,
                          const struct ended *ended)
{
    struct benchmark *benchmark = destination(run, reported, ended->command->benchmark);
    uint32_t processes = 1;

    for (size_t i = 0; i < reported->metric_count; i++) {
        const struct metric *metric = reported->metrics[i];
        const char *name = ended->execution.together ? name_together(metric) : metric->name;
        const uint32_t seen =
            name ? add_metric(benchmark, metric, name, ended->flags & SAMPLE_WARMUP) : 0;

        processes = seen > processes ? seen : processes;
    }
    while (processes--)
        *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) = ended->execution;
    benchmark->failed += reported->failed;
    if (!benchmark->failure)
        benchmark->failure = xstrdup(reported->failure);
    if (!benchmark->obstacle)
        benchmark->obstacle = xstrdup(reported->obstacle);
}

/* Any round may be the first to show it, and each later one may repeat it. */
static void add_finding(struct run *run, struct finding finding, const struct benchmark *command)
{
    AUTO_FREE char *name =
        finding.benchmark ? full_name(run, finding.benchmark, command->variant) : NULL;

    finding.benchmark = name;
    for (size_t i = 0; i < run->findings.count; i++)
        if (text_equal(run->findings.items[i].id, finding.id) &&
            text_equal(run->findings.items[i].benchmark, name))
            return;
    findings_put(&run->findings, &finding);
}

/* The processes of `reported` are numbered on from those that the run already has. */
static void harvest_add(struct run *run, const struct run *reported, const struct ended *ended)
{
    if (!run->format)
        run->format = xstrdup(reported->format);
    for (size_t i = 0; i < reported->findings.count; i++)
        add_finding(run, reported->findings.items[i], ended->command->benchmark);
    for (size_t i = 0; i < reported->benchmark_count; i++)
        add_benchmark(run, reported->benchmarks[i], ended);
}

/* After that: a benchmark with one of these own names that it did not report gets no verdict. */
static void harvest_expect(struct run *run, const struct strlist *names, const struct ended *ended)
{
    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *name = full_name(run, names->items[i], ended->command->variant);
        struct benchmark *benchmark = run_find_benchmark(run, name);

        if (benchmark && benchmark->executions[benchmark->execution_count - 1].sequence !=
                             ended->execution.sequence)
            text_set(&benchmark->obstacle, "was asked for through {filter}, and is missing");
    }
}

static uint32_t rounds_of(const struct benchmark *benchmark)
{
    uint32_t rounds = 0;

    for (size_t i = 0; i < benchmark->execution_count; i++)
        rounds += !i || benchmark->executions[i].round != benchmark->executions[i - 1].round;
    return rounds;
}

/* One that most rounds lacked gets none either. It was due in `rounds_max` of them at most. */
static void harvest_exclude_rare(struct run *run, const struct benchmark *command,
                                 uint32_t rounds_max)
{
    const uint32_t played = rounds_of(command),
                   expected = played < rounds_max ? played : rounds_max;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (benchmark->variant == command->variant && !benchmark->obstacle &&
            2 * rounds_of(benchmark) < expected)
            benchmark->obstacle =
                xasprintf("was reported in only %u of %u rounds", rounds_of(benchmark), played);
    }
}

/* What a failed command reported has failed too; a reported failure is its obstacle. */
static void harvest_share_failures(struct run *run, struct benchmark *command)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (benchmark == command || benchmark->variant != command->variant)
            continue;
        if (benchmark->failed) {
            text_set(&command->obstacle, "reported failures, and a failure is never ranked");
        } else if (command->failed) {
            benchmark->failed = command->failed;
            text_set(&benchmark->failure, "the command that reported it failed");
        }
    }
}

struct ranked {
    struct benchmark *benchmark;
    size_t name, variant;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *x = a, *y = b;

    if (x->name != y->name)
        return x->name < y->name ? -1 : 1;
    return (x->variant > y->variant) - (x->variant < y->variant);
}

/* Puts the benchmarks of one own name together, in the order of their variants. */
static void harvest_sort(struct run *run, const struct strlist *listed, bool commands_first)
{
    AUTO_FREE struct ranked *ranks = xcalloc(run->benchmark_count, sizeof *ranks);
    AUTO(strset) struct strset names = {0};

    for (size_t i = 0; i < listed->count; i++)
        strset_add(&names, listed->items[i]);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        ranks[i] = (struct ranked){benchmark,
                                   benchmark->own_name ? 1 + strset_add(&names, benchmark->own_name)
                                   : commands_first    ? 0
                                                       : SIZE_MAX,
                                   benchmark->variant->position};
    }
    qsort(ranks, run->benchmark_count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < run->benchmark_count; i++)
        run->benchmarks[i] = ranks[i].benchmark;
}

static char *results_path(const struct spec *spec, const struct command *command)
{
    const struct variant *variant = command->variant;
    AUTO_FREE char *written = parameters_substitute(spec->results, &variant->parameters);
    AUTO_FREE char *path = places_fill(&command->places, written, false);

    return command->drive ? xstrdup(command->drive->results) : path_from(variant->directory, path);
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
        .target_folder =
            command->drive ? command->drive->output : pairs_get(&variables, "CARGO_TARGET_DIR"),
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
    struct ended known = *ended;
    int rc = read_harness(state, experiment, ended, &reported, err);

    if (command->drive)
        rc = drive_sift(experiment, &known, &reported, rc, err);
    if (rc < 0 && interrupt_is_overdue())
        experiment_notice(experiment,
                          "`%s`: its latest output was still being read, and is not kept",
                          command->benchmark->name);
    for (size_t i = 0; i < reported.count; i++) {
        harvest_add(experiment->run, reported.items[i], &known);
        command->harvested = true;
        if (reported.items[i]->status == RUN_INTERRUPTED)
            experiment->run->status = RUN_INTERRUPTED;
    }
    if (command->filtered && (reported.count || !command->drive) && !interrupt_signal())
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
        rule_report("run.unrecognised", FINDING_WARN, command->benchmark->name,
                    &experiment->run->findings, "only its wall time is kept; %s",
                    harness->unreadable.message);
    else
        rule_report("run.unrecognised", FINDING_INFO, command->benchmark->name,
                    &experiment->run->findings,
                    "no known harness printed this, so only its wall time is kept; `--metric "
                    "'NAME=REGEX'` takes any number that it prints");
}

static void conclude(void *state, struct experiment *experiment)
{
    struct run *run = experiment->run;
    bool keeps_process = false;

    for (const struct collection *one = experiment->collections; one->collector; one++)
        keeps_process |= one->collector->of_process;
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
                             !command->filtered                               ? UINT32_MAX
                             : run->order == ORDER_TOGETHER || command->drive ? 0
                             : experiment->schedule.limits.looks              ? LOOK_FIRST_ROUNDS
                                                                              : UINT32_MAX);
        harvest_share_failures(run, command->benchmark);
        if (!keeps_process && !command->benchmark->failed) {
            run_remove_benchmark(run, i);
            command->benchmark = NULL;
        }
    }
    harvest_sort(run, &experiment->listed.list,
                 run->variant_count == 1 || experiment->spec->metrics.count);
}

const struct collector collector_harness = {.wanted = wanted,
                                            .state_size = sizeof(struct harness),
                                            .open = open_harness,
                                            .prepare = prepare,
                                            .collect = collect,
                                            .abandon = abandon,
                                            .conclude = conclude,
                                            .takes_together = true};
