/* --count-instructions: the instructions of a few untimed executions, counted by Valgrind. */
#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/collectors/profiled.h"
#include "core/base/text.h"

/* Its name where hardware or the command supplies `instructions`. */
#define METRIC_SIMULATED "simulated_instructions"

/* A smaller spread comes from the stack's alignment or a pid's digits, and gets no note. */
#define SPREAD_TOLD_FROM 0.0005

struct counting {
    struct profiled *variants;
    size_t count;
    bool printed;      /* a --metric has the name `instructions` */
    char *unavailable; /* why nothing can be counted; or NULL */
    bool announced;
    bool again; /* a variant of the latest round wants another */
};

static bool names_instructions(const char *text)
{
    const char *rest = text ? text_after(text, METRIC_INSTRUCTIONS) : NULL;

    return rest && strchr(":=", *rest);
}

static bool are_printed(const struct spec *spec)
{
    for (size_t i = 0; i < spec->metrics.count; i++)
        if (names_instructions(spec->metrics.items[i]))
            return true;
    return false;
}

bool instructions_decide(const struct spec *spec)
{
    return names_instructions(spec->gate.by);
}

static bool wanted(const struct spec *spec)
{
    return spec->count_instructions || instructions_decide(spec);
}

/* Whether counters or a harness supply the metric shows only in the timed rounds. */
bool instructions_replace_time(const struct spec *spec)
{
    return instructions_decide(spec) && !are_printed(spec) && !collector_counters.wanted(spec) &&
           spec->kind != KIND_WRAP;
}

static int open_counting(void *state, struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    struct counting *counting = state;
    struct error problem;

    counting->count = experiment->plan.count;
    counting->variants = xcalloc(counting->count, sizeof *counting->variants);
    counting->printed = are_printed(spec);
    if (profiler_valgrind.check(&problem) < 0)
        counting->unavailable = xstrdup(problem.message);
    if (counting->unavailable && instructions_replace_time(spec))
        return error_set(err, ENOENT, "--by %s: %s; `--counters instructions` counts in hardware",
                         spec->gate.by, counting->unavailable);
    return 0;
}

static void close_counting(void *state)
{
    struct counting *counting = state;

    for (size_t i = 0; i < counting->count; i++)
        profiled_clear(&counting->variants[i]);
    free(counting->variants);
    free(counting->unavailable);
}

static void declare(void *state, struct benchmark *benchmark)
{
    if (!((const struct counting *)state)->printed)
        benchmark_metric(benchmark, METRIC_INSTRUCTIONS, UNIT_SIMULATED, false);
}

static bool is_supplied(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *metric =
            benchmark_find_metric(run->benchmarks[i], METRIC_INSTRUCTIONS);

        if (metric && metric->count && !text_equal(metric->unit, UNIT_SIMULATED))
            return true;
    }
    return false;
}

static bool is_needed(const struct experiment *experiment)
{
    return experiment->spec->count_instructions || !is_supplied(experiment->run);
}

static bool wants_round(void *state, const struct experiment *experiment, uint32_t number)
{
    struct counting *counting = state;
    const bool again = counting->again;

    counting->again = false;
    return number ? again : is_needed(experiment);
}

static enum step count(void *state, struct experiment *experiment, struct command *command,
                       const struct round *round)
{
    struct counting *counting = state;
    struct profiled *counted = &counting->variants[command->variant->position];
    const char *obstacle = command->harvested
                               ? "a harness picks how much work it does; give it a fixed number "
                                 "of iterations, and use `benchvet run`"
                               : counting->unavailable;

    if (!counting->announced)
        experiment_notice(experiment, "%s%s",
                          obstacle ? "instructions are not counted: " : "counting instructions ",
                          obstacle ? obstacle : "under Valgrind, which is many times slower");
    counting->announced = true;
    if (obstacle)
        text_set(&counted->problem, obstacle);

    const enum step step =
        profiled_execute(counted, &profiler_valgrind, experiment, command, round);
    counting->again |= profiled_wants_count(counted, experiment->run->criteria.threshold);
    return step;
}

static void add_samples(const struct profiled *counted, struct metric *metric)
{
    /* --counters may have left it without samples, in the unit of the hardware's counts. */
    text_set(&metric->unit, UNIT_SIMULATED);
    text_set(&metric->note, NULL);
    if (counted->problem) {
        metric->note = xasprintf("not measurable: %s", counted->problem);
        return;
    }
    for (size_t i = 0; i < counted->rounds.count; i++)
        metric_add(metric, counted->rounds.items[i].total, (uint32_t)i, 0);
    if (profiled_spread(counted) >= SPREAD_TOLD_FROM)
        metric->note = xasprintf("not steady: %zu counts lie %s apart, as with threads, timers or "
                                 "random seeds",
                                 metric->count, format_percent(profiled_spread(counted)).text);
}

/* The samples are added last, or a later block would mark them as its warmup. */
static void conclude(void *state, struct experiment *experiment)
{
    const struct counting *counting = state;
    const char *name = is_supplied(experiment->run) ? METRIC_SIMULATED : METRIC_INSTRUCTIONS;

    for (size_t i = 0; i < counting->count; i++)
        if (counting->variants[i].problem || counting->variants[i].rounds.count)
            add_samples(&counting->variants[i],
                        benchmark_metric(experiment->plan.commands[i].benchmark, name,
                                         UNIT_SIMULATED, false));
}

const struct profiled *instructions_counted(const struct experiment *experiment, size_t variant)
{
    for (const struct collection *one = experiment->collections; one->collector; one++)
        if (one->collector == &collector_instructions && is_needed(experiment) &&
            !experiment->plan.commands[variant].harvested)
            return &((const struct counting *)one->state)->variants[variant];
    return NULL;
}

const struct collector collector_instructions = {.wanted = wanted,
                                                 .state_size = sizeof(struct counting),
                                                 .open = open_counting,
                                                 .close = close_counting,
                                                 .declare = declare,
                                                 .untimed = count,
                                                 .wants_round = wants_round,
                                                 .conclude = conclude};
