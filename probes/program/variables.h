/* The environment variables that are known to affect speed. No other is ever recorded. */
#pragma once

#include "core/model/facts.h"

/* Adds each of them that is set as a fact of the family "env.". */
void variables_observe(const struct pairs *environment, struct facts *out);

/* The name of the allocator that this variable tunes, or NULL. */
const char *variable_allocator(const char *name);
