/* A profile of two benchmarks: their functions' shares, scaled by what the timed rounds measured.
 */
#pragma once

#include "auditor/analysis/profile/attribution.h"
#include "core/model/run.h"

/*
 * Fills in a profile that has its names and its tool, or notes why it cannot. It takes the ratio
 * from the run's samples, so the run need not be analysed. Each side has two rounds or more.
 */
void profile_compute(const struct run *run, const struct recordings *base,
                     const struct recordings *candidate, struct profile *profile);
