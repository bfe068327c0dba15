/* Finding a project's benchmark programs of one harness, by asking its ecosystem's own tool. */
#pragma once

#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/base/strlist.h"

/* The lines are for a shell, and may hold {tree} and {here}. */
struct discovered {
    char *name;      /* the same in every revision */
    char *target;    /* what `build` needs after it for this program, a part a line; may be NULL */
    char *command;   /* without the harness's own options */
    char *directory; /* where it runs, from the project's folder; NULL for there */
};

/* Start from the first eight members. */
struct discovery {
    const char *folder;   /* the project's, in some checkout; without links */
    const char *in_tree;  /* the same as "{tree}" or "{tree}/PATH" */
    const char *here;     /* where benchvet was started, in the user's working tree */
    const char *built;    /* a word for the folder that `build` may fill */
    const char *scratch;  /* an empty folder */
    int stop_fd;          /* readable once the search is to end */
    bool is_below;        /* the project is further down than the present folder */
    struct strlist files; /* that show the driver's sign, from `folder` */

    struct strlist taken; /* those of `files` that no project further down is asked about */
    char *build;          /* runs in the project's folder; NULL if nothing is to be built */
    bool builds_apart;    /* one `build` takes only one target */
    struct discovered *programs;
    size_t count;
};

/* Runs a tool in the project's folder, and appends its output. An error quotes what it said. */
int discovery_ask(const struct discovery *discovery, const struct strlist *words,
                  struct strbuf *out, struct error *err);

/* Whether that is one of `files`, which is then taken. */
bool discovery_take(struct discovery *discovery, const char *file);

/* Whether a file of the project has a match of that regular expression, in any letter case. */
bool discovery_finds(const struct discovery *discovery, const char *file, const char *pattern);

/* The words as a list that borrows them. */
#define DISCOVERY_WORDS(...)                                         \
    (&(const struct strlist){(char **)(const char *[]){__VA_ARGS__}, \
                             ARRAY_LEN(((const char *[]){__VA_ARGS__}))})

/* A word for a shell: `mark`, which is left as it is, and `path` within that. */
char *discovery_path(const char *mark, const char *path);

void discovery_clear(struct discovery *discovery);
