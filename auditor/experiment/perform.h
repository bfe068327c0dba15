/* From a spec to a stored run. */
#pragma once

#include "auditor/analysis/comparison/compare.h"
#include "auditor/experiment/observer.h"
#include "auditor/experiment/spec.h"
#include "db/history.h"

/* `{0}` is empty. */
struct outcome {
    struct run *run; /* analysed; it holds the gate's answer under --gate */
    bool stored;
    /* With --baseline, or with the previous run of a lone harness; else NULL. */
    struct run_comparison *against;
    struct runs earlier;        /* its base */
    struct findings refusals;   /* those that reached --fail-on, so that nothing was started */
    struct strlist given_names; /* of the variants, as hyperfine's files have them */
    int command_status;         /* a shell's status for the first command that failed; else 0 */
    char *broken_revision;      /* after BUILD_FAILED: its name, if there are revisions */
    bool program_missing;       /* most likely a typo */
    int trouble; /* a negative errno that came too late to stop the result being shown, or 0 */
    struct error error;
};

/* Refuses options that contradict each other or cannot work. It starts nothing. */
int spec_check(const struct spec *spec, struct error *err);

/* The same, and gives the number of its variants. */
int spec_count_variants(const struct spec *spec, size_t *out, struct error *err);

/*
 * Locks the machine, tunes and audits it, measures, analyses, judges and stores. `history` may be
 * NULL under --no-store without --baseline. It fails only if there is nothing to show; clear `out`
 * either way.
 */
int experiment_perform(const struct spec *spec, const struct observer *observer,
                       struct history *history, struct outcome *out, struct error *err);

void outcome_clear(struct outcome *outcome);
