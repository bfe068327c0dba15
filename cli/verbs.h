/* The verbs that others build on. The table of all is `verbs`, in cli/verb.h. */
#pragma once

#include "cli/verb.h"

extern const struct verb verb_run, verb_wrap;
