/* --revisions and --build: what is built before an experiment, and where each variant runs. */
#pragma once

#include "auditor/experiment/observer.h"
#include "auditor/experiment/spec.h"
#include "auditor/revisions/build.h"

struct builds {
    char *here;
    char *top; /* of the user's own checkout; `here` outside a repository */
    struct repository repository;
    struct revisions revisions; /* none without --revisions */
    struct build **items;       /* one a revision */
    struct strlist names;       /* the values on the axis */
    /* A --revisions that means the same after branches have moved and files have been edited. */
    struct strlist pinned;
    const struct driver *driver; /* which has a part in each build; may be NULL */
    char *command;               /* --build, marked with the driver; or NULL */
    char *input;                 /* --input, with {here} filled in */
};

/* Resolves the revisions and holds their places in the cache. It builds nothing. */
int builds_open(const struct spec *spec, struct builds **out, struct error *err);
void builds_free(struct builds *builds);
DEFINE_SCOPED(builds);

/* Gives each variant its commit and directory, fills in {tree} and {here}, and confines its
 * variables. */
int builds_place(const struct builds *builds, const struct spec *spec, struct plan *plan,
                 struct error *err);

/*
 * Builds what is missing, under the shared lock. BUILD_FAILED is the fault of the revision that
 * `*out_broken` then names; a variant's directory that does not exist counts as such.
 */
int builds_make(const struct builds *builds, const struct spec *spec, const struct plan *plan,
                const struct observer *observer, char **out_broken, struct error *err);

/*
 * Puts each tree back as its build left it. That has to wait until the machine is ours, as another
 * run may come between. `variables` are those of the lock.
 */
int builds_begin_use(const struct builds *builds, const struct observer *observer,
                     const struct pairs *variables, struct error *err);
void builds_end_use(const struct builds *builds);

/* That of a variant with a revision. */
const struct build *builds_of(const struct builds *builds, const struct variant *variant);

/* `failure` with its remedy, if it is that a checkout lacks a tool that the user has; else NULL. */
char *builds_explain(const struct builds *builds, const struct command *command,
                     const char *failure);
