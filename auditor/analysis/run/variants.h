/* The part of a run's analysis that compares its variants. */
#pragma once

#include "core/base/error.h"
#include "core/model/run.h"

/* Replaces its comparisons and their geometric mean, and adds findings on what kept a verdict. */
void variants_judge(struct run *run);

/*
 * Makes a stored run read as if it had been given that --across, but for its gate, which it drops.
 * NULL changes nothing.
 */
int variants_look_across(struct run *run, const char *axis, struct error *err);
