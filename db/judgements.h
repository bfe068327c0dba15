/* The rows of a run's judgements. Their lists of words are among the run's: see run_lists. */
#pragma once

#include "db/sql.h"

void judgements_store(struct history *history, int64_t key, const struct run *run);
void judgements_load(struct history *history, int64_t key, struct run *run);
