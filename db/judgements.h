/* The rows of a run's judgements. Their lists of words are among the run's: see word_lists. */
#pragma once

#include "db/sql.h"

void judgements_store(struct history *history, int64_t key, const struct run *run);
void judgements_load(struct history *history, int64_t key, struct run *run);

/* Whether a loaded run's summaries and judgements can be those of its samples and benchmarks. */
bool judgements_fit(const struct run *run);
