/* Tells the steps of a history from a level that merely wanders, as a shared machine's does. */
#pragma once

#include "core/base/memory.h"

enum {
    WANDER_STEPS_MAX = 14
};

/*
 * Sets `out_stands[i]` to whether the step that starts at `places[i]` explains the values better
 * than wandering does. The places ascend, at most WANDER_STEPS_MAX, and each level has 3 values.
 */
void wander_judge_steps(const double *values, size_t count, const size_t *places,
                        size_t place_count, bool *out_stands);
