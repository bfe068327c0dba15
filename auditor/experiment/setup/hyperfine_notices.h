/* Command lines that hyperfine takes too, but to mean something else. */
#pragma once

#include "auditor/experiment/experiment.h"

/* Gives the observer a notice of each. */
void hyperfine_notices_give(const struct experiment *experiment);
