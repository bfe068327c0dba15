/* The environment and the folder in which a program will start. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

struct context {
    struct pairs environment; /* a variable that was unset has the value NULL */
    char *folder;             /* NULL for our own */
};

/* Our own, with `env`, which may be NULL, set over it. */
struct context context_new(const struct pairs *env);
struct context context_copy(const struct context *context);
void context_clear(struct context *context);

/* Applies "NAME=value". False, with no change, for any other word. */
bool context_assign(struct context *context, const char *word);

void context_enter(struct context *context, const char *folder);

/* `path` as we must spell it to reach the same file. */
char *context_path(const struct context *context, const char *path);

/* Searches its PATH as exec does. ENOENT if there is none; EACCES if it cannot be executed. */
int context_find_program(const struct context *context, const char *name, char **out_path,
                         struct error *err);
