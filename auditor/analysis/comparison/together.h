/*
 * Whether CPU time on a shared CPU may stand for the time that a user waits. It misses sleeping,
 * I/O and lost parallelism, and the two share caches; the ordinary rounds show whether that
 * matters.
 */
#pragma once

#include "auditor/analysis/comparison/match.h"

/* The metrics that such rounds can speak for: `by` as in `struct criteria`. */
bool together_answers(const char *by);

/*
 * Why the ordinary rounds must decide, in words that follow "as"; NULL if nothing so far says so.
 * With `to_judge`, too few rounds of either kind are a reason too.
 */
char *together_obstacle(const struct matchup *matchup, bool to_judge);

/* Whether a matchup that took turns could have been measured together. */
bool together_would_suit(const struct matchup *matchup);
