/* Where two series over a numeric parameter cross. */
#pragma once

#include "auditor/analysis/ranking/scaling.h"

/* Adds those between the rivals of the judgement's first rankings. */
void crossings_judge(const struct grid *grid, struct judgement *out);
