/* The part of a run's analysis that compares its variants. */
#pragma once

#include "core/model/run.h"

/* Replaces its comparisons and their geometric mean, and adds findings on what kept a verdict. */
void variants_judge(struct run *run);
