/* The git repository around a folder. */
#pragma once

#include "core/model/run.h"

/* Text that is not known is NULL: outside a repository, all of it. */
struct git_state {
    char *name;   /* the repository's; a worktree has that of its main repository */
    char *root;   /* the top folder of the working tree */
    char *commit; /* NULL also before the first commit */
    enum tristate dirty;
};

/* Reads a few small files and starts no process. Leaves `dirty` unknown. */
struct git_state git_observe(const char *folder);

/*
 * Asks git whether tracked files differ from the commit; unknown without git. It also supplies a
 * commit that the files did not give, as in a repository that keeps its references in a reftable.
 */
void git_observe_dirty(struct git_state *state);

void git_state_clear(struct git_state *state);
