/* Moving runs between histories. What is moved is marked foreign, so that it is not executed. */
#pragma once

#include "db/history.h"

struct transfer {
    /* Given by the caller: */
    void (*analyse)(struct run *run); /* for runs that have no analysis, or a false one */
    int (*interrupted)(void);         /* for an export, which then leaves no file; may be NULL */
    const char *project;              /* if not NULL, all that is moved goes into this project */
    bool revive;                      /* also add the runs that were pruned from the target */

    /* The outcome: */
    size_t added;
    size_t duplicates; /* already there: by id, or the same file imported into the same project */
    size_t running;    /* left behind, because they are still being measured */
    size_t pruned;     /* left behind, because the target had them once */
    size_t baselines_added;
    struct strlist baselines_kept; /* whose name the target already uses for other runs */
    struct strlist projects;       /* of the runs added */
};

/*
 * Adds the runs, baselines, renames and timeline of the history at `path`, and what it remembers of
 * pruned runs. If any of it is damaged, nothing is added. Other writers get their turns meanwhile,
 * so a kill leaves some runs added, each whole.
 */
int transfer_merge(struct history *history, const char *path, struct transfer *transfer,
                   struct error *err);

/*
 * Writes a history of one file with the runs of these ids, the baselines that they make up, and the
 * timeline of their spans. Renames go with their project, and the memory of pruned runs with a
 * whole project. It appears whole or not at all; an existing file needs `replace`.
 */
int transfer_export(struct history *history, const struct strlist *ids, const char *path,
                    bool replace, struct transfer *transfer, struct error *err);

void transfer_clear(struct transfer *transfer);
