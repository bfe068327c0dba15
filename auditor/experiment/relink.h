/* The layouts of an experiment's builds: how many are worth their time, and which is in place. */
#pragma once

#include "auditor/experiment/experiment.h"

/* Whether the verdict may need layouts and the schedule can use them. Reports if it cannot. */
bool relink_begin(struct experiment *experiment);

/*
 * Links one more set of each build if that is affordable, and gives the number of sets. Each
 * command must have been executed.
 */
uint32_t relink_add_set(struct experiment *experiment);

/* Gives the layout that is in place afterwards: 0 once layouts have proved impossible. */
uint32_t relink_place(struct experiment *experiment, uint32_t layout);

/* Puts the builds back as they are, for good. */
void relink_end(struct experiment *experiment);
