/* The gate: comparisons boiled down to one answer, for variants, runs, suites and reruns alike. */
#pragma once

#include "core/model/run.h"

/* Sets the gate of a judgement from its comparisons, and from how the candidate's runs ended. */
void gate_decide(struct judgement *judgement, const struct runs *candidate);
