/* What differs between the sides of a comparison, apart from their numbers. */
#pragma once

#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/comparison/match.h"

/* Fills in comparable, environment, workload and cautions. `history` may be NULL. */
int conditions_compare(struct run_comparison *comparison, const struct matchups *matchups,
                       const struct strlist *allow, struct history *history, struct error *err);

/* Refuses a word for --allow that names no fact, with a suggestion. */
int conditions_check_allowed(const char *word, struct error *err);
