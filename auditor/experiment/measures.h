/* Mistakes in what an experiment is to measure, found before it starts. */
#pragma once

#include "auditor/experiment/experiment.h"

/*
 * Refuses a --metric with the name of a metric that is recorded anyway, and a `by` (as in struct
 * criteria; may be NULL) that will not be measured. A harness's metrics are not known beforehand.
 */
int measures_check(const struct experiment *experiment, const char *by, struct error *err);
