/* An experiment: a spec while it is carried out. For the files of this folder. */
#pragma once

#include "auditor/experiment/loop/schedule.h"
#include "auditor/experiment/outcome.h"
#include "auditor/experiment/process/process.h"
#include "auditor/experiment/setup/builds.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "db/history.h"

/* See relink.h. */
struct relinking {
    struct layouts *builds;
    size_t count;
    uint32_t sets;
    bool ended;
    int64_t begun_ns; /* monotonic, before the builds */
    int64_t spent_ns, latest_set_ns;
};

struct experiment {
    /* What follows from the spec. */
    const struct spec *spec;
    const struct driver *driver; /* NULL without --drive */
    struct run *run;
    struct builds *builds;
    struct plan plan;
    struct schedule schedule;
    struct policy policy;           /* also holds the CPUs to run on */
    struct streams_request streams; /* a variant's own --output replaces its `output` */
    struct collection *collections; /* the collectors in use, ending with `{0}` */

    /* While it measures. */
    const struct observer *observer;
    struct history *history; /* for checkpoints; may be NULL */
    struct outcome *outcome; /* its `error_rc` stops the experiment */
    struct pairs variables;  /* for commands and hooks alike */
    struct holder *holder;   /* NULL without --tune */
    struct launcher *launcher;
    struct launcher *sharing[2]; /* on one CPU; NULL until variants first run together */
    /* Apart, as an interrupted --prepare is ended with all that its launcher has started. */
    struct hooks setup_hooks, round_hooks;
    struct relinking relinking;
    struct random random;
    struct pairs hashes;      /* for program_observe */
    struct strlist asked;     /* the own names that {filter} selects; none while it selects all */
    struct strset listed;     /* under --drive: the own names of all commands' benchmarks */
    char *contention;         /* why two revisions must not run at once, to follow "as"; or NULL */
    uint32_t executions;      /* timed ones, so far */
    struct progress progress; /* the latest */
    int64_t command_cpu_ns;
    int64_t start_ns, checkpoint_due_ns; /* monotonic */
    bool measured;                       /* something that is worth keeping */
    bool revised;                        /* samples were flagged since the last checkpoint */
};

/* Adds the variants and the criteria to `run`, and starts nothing. Clear it either way. */
int experiment_design(const struct spec *spec, struct run *run, struct experiment *experiment,
                      struct error *err);
void experiment_clear(struct experiment *experiment);

PRINTF_LIKE(2, 3)
static inline void experiment_notice(const struct experiment *experiment, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    experiment->observer->notice(experiment->observer->context, strbuf_text(&text));
}
