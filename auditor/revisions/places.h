/* {tree} and {here} in commands. */
#pragma once

#include "core/base/strlist.h"

/* A mark whose path is NULL is left as it is. */
struct places {
    const char *tree; /* the top of the checkout */
    const char *here; /* the folder that benchvet was started in */
};

/*
 * A copy of `text` with the paths filled in; that of NULL is NULL. In `shell` text they are quoted
 * to suit the quotes around them, so that each stays within its word.
 */
char *places_fill(const struct places *places, const char *text, bool shell);

/*
 * Adds the paths that shell text spells as `mark` and the rest of a word, with `folder` for the
 * mark and with patterns expanded. The value of a search path, such as PYTHONPATH, names nothing.
 */
void places_named(const char *text, const char *mark, const char *folder, struct strlist *out);
