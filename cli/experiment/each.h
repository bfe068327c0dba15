/* `suite --each`: its races, and the trends that they make. */
#pragma once

#include "auditor/campaign/suite_each.h"
#include "cli/experiment/progress.h"

/* Gives the exit status. */
int each_answer(const struct invocation *call, struct each *each, const struct suite *suite,
                struct progress_bar *bar, struct history *history, struct error *err);
