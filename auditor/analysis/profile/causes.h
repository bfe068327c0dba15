/* From the stacks of two sides to the tree of calls, and the project's functions that changed. */
#pragma once

#include "auditor/analysis/profile/parts.h"

/* Fills in the profile's frames and causes. */
void causes_find(const struct stacks *stacks, struct profile *profile);
