/* What differs between the sides of separate runs, apart from their numbers. */
#pragma once

#include "auditor/analysis/comparison/evidence.h"

/* Fills in comparable, environment, workload and cautions. */
int conditions_compare(const struct inquiry *inquiry, const struct matching *matching,
                       const struct criteria *criteria, struct judgement *out);
