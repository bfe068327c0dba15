#pragma once

#include "auditor/tune/planner.h"

/* Turbo, the governor, the energy preference and the frequency limits. */
void plan_frequency(const struct planner *planner);
