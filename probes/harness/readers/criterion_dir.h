/* Criterion's folder, which is the only one that is read. */
#pragma once

#include "probes/harness/reading.h"

/* As choose_and_read does for a file. */
void criterion_read_folder(struct reading *reading, const char *path);

/* Gives each of the console's benchmarks the raw samples that were written for it just now. */
void criterion_prefer_folder(struct reading *console);
