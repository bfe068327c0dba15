/* {tree} and {here} in commands. */
#pragma once

#include <stdbool.h>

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
