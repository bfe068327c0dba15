/* The rounds of an experiment: the executor that the loop drives, for real commands. */
#pragma once

#include "auditor/experiment/experiment.h"

/* Fails, before anything has run, on what is sure to spoil the experiment. */
int rounds_begin(struct experiment *experiment, struct error *err);

/* Follows the schedule. Returns the CPU time that the commands and hooks used, in ns. */
int64_t rounds_play(struct experiment *experiment);

/* Adds the findings on how the commands behaved, and sets the run's status. */
void rounds_conclude(struct experiment *experiment);

/* Ends the launchers; also after a failed rounds_begin. */
void rounds_end(struct experiment *experiment);
