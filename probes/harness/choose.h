/* Chooses the readers for an input by its content, and runs them. */
#pragma once

#include "probes/harness/reading.h"

/* Leaves the runs in `reading`, tidied and with their format set, or refuses. */
void choose_and_read(struct reading *reading);
