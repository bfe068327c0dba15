/* A revision, checked out and built in the cache. It stays there, at its path, until it is freed.
 */
#pragma once

#include "auditor/revisions/build_command.h"
#include "auditor/revisions/revision.h"

struct build {
    char *tree;    /* the top of its checkout */
    char *command; /* with {here} filled in; NULL if it is only checked out */
    struct cache_entry *entry;
};

/* Holds the place for this revision and command, which may be NULL. Builds nothing. */
int build_hold(const struct revision *revision, const char *command, const char *here,
               struct build **out, struct error *err);
void build_free(struct build *build);
DEFINE_SCOPED(build);

bool build_is_ready(const struct build *build);

/* Makes it ready, or waits for another process that is doing so. A failure is not kept. */
int build_make(const struct build *build, const struct repository *repository,
               const struct revision *revision, const struct build_watch *watch, struct error *err);
