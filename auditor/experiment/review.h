/* What the samples so far say, for the loop's decision to stop. `context` is the experiment. */
#pragma once

#include "auditor/experiment/experiment.h"

/* As in `struct executor`. */
size_t review_series(void *context, size_t variant, uint32_t first_round, double *out,
                     bool *out_higher_is_better);
double review_precision(void *context, size_t first, size_t count, uint32_t first_round);
bool review_gate(void *context, double error_share);

/* Has {filter} select these benchmarks from now on, or for none all, if the harness can. */
void review_ask(struct experiment *experiment, const struct strlist *own_names);
