/* From a spec to a stored run. */
#pragma once

#include "auditor/experiment/observer.h"
#include "auditor/experiment/outcome.h"
#include "auditor/experiment/spec.h"
#include "db/history.h"

/* Refuses options that contradict each other or cannot work, and counts the variants if asked. */
int spec_check(const struct spec *spec, size_t *out_variants, struct error *err);

/*
 * Locks the machine, tunes and audits it, measures, analyses, judges and stores. `history` may be
 * NULL under --no-store without --baseline. It fails only if there is nothing to show; clear `out`
 * either way.
 */
int experiment_perform(const struct spec *spec, const struct observer *observer,
                       struct history *history, struct outcome *out, struct error *err);
