#include "auditor/experiment/collectors/profiled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "auditor/stats/describe.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/allocator.h"

enum {
    COUNTS_MIN = 3, /* the fewest equal rounds that give a verdict */
    COUNTS_MAX = 10,
    DROPPED_MAX = 4,
};

#define COUNTING_BUDGET_NS (30 * NS_PER_S) /* a variant, for the rounds beyond the least */
#define STEADY_PART 0.1                    /* of the threshold */

static int64_t busy_ns(const struct command *command)
{
    const struct metric *cpu = benchmark_find_metric(command->benchmark, METRIC_CPU);
    const double cpu_ns = cpu && cpu->count ? cpu->samples[cpu->count - 1].value : 0;

    return (int64_t)fmax((double)command->latest_wall_ns, cpu_ns);
}

static bool is_go(const struct command *command)
{
    return text_equal(facts_text(command->variant->facts, FACT_PROGRAM_ALLOCATOR), ALLOCATOR_GO);
}

static int64_t children_cpu_ns(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return clock_cpu_ns(&usage);
}

/* The profiler's own account of a failure names the cause better than the exit status does. */
static char *read_round(struct profiled *profiled, const struct profiler *profiler,
                        const char *folder, const char *failure, const char *project)
{
    struct recordings *rounds = &profiled->rounds;
    struct error problem;
    const int rc = profiler->read(folder, ARRAY_PUSH(rounds->items, rounds->count), &problem);

    if (rc == -EAGAIN && profiled->dropped++ < DROPPED_MAX) {
        costs_clear(&rounds->items[--rounds->count]);
        return NULL;
    }
    if (project)
        costs_locate(&rounds->items[rounds->count - 1], project);
    if (failure && rc != -ENOTSUP && rc != -EAGAIN)
        return xasprintf("under %s it %.*s", profiler->name, (int)strcspn(failure, "\n"), failure);
    return rc < 0 ? xstrdup(problem.message) : NULL;
}

enum step profiled_execute(struct profiled *profiled, const struct profiler *profiler,
                           struct experiment *experiment, struct command *command,
                           const struct round *round)
{
    const int64_t start_ns = clock_monotonic_ns();
    AUTO(temporary) struct temporary folder = {0};
    AUTO(pairs) struct pairs variables = {0};
    AUTO(strlist) struct strlist prefix = {0};
    AUTO_FREE char *failure = NULL;
    struct dumps *dumps = NULL;
    struct error problem;

    if (!profiled->problem &&
        (temporary_make(&folder, &problem) < 0 ||
         (profiler->keep && profiler->keep(folder.path, &dumps, &problem) < 0)))
        profiled->problem = xstrdup(problem.message);
    if (profiled->problem)
        return STEP_DONE;
    pairs_extend(&variables, &command->variables);
    pairs_set(&variables, ITERATION_VARIABLE, round_iteration(round).text);
    if (profiler->pin)
        profiler->pin(&variables);
    profiler->prefix(&(struct recording){folder.path, busy_ns(command), experiment->spec->profile,
                                         is_go(command)},
                     &prefix);

    const enum step step = execute_untimed(experiment, command, &prefix, &variables, &failure);
    const char *miscount = dumps ? dumps_finish(dumps) : NULL;
    if (step == STEP_STOP)
        return STEP_STOP;
    /* The CPU time of the program that reads the recording must not count as noise. */
    experiment->command_cpu_ns -= children_cpu_ns();
    profiled->problem = read_round(profiled, profiler, folder.path, failure,
                                   experiment->spec->profile ? command->places.tree : NULL);
    if (!profiled->problem)
        profiled->problem = xstrdup(miscount);
    experiment->command_cpu_ns += children_cpu_ns();
    profiled->spent_ns += clock_monotonic_ns() - start_ns;
    return STEP_DONE;
}

double profiled_spread(const struct profiled *profiled)
{
    double least = INFINITY, most = 0;

    for (size_t i = 0; i < profiled->rounds.count; i++) {
        least = fmin(least, profiled->rounds.items[i].total);
        most = fmax(most, profiled->rounds.items[i].total);
    }
    return relative_change(most, least);
}

bool profiled_wants_count(const struct profiled *profiled, double threshold)
{
    const size_t count = profiled->rounds.count;

    return !profiled->problem &&
           (count < COUNTS_MIN || (count < COUNTS_MAX && profiled->spent_ns < COUNTING_BUDGET_NS &&
                                   profiled_spread(profiled) > STEADY_PART * threshold));
}

void profiled_clear(struct profiled *profiled)
{
    recordings_clear(&profiled->rounds);
    free(profiled->problem);
}
