/* The executor for real commands: it starts them, and records them in a run. */
#pragma once

#include "auditor/experiment/process/hooks.h"
#include "auditor/experiment/subject.h"
#include "core/base/random.h"
#include "db/history.h"

struct runner {
    const struct experiment *experiment;
    const struct observer *observer;
    struct history *history; /* for checkpoints; may be NULL */
    struct run *run;
    struct subject *subjects; /* one a variant */
    struct launcher *launcher;
    struct streams
        *spare_streams; /* opening them anew would be a good part of a short sample's cost */
    /* Apart, as an interrupted --prepare is ended with all that its launcher has started. */
    struct hooks setup_hooks, turn_hooks;
    struct random random;
    struct pairs hashes; /* for program_observe */
    int64_t command_cpu_ns;
    int64_t start_ns, checkpoint_ns; /* monotonic */
    bool revised;                    /* samples were flagged since the last checkpoint */
    struct ending ending;
    int trouble; /* the negative errno that stopped the experiment, or 0 */
    struct error error;
};

/* Fails, before anything has run, on what is sure to spoil the experiment. */
int runner_new(const struct experiment *experiment, const struct observer *observer,
               struct history *history, struct run *run, struct runner **out, struct error *err);
void runner_free(struct runner *runner);
DEFINE_SCOPED(runner);

struct executor runner_executor(struct runner *runner);
