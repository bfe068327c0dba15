/* How to bring back the conditions of an earlier run. */
#pragma once

#include "auditor/analysis/comparison/compare.h"

/*
 * Adds, for each difference that can be undone, a shell command, or a comment where it takes more
 * than one. Values from the history are quoted, as it may be someone else's.
 */
void remedies_list(const struct run_comparison *comparison, struct strlist *out);
