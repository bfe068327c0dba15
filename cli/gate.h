/* A gate's answer as an exit status. */
#pragma once

#include "auditor/analysis/comparison/gate.h"
#include "cli/verb.h"

enum exit_status gate_status(const struct gate *gate);

/* Tells the outcome on stderr, and gives its exit status. */
enum exit_status gate_announce(const struct gate *gate);
