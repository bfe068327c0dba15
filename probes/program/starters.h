/* Programs whose job is to start another. */
#pragma once

#include "core/base/memory.h"

enum starter_kind {
    STARTER_WRAPPER,  /* executes the rest of its command line: taskset */
    STARTER_ENV,      /* likewise, after changing the environment */
    STARTER_SHELL,    /* with -c */
    STARTER_LAUNCHER, /* decides for itself what to start: cargo */
    STARTER_BARRIER,  /* a launcher that does not pass a preload on: docker */
};

struct starter {
    const char *name;
    enum starter_kind kind;
    const char *valued; /* its options that take a value, each with a space on both sides */
    unsigned operands;  /* how many words stand between its options and the command */
};

/* NULL for any other program, and for a namesake such as ./time that lies in no bin folder. */
const struct starter *starter_find(const char *path);

/* One option of a starter, with its value if it takes one. */
struct starter_option {
    char name[32]; /* "-n", "--adjustment" */
    const char *value;
};

/* Reads the option at `words[0]`. Returns how many words it took: 0 if it is none. */
size_t starter_read_option(const struct starter *starter, char *const *words,
                           struct starter_option *out);

/* The command that a wrapper executes, given the words after its name. May be empty. */
char *const *starter_skip_arguments(const struct starter *starter, char *const *words);
