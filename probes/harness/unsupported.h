/* Outputs of known harnesses that have no reader, because the harness can give a better one. */
#pragma once

#include "probes/harness/reading.h"

/* If the input is one of them, sets the reading's hint to the remedy and returns true. */
bool unsupported_hint(struct reading *reading);
