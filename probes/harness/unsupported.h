/* Outputs of known harnesses that have no reader, because the harness can give a better one. */
#pragma once

#include "probes/harness/reading.h"

/* If the input is one of them, refuses it with the remedy. */
void unsupported_refuse(struct reading *reading);
