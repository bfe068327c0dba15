/* Whether a command that ran in a checkout used that revision's code, or another's. */
#pragma once

#include "auditor/revisions/build.h"

/* One revision's side of a comparison, after a watched execution. */
struct side {
    const struct build *build;
    const struct file_watch *watch;
    const char *text;             /* the command, its server and variables; {here} is left in */
    const struct strset *tracked; /* the paths that git tracks in the working tree */
    const struct strlist *trees;  /* the working tree, and the checkouts of all sides */
    struct pairs
        *written;     /* programs that executions made, and the trees of those; it adds its own */
    int64_t began_ns; /* a file that changed after this was changed by the run's own hooks */
};

/* `{0}` is empty. */
struct provenance {
    struct strset own; /* the files of its checkout that it used, from the top of that */
    bool uses_product; /* it used a file that its build made elsewhere, as that build left it */
    char *foreign;     /* the first foreign file and what it is, to follow "it"; else NULL */
    char *remedy;
};

void provenance_find(const struct side *side, struct provenance *out);
void provenance_clear(struct provenance *provenance);

/* Adds the files of the build's checkout that the watch has seen in use. */
void provenance_add_own(const struct build *build, const struct file_watch *watch,
                        struct strset *out);
