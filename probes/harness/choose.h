/* Chooses the readers for an input by its content, and runs them. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Leaves the runs in `reading`, tidied and with their format set, or refuses. Plain data is tried
 * if `with_data`, or if the request names such a format.
 */
void choose_and_read(struct reading *reading, bool with_data);
