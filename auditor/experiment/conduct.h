/* An experiment from start to end: tune, audit, measure, audit again, restore. */
#pragma once

#include "auditor/experiment/experiment.h"
#include "db/history.h"

/*
 * Fills `run`, leaving it unanalysed and unstored; `history`, which may be NULL, gets checkpoints.
 * `run` and `out` are valid after a failure too, so that what was measured need not be lost.
 */
int experiment_conduct(const struct experiment *experiment, const struct observer *observer,
                       struct history *history, struct run *run, struct ending *out,
                       struct error *err);
