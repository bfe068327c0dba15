/* What an experiment leaves for its caller. */
#pragma once

#include <stdlib.h>

#include "core/base/error.h"
#include "core/model/run.h"

/* `{0}` is empty. */
struct outcome {
    struct run *run; /* analysed and judged */
    bool stored;
    struct runs earlier;        /* the base of its judgement against earlier runs */
    struct findings refusals;   /* those that reached --fail-on, so that nothing was started */
    struct strlist given_names; /* of the variants, as hyperfine's files have them */
    int command_status;         /* a shell's status for the first command that failed; else 0 */
    char *broken_revision;      /* after BUILD_FAILED: its name, if there are revisions */
    bool program_missing;       /* most likely a typo */
    int error_rc; /* a negative errno that came too late to stop the result being shown, or 0 */
    struct error error;
};

static inline void outcome_clear(struct outcome *outcome)
{
    runs_clear(&outcome->earlier);
    run_free(outcome->run);
    free(outcome->broken_revision);
    findings_clear(&outcome->refusals);
    strlist_clear(&outcome->given_names);
    *outcome = (struct outcome){0};
}
