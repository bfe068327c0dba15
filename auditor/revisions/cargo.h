/* Cargo compiles every dependency anew in each checkout, unless it finds another's results there.
 */
#pragma once

#include "auditor/revisions/inventory.h"

bool cargo_is_used(const struct inventory *files);

/*
 * Copies what was compiled of the packages from registries and git, from the built tree `from` into
 * the checkout `to`. Nothing of the project's own packages comes along, so none of them can be
 * stale. Each inventory is that of its tree. Gives whether anything was copied.
 */
bool cargo_share(const char *from, const struct inventory *from_files, const char *to,
                 const struct inventory *to_files);

/* The user's configuration, which Cargo opens only if it exists. */
char *cargo_user_config(void);
