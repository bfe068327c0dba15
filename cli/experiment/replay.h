/* A stored run as a command line that can be carried out again. */
#pragma once

#include "cli/experiment/options.h"

/*
 * Parses the options that made `run`, leaving out those that concerned only its output. Refuses
 * one that came from elsewhere unless it is `trusted`, and shows what it would execute.
 */
int replay_parse(const struct run *run, bool trusted, struct verb_call **out, struct error *err);

/* Changes to the folder that it ran in. If that is gone, it says so and stays. */
void replay_enter_directory(const struct run *run);
