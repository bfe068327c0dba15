/* What a stored race of revisions says of one benchmark, without loading the run. */
#pragma once

#include "db/history.h"

/* One revision's side in a race. */
struct race_side {
    struct comparison comparison; /* with the base: only its ratio, how sure that is, and remarks */
    bool is_base;
    bool is_last; /* its commit is the run's own */
};

/*
 * By the comparison in `unit` of `metric`, as in "wall:median"; NULL is the one that decided.
 * Without one that was measured, the ratio is unknown.
 */
int history_race_side(struct history *history, const char *id, const char *benchmark,
                      const char *metric, const char *unit, struct race_side *out,
                      struct error *err);
