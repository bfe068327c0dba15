/* The privileged side of `run --tune`: see holder.h for the other. */
#pragma once

#include "auditor/tune/knobs.h"
#include "auditor/tune/request.h"

/* What it reports, a line each: any notes, then "tuned", later "restored"; or an error. */
#define HOLD_NOTE "note "
#define HOLD_TUNED "tuned"
#define HOLD_RESTORED "restored"
#define HOLD_ERROR "error "

/* The one thing that it is told, as "switch turbo=off". It answers "tuned" again. */
#define HOLD_SWITCH "switch "

/*
 * Tunes, waits until `lifeline_fd` ends or SIGTERM comes, and restores. Whatever else than a
 * switch arrives on the lifeline is discarded. It leaves nearly all signals blocked: the process
 * should end afterwards. Gives 0; or 1 after a failure that it has reported; or a negative errno if
 * it could not.
 */
int hold_serve(const struct tune_target *target, const struct tune_request *request,
               int lifeline_fd, int report_fd, struct error *err);
