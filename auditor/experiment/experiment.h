/* An experiment, as `run` and `wrap` describe it. */
#pragma once

#include "auditor/experiment/loop/schedule.h"
#include "auditor/experiment/plan/plan.h"
#include "auditor/experiment/process/process.h"
#include "auditor/rules/policy.h"
#include "probes/counters/counters.h"
#include "probes/harness/pattern.h"

struct experiment {
    enum run_kind kind; /* KIND_WRAP keeps the numbers that a harness prints */
    struct plan plan;
    struct schedule schedule;
    struct policy policy; /* also holds the CPUs to run on */
    bool aslr_off;
    bool tune;
    bool keep_strays;
    int64_t timeout_ns; /* of one execution; 0: none */
    struct accepted_exits accepted;
    struct streams_request streams; /* a variant's own --output replaces its `output` */
    struct pairs variables;         /* for commands and hooks alike */
    struct patterns patterns;
    struct counters *counters; /* may be NULL */
    const char *results;       /* the file that the harness writes; NULL: read its output */
    const char *format;        /* of those results; NULL: by their content */
};

/* Told what happens, only ever between executions. */
struct observer {
    void *context;
    void (*progress)(void *context, const struct progress *progress);
    void (*notice)(void *context, const char *text);
};

/* How an experiment ended, beyond what its run records. */
struct ending {
    int command_status;   /* a shell's status for the first command that failed; else 0 */
    bool program_missing; /* most likely a typo */
    bool refused;         /* the audit reached --fail-on, and nothing was started */
    bool worth_keeping;   /* false if it was refused, or broke down before it measured anything */
};

/* Equal for experiments on the same commands, however often they are run. */
struct digest experiment_digest(const struct experiment *experiment);

void experiment_clear(struct experiment *experiment);
