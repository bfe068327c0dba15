/*
 * Renames: which former names belong to a benchmark's trend. The runs keep the names that they were
 * stored with. Every former name points straight at the current one.
 */
#pragma once

#include "db/history.h"

/*
 * In SQL, the commit of a stored benchmark's variant, or NULL. Two names in one run are two
 * benchmarks only if that is the same: a race across a renaming has one name on each side.
 */
#define COMMIT_OF(benchmark)                                                                     \
    "(SELECT git_commit FROM stored_variant WHERE run = " benchmark ".run AND name = " benchmark \
    ".variant)"

/* Refuses a name that no run has, and two trends that one run has side by side. */
int rename_set(struct history *history, const char *project, const char *former, const char *name,
               struct error *err);

int rename_remove(struct history *history, const char *project, const char *former,
                  struct error *err);

/* Adds each former name, with the current one as its value. */
int renames_list(struct history *history, const char *project, struct pairs *out,
                 struct error *err);

/* Within a transaction: adds another history's rename, unless this one contradicts it. */
void rename_adopt(struct history *history, const char *project, const char *former,
                  const char *name);

/*
 * Within a transaction, for the runs from that key on: where they bring a new spelling of a name,
 * all of its spellings become former names of the one that benchmark_plain_name gives.
 */
void renames_join_alike(struct history *history, const char *project, int64_t first_key);
