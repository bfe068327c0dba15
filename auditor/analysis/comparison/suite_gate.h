/* One gate for the runs of a suite, which may have come from several machines. */
#pragma once

#include "auditor/analysis/comparison/gate.h"

/*
 * Adds the sections that have no run among these. `dealt` are those of one shard; NULL stands for
 * all that the runs' suites have.
 */
void suite_missing(const struct runs *runs, const struct strlist *dealt, struct strlist *out);

/* As gate_judge, but a part of a suite never passes for the whole. Clear the result. */
struct gate suite_gate(const struct run_comparison *comparison, const struct strlist *dealt);
