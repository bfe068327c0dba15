/* All that `run` and `wrap` do, from their options to their exit status. */
#pragma once

#include "cli/experiment/options.h"

int perform_experiment(enum run_kind kind, const struct invocation *call,
                       const struct experiment_options *options, struct error *err);
