/* A stored run may come from anyone, so what it says about itself is held against its samples. */
#pragma once

#include "core/model/run.h"

/*
 * Resets a threshold or a duration that cannot be. Drops an analysis that does not fit the samples
 * and benchmarks, leaving the run unanalysed.
 */
void run_distrust(struct run *run);
