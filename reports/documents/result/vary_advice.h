/* From a fact that differs between two runs to the experiment that tells whether it matters. */
#pragma once

#include "core/model/fact_diff.h"
#include "core/model/run.h"
#include "reports/documents/document.h"

/* Adds a command line that repeats `run` with --vary, for each difference that can be varied. */
void vary_advice(struct document *document, const struct fact_diff *diff, const struct run *run);
