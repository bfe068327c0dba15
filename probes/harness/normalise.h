/* Brings what the readers added into the form that the model promises, with its identity. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Drops the benchmarks that have neither a measured sample nor a failure, numbers the processes
 * of the others from 0 with their samples adjacent, sorts the runs by date, and sets their format
 * and fingerprints, and reports what was not read. Returns whether any benchmark is left.
 */
bool reading_normalise(struct reading *reading, const char *format);

/*
 * Sets each run's `experiment`. That of a file follows from its bytes and the options that change
 * their meaning. That of a folder, or of one time in a CSV file, follows from the run's own
 * samples, so that a file which has grown gives only its new runs.
 */
void reading_identify(struct reading *reading);
