/* --counters: performance counters, opened afresh on the launcher for each execution. */
#include "probes/counters/counters.h"
#include "auditor/experiment/collectors/collector.h"

static bool wanted(const struct spec *spec)
{
    return spec->counters.count > 1 ||
           (spec->counters.count && !strlist_contains(&spec->counters, "none"));
}

static int open_counters(void *state, struct experiment *experiment, struct error *err)
{
    return counters_init(state, &experiment->spec->counters, &perf_kernel_live, err);
}

static void close_counters(void *state)
{
    counters_clear(state);
}

static void declare(void *state, struct benchmark *benchmark)
{
    counters_declare(state, benchmark);
}

static int begin(void *state, struct experiment *experiment, struct error *err)
{
    const struct counters *counters = state;

    (void)err;
    if (counters->notice)
        experiment_notice(experiment, "%s", counters->notice);
    for (size_t i = 0; i < experiment->plan.count; i++)
        counters_describe(state, experiment->plan.commands[i].benchmark->workload);
    return 0;
}

static void prepare(void *state, struct experiment *experiment, struct command *command,
                    bool together)
{
    (void)command, (void)together;
    counters_open(state, launcher_pid(experiment->launcher));
}

static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    (void)experiment, (void)err;
    counters_read(state, ended->command->benchmark, ended->process, ended->flags);
    return 0;
}

const struct collector collector_counters = {.wanted = wanted,
                                             .state_size = sizeof(struct counters),
                                             .open = open_counters,
                                             .close = close_counters,
                                             .declare = declare,
                                             .begin = begin,
                                             .prepare = prepare,
                                             .collect = collect,
                                             .of_process = true};
