/* A variant while it is measured: how it is executed, and the benchmark that it fills. */
#pragma once

#include "auditor/experiment/experiment.h"

#define ITERATION_VARIABLE "HYPERFINE_ITERATION"

struct subject {
    const struct variant *variant;
    struct benchmark *benchmark; /* the run's */
    struct strlist arguments;
    struct pairs variables;     /* over our own environment */
    struct strlist environment; /* ends with the two entries that change with every execution */
    char *path;                 /* NULL until the program has been found */
    bool inspected;
    bool harvested;            /* a harness's benchmarks stand for it */
    uint64_t leaky_executions; /* those that left a process running */
    char stray_name[16];
    uint64_t suspended_executions;
};

struct missing_program {
    int code; /* ENOENT or EACCES; 0 if it is not missing */
    struct error reason;
};

/* Adds its benchmark to the run. */
struct subject subject_make(const struct experiment *experiment, const struct variant *variant,
                            struct run *run);

/*
 * Finds the program; call it once its hooks have built it. If there is none,
 * `path` stays NULL and `out_missing` says why. Fails if a preload would have no effect.
 */
int subject_admit(struct subject *subject, struct missing_program *out_missing, struct error *err);

/* Records what the program is, if it has been found; once. This reads it into the page cache. */
void subject_inspect(struct subject *subject, struct pairs *hashes);

/* The value of ITERATION_VARIABLE, for the caller to free. */
char *turn_iteration(const struct turn *turn);

/* Sets the iteration, and grows the environment by `padding_bytes`. */
void subject_vary_environment(struct subject *subject, const struct turn *turn,
                              size_t padding_bytes);

void subject_clear(struct subject *subject);
