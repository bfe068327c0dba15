/* Criterion's folder, where its console has been read. */
#pragma once

#include "probes/harness/reading.h"

/* Gives each of the console's benchmarks the raw samples that were written for it just now. */
void criterion_prefer_folder(struct reading *console);
