/* What makes two imports the same. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Sets each run's `experiment`. That of a file follows from its bytes and the options that change
 * their meaning. That of a folder, or of one time in a CSV file, follows from the run's own
 * samples, so that a file which has grown gives only its new runs.
 */
void reading_identify(struct reading *reading);
