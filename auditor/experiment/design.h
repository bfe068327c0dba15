/* From a spec to an experiment: its plan, criteria, schedule and collectors. */
#pragma once

#include "auditor/experiment/experiment.h"

/* Adds the variants and the criteria to `run`, which must outlive it. It starts nothing. */
int experiment_new(const struct spec *spec, struct run *run, struct experiment **out,
                   struct error *err);
void experiment_free(struct experiment *experiment);
DEFINE_SCOPED(experiment);
