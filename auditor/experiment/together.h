/* --order together: rounds in which each variant shares one CPU with its base. */
#pragma once

#include "auditor/experiment/experiment.h"

/* Refuses options that such rounds cannot serve. */
int together_check(const struct experiment *experiment, struct error *err);

/* As `share` in `struct executor`; `context` is the experiment. */
enum step together_round(void *context, const struct round *round, bool *out_in_turn);

void together_free(struct together *together);
