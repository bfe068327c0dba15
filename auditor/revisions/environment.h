/* The environment of what is built and run in a checkout. */
#pragma once

#include "core/base/strlist.h"

/* Adds our variables as NAME=value, sorted, without those that cannot matter to `command`. */
void environment_of_build(const char *command, struct strlist *out);

/* Whether the variable lists the folders in which code is looked for. */
bool environment_is_search_path(const char *name);

/*
 * Adds the folders from which `program`, with `variables` over our own, usually gets installed
 * code: those of the search paths, and the libraries and packages beside those of programs.
 */
void environment_code_folders(const char *program, const struct pairs *variables,
                              struct strlist *out);

/* The path of the user's configuration of Cargo, which may be missing. */
char *environment_cargo_config(void);

/*
 * Sets in `variables`, which lie over our own, what keeps a command to the checkout `tree`: a
 * search path that leads into the working tree `top` first leads there, and build folders are not
 * shared.
 */
void environment_confine(const char *top, const char *tree, struct pairs *variables);

/*
 * Of the paths in what a command said in `folder`, one that the checkout `tree` lacks, and that is
 * a tool in a virtual environment or the like under `top`. Gives its path there, or NULL.
 */
char *environment_find_installed(const char *top, const char *tree, const char *folder,
                                 const char *complaint);
