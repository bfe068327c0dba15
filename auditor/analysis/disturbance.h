/* What a run's facts and findings say about how steady its machine was. */
#pragma once

#include "core/model/run.h"

/* Whether a rule with this id flags other work on the machine, or a machine that held it back. */
bool rule_tells_of_load(const char *id);
