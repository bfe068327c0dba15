/* How finely a time or a rate was printed. */
#pragma once

#include "core/model/metric.h"
#include "probes/harness/quantity.h"

/*
 * The step of the last digit with which the `length` bytes of `text` spell `value`: 0.001 for
 * "0.250", and 100 for "1.5k". Of several spellings the finest counts, since the others are parts
 * of a name or counts. 0 if there is none.
 */
double resolution_in(const char *text, size_t length, double value);

/* Notes that a sample of `metric` was printed in `unit`, in steps of `step`. */
void resolution_note(struct metric *metric, const struct unit *unit, double step);
