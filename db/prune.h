/* Removing runs. */
#pragma once

#include "db/history.h"

/* The ids, by what became of them. `{0}` is empty. */
struct pruning {
    struct strlist removed;
    struct strlist baselines; /* spared: a baseline names them */
    struct strlist running;   /* spared: they are still being measured */
};

/*
 * Removes the runs of these ids, and remembers them for `merge`; under `dry_run` it only sorts
 * them, and needs no more than a history to read. Other writers get their turns meanwhile, so a
 * kill leaves some runs removed, and the others whole. If much of the file is free afterwards, it
 * shrinks.
 */
int prune_runs(struct history *history, const struct strlist *ids, bool dry_run,
               struct pruning *out, struct error *err);

/* Removes the events and machine samples of all hosts from before a time. */
int prune_timeline(struct history *history, int64_t before_ns, struct error *err);

void pruning_clear(struct pruning *pruning);
