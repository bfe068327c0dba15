/* Collectors: each gets metrics from a timed execution, or from an extra untimed one. */
#pragma once

#include "auditor/experiment/experiment.h"

/* A timed execution that has just ended. */
struct ended {
    struct command *command;
    const struct launch_result *result;
    int captured_fd; /* its output, if that is captured */
    struct execution execution;
    uint32_t process; /* its number in the command's benchmark */
    uint32_t flags;   /* for its samples */
};

/* One row of the table in collectors.c. Any field may be left out. */
struct collector {
    bool (*wanted)(const struct spec *spec); /* NULL is always */
    size_t state_size; /* of the `state` that each call gets, zeroed at first */
    /* Checks its options, and starts nothing. */
    int (*open)(void *state, struct experiment *experiment, struct error *err);
    void (*close)(void *state);
    /* Adds the metrics that it may fill, still empty, so that --by can be checked beforehand. */
    void (*declare)(void *state, struct benchmark *benchmark);
    /* Once, under the lock, when the commands have their benchmarks and none has run. */
    int (*begin)(void *state, struct experiment *experiment, struct error *err);

    /* After --prepare. It may fail the variant; an error ends the experiment. */
    int (*enter)(void *state, struct experiment *experiment, struct command *command,
                 struct error *err);
    /* Before --conclude, however that and the execution went. */
    void (*leave)(void *state, struct experiment *experiment);

    /* Just before a timed execution. */
    void (*prepare)(void *state, struct experiment *experiment, struct command *command,
                    bool together);
    /* After it. An error fails the variant; at its first execution, the experiment. */
    int (*collect)(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err);
    /* Instead, if an interrupt cut it short. */
    void (*abandon)(void *state, struct experiment *experiment, const struct ended *ended);

    /*
     * After the timed rounds, inside their --setup, and between --prepare and --conclude: one
     * variant's part in an extra round, through execute_untimed. Its rounds are numbered from 0. It
     * gives STEP_DONE or STEP_STOP.
     */
    enum step (*untimed)(void *state, struct experiment *experiment, struct command *command,
                         const struct round *round);
    bool (*wants_round)(void *state, const struct experiment *experiment, uint32_t number);

    /* After all rounds and before the analysis, in the reverse order of the table. */
    void (*conclude)(void *state, struct experiment *experiment);

    bool declares_first; /* its metrics are in every command, even in one that never ran */
    bool takes_together; /* the others are not told of executions that share a CPU */
    bool of_process; /* its metrics keep a harness's process in the run, beside its benchmarks */
};

extern const struct collector collector_drive, collector_harness, collector_patterns,
    collector_usage, collector_counters, collector_allocations, collector_profile,
    collector_instructions, collector_server, collector_own_code, collector_output,
    collector_suspected_allocations, collector_size;

/* Whether --by names the size of the programs, so that the timed rounds decide nothing. */
bool size_decides(const struct spec *spec);

/* Refuses --server without what it needs, and with what would describe the load generator. */
int server_check_options(const struct spec *spec, struct error *err);

/*
 * After a driven execution, whose reading gave `rc`. It takes the names from a listing. Otherwise
 * it leaves only the benchmark that was asked for in `reported`, and completes the execution.
 */
int drive_sift(struct experiment *experiment, struct ended *ended, struct runs *reported, int rc,
               struct error *err);

/* The benchmark that the command is driven to takes turns from now on, for that conduct. */
void drive_keep_apart(struct experiment *experiment, const struct command *command,
                      enum conduct conduct);

/* A collector in use. */
struct collection {
    const struct collector *collector;
    void *state;
};

/* Opens those that the spec wants. Refuses a --by that none of them will measure. */
int collectors_open(struct experiment *experiment, struct error *err);
void collectors_close(struct experiment *experiment);

/* These call each open collector. collectors_prepare returns whether any had something to do. */
int collectors_begin(struct experiment *experiment, struct error *err);
int collectors_enter(struct experiment *experiment, struct command *command, struct error *err);
void collectors_leave(struct experiment *experiment);
bool collectors_prepare(struct experiment *experiment, struct command *command, bool together);
int collectors_collect(struct experiment *experiment, const struct ended *ended, struct error *err);
void collectors_abandon(struct experiment *experiment, const struct ended *ended);
void collectors_conclude(struct experiment *experiment);
