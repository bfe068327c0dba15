/* Instructions as a second witness to a change in time. */
#pragma once

#include "core/model/comparison.h"

/*
 * Adds to the reason of each primary comparison from `first` on whose time changed although its
 * instructions, among the comparisons that follow it, did not.
 */
void witness_instructions(struct comparisons *comparisons, size_t first);
