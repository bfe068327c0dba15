/*
 * A revision, checked out and built in the cache. It stays there, at its path, until it is freed.
 * Its entry holds `tree`, and beside that what is known about it. All of the entry goes when the
 * revision is built again.
 */
#pragma once

#include "auditor/revisions/inventory.h"
#include "auditor/revisions/revision.h"
#include "probes/program/file_watch.h"

/* Folders beside the tree. */
#define BUILD_ORIGINALS "originals" /* the files that runs are known to change */
#define BUILD_LINKS "links"         /* the records of the build's links */
#define BUILD_LAYOUTS "layouts"

/* What is returned if the build command itself failed, and not benchvet or git. */
#define BUILD_FAILED (-ECHILD)

struct build {
    const struct repository *repository;
    const struct revision *revision;
    const char *here;
    const char *command;  /* as it was written; NULL if it is only checked out */
    struct digest recipe; /* of its repository, command and environment */
    struct cache_entry *entry;
    char *tree; /* the top of its checkout, without links */

    /* Once it is ready. */
    struct inventory files;   /* of the tree, as the build left it */
    struct inventory outside; /* see outside.h */
};

/* How a build command is carried out. */
struct build_runner {
    void *context;
    /* Called while another process builds it. False ends the wait: -EINTR. */
    bool (*keep_waiting)(void *context, int64_t elapsed_ns);
    /* Runs `command` with /bin/sh in `tree`, and logs to `watch` unless that is NULL. */
    int (*run)(void *context, const char *command, const char *tree, const struct file_watch *watch,
               struct error *err);
};

/* Holds the place for this revision and command, and borrows its arguments. Builds nothing. */
int build_hold(const struct repository *repository, const struct revision *revision,
               const char *command, const char *here, struct build **out, struct error *err);
void build_free(struct build *build);
DEFINE_SCOPED(build);

/*
 * Whether build_begin_use can give what building afresh would. If not, and it has been built
 * before, `out_why` (which may be NULL) gets the reason, to follow "as".
 */
bool build_is_ready(struct build *build, char **out_why);

/* Makes it ready, or waits for another process that is doing so. A failure is not kept. */
int build_make(struct build *build, const struct build_runner *runner, struct error *err);

/*
 * Undoes what earlier runs did to the tree, unless another process is using it, and keeps others
 * from doing so until cache_unclaim. False if it has to be made again after all.
 */
bool build_begin_use(struct build *build);
