/* An experiment's conditions at work: tuning for it, switching, and reading back. */
#pragma once

#include "auditor/experiment/experiment.h"

/* The topics that the holder has to switch, a bit each. With any, the variants run in blocks. */
unsigned vary_topics(const struct experiment *experiment);

/* Refuses --shield or a machine's condition without --tune, and what --order cannot serve. */
int vary_check(const struct experiment *experiment, struct error *err);

/* Tries each variant's conditions, and adds what they read back as to its facts. */
int vary_confirm(struct experiment *experiment, struct error *err);

/* Brings the machine into that command's conditions; with NULL, back out of any. */
int vary_switch(struct experiment *experiment, const struct command *command, struct error *err);
