/* Between Criterion's console and its folder. */
#pragma once

#include "probes/harness/reading.h"

/* Reads the folder, naming each benchmark as the console does: a long name is cut there. */
void criterion_read_by_title(struct reading *reading, const char *path);

/* Gives each of the console's benchmarks the raw samples that were written for it just now. */
void criterion_prefer_folder(struct reading *console);
