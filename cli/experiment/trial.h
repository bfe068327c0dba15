/* One experiment carried out for a verb: lock the machine, conduct it, analyse it, store it. */
#pragma once

#include "cli/experiment/options.h"
#include "db/history.h"

/* Fill in the first two. */
struct trial {
    const struct invocation *call;
    const struct experiment_options *options;
    struct experiment experiment;
    struct criteria criteria;
    struct run *run; /* analysed, once the trial has been performed */
    struct ending ending;
    bool stored;
    int trouble; /* a negative errno that came too late to stop the result being shown, or 0 */
    struct error error;
};

/* Checks the options, and starts nothing. */
int trial_design(struct trial *trial, enum run_kind kind, struct error *err);

/* `history` may be NULL. It fails only if there is nothing to show. */
int trial_perform(struct trial *trial, struct history *history, const char *project,
                  struct error *err);

/*
 * What a verb returns after showing the result: the status for an interrupt, a refusal or a failed
 * command, or the late trouble. EXIT_DONE leaves it to the verdict.
 */
int trial_status(const struct trial *trial, bool passes_status, struct error *err);

void trial_clear(struct trial *trial);
