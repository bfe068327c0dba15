/* Brings what the readers added into the form that the model promises. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Drops the benchmarks that have neither a measured sample nor a failure, numbers the processes
 * of the others from 0 with their samples adjacent, sorts the runs by date, and sets their format
 * and fingerprints, and reports what was not read. Returns whether any benchmark is left.
 */
bool reading_normalise(struct reading *reading, const char *format);
