/* From an effect to a verdict, with its reason in words. */
#pragma once

#include "auditor/stats/effect.h"

/*
 * Same if the interval lies within the threshold, a fraction; better or worse if it excludes no
 * change and the estimate is beyond the threshold; else inconclusive.
 */
enum verdict verdict_of(const struct interval *ratio, double threshold, bool higher_is_better);

/* Fills in the numbers, the verdict, the evidence and the reason. Reads out->higher_is_better. */
void verdict_record(const struct effect *effect, double threshold, struct comparison *out);
