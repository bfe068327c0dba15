/* From an effect to a verdict: the one rule for the threshold, and the one for repeated looks. */
#pragma once

#include "auditor/stats/effect.h"

/* The share of the error rate that is left for the last of several looks at growing samples. */
#define LOOK_LAST_SHARE 0.5

/* That of early look `number`, from 1. However many there are, they add up to the other half. */
double look_share(unsigned number);

/* Whether a ratio lies beyond 1 ± the threshold, a fraction. */
bool ratio_matters(double ratio, double threshold);

/*
 * Same if the interval lies within the threshold; better or worse if it excludes no change and the
 * estimate matters; else inconclusive.
 */
enum verdict verdict_of(const struct interval *ratio, double threshold, bool higher_is_better);

/*
 * Fills in the numbers, the evidence, the verdict and the remedy of a comparison that has its
 * direction and threshold. The effect's interval misses with the probability `alpha`.
 */
void verdict_record(const struct effect *effect, double alpha, struct comparison *out);
