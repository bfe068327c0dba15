/* The binary that a command ends up in, behind `env`, `taskset`, `sh -c` and `#!` lines. */
#pragma once

#include "probes/program/binary.h"
#include "probes/program/context.h"

struct target {
    char *path;               /* NULL if it cannot be told */
    char *reason;             /* why not */
    char *script;             /* the first script on the way; may be NULL */
    bool started_by_script;   /* rather than being its interpreter */
    struct strlist arguments; /* what follows the name of the launcher, if there is one */
    char *launcher;           /* "cargo": it starts the real program, which stays unseen; or NULL */
    bool drops_preload;       /* the launcher does not pass one on */
    struct strlist route;     /* the names of what was looked through, in order */
    size_t others;            /* programs in the same shell text that were passed over */
    struct context context;   /* in which it starts */
};

/* For `argv` and `env`, see program.h. */
struct target target_resolve(const struct strlist *argv, const struct pairs *env);
void target_clear(struct target *target);

/* ENOENT, with the reason, if it has no path. */
int target_open(const struct target *target, struct binary **out, struct error *err);

/* Why the code that the command runs is not simply that of its path; NULL if it is. */
char *target_doubt(const struct target *target);

/* The name of a program in a bin folder. A namesake such as ./time is no such tool, and gets "". */
const char *target_installed_name(const char *path);

/* What was inspected, in words: "/usr/bin/perl, the interpreter of ./x". Needs a path. */
char *target_describe(const struct target *target);
