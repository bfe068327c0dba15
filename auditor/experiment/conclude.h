/* The end of an experiment: the findings on how its commands behaved, and the run's status. */
#pragma once

#include "auditor/experiment/experiment.h"

void experiment_conclude(struct experiment *experiment);
