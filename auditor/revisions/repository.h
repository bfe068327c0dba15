/* The user's git repository. It is only ever read. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

enum {
    COMMIT_SHORT = 10 /* the digits shown to people */
};

struct repository {
    char *top;    /* of the working tree */
    char *prefix; /* from there to the folder that it was opened in: "" or "src/" */
    char *common; /* git's own folder, which all worktrees share */
    char *index;
    bool shallow;
};

int repository_open(const char *folder, struct repository *out, struct error *err);
void repository_clear(struct repository *repository);

/* The full id of the commit that git knows by `name`. */
int repository_commit(const struct repository *repository, const char *name, char **out,
                      struct error *err);

int repository_merge_base(const struct repository *repository, const char *one, const char *other,
                          char **out, struct error *err);

struct commit {
    char *id;
    char *subject;
    struct strlist parents;
};

/* Oldest first, and each a parent of the next. `{0}` is empty. */
struct commits {
    struct commit *items;
    size_t count;
};

/*
 * The commits from `from` to `to`, which are full ids and both included. It follows first parents
 * wherever they lead to `from`.
 */
int repository_path(const struct repository *repository, const char *from, const char *to,
                    struct commits *out, struct error *err);
void commits_clear(struct commits *commits);

/* Adds the values of that trailer in the commits that `to` has and `from` lacks. */
int repository_trailers(const struct repository *repository, const char *from, const char *to,
                        const char *key, struct strlist *out, struct error *err);

/* The paths of the submodules in an index, each with its commit. */
struct git_place;
int repository_submodules(const struct git_place *place, struct pairs *out, struct error *err);

/* Opens the submodule at `path`; -ENOENT, without a message, if it is not checked out. */
int repository_open_submodule(const struct repository *repository, const char *path,
                              struct repository *out, struct error *err);
