/* What cargo prints around the harnesses that it runs. */
#pragma once

#include "probes/harness/reading.h"

/* If `line` announces an executable, makes that the reading's program and returns true. */
bool cargo_note_program(struct reading *reading, const char *line);
