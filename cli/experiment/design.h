/* From options to an experiment. */
#pragma once

#include "cli/experiment/options.h"

/* Refuses options that contradict each other. Clear `out` after a failure too. */
int design_experiment(enum run_kind kind, const struct invocation *call,
                      const struct experiment_options *options, struct experiment *out,
                      struct error *err);

/* What its verdicts are judged by. The result borrows from `options`. */
struct criteria design_criteria(const struct experiment_options *options,
                                const struct policy *policy);
