/*
 * The working tree as a commit, so that it can be checked out like any other revision. The commit
 * and the objects that are new in it go into the cache, and never into the user's repository.
 */
#pragma once

#include "auditor/revisions/cache.h"
#include "auditor/revisions/repository.h"

struct edits {
    char *commit;  /* equal for equal edits to the same parent */
    char *parent;  /* what HEAD was */
    char *objects; /* the folder that git finds it in */
    struct cache_entry *entry;
};

/*
 * Saves the edits, those in submodules too, and the untracked files that are not ignored. Gives
 * NULL if there are none.
 */
int edits_save(const struct repository *repository, struct edits **out, struct error *err);

/* Adds what a checkout of their commit lacks: the large untracked files, and the dates. */
int edits_complete_checkout(const struct edits *edits, const struct repository *repository,
                            const char *tree, struct error *err);

/* Those that were saved as `commit`; NULL if the cache does not have them. */
struct edits *edits_find(const char *commit);

void edits_free(struct edits *edits);
DEFINE_SCOPED(edits);
