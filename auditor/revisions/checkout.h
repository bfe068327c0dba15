/*
 * A checkout is a small repository of its own that borrows the user's objects. So a build can ask
 * git for its version, and unlike a worktree it leaves no trace in the user's repository.
 */
#pragma once

#include "auditor/revisions/revision.h"

/*
 * Checks the revision out into `folder`, with its submodules. One that the user has not initialised
 * stays empty if it cannot be fetched, and `out_missing` gets the path that its `.git` would have.
 */
int checkout_make(const struct repository *repository, const struct revision *revision,
                  const char *folder, struct strlist *out_missing, struct error *err);

/* After the build: edits count as committed, so that a hook's `git reset --hard` keeps them. */
int checkout_settle(const struct revision *revision, const char *folder, struct error *err);
