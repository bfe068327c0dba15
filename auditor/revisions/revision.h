/* Revisions as users name them, resolved to what they mean now. */
#pragma once

#include "auditor/revisions/edits.h"

#define REVISION_WORKING_TREE "."

struct revision {
    char *name;
    char *commit;
    struct edits *edits; /* on top of the commit; NULL if there are none */
};

/* `{0}` is empty. */
struct revisions {
    struct revision *items;
    size_t count;
};

/*
 * Appends what `text` stands for: anything that git takes for a commit, or "." for the working
 * tree. "NAME=REVISION" names it. "A..B" is both, and "A...B" their merge base and B; a side that
 * is left out is HEAD.
 */
int revisions_add(struct revisions *revisions, const struct repository *repository,
                  const char *text, struct error *err);
void revisions_clear(struct revisions *revisions);

/* What identifies its content: the commit, or the one that holds its edits. */
const char *revision_id(const struct revision *revision);

/* What revisions_add resolves to the same, also after branches have moved on. */
char *revision_pinned(const struct revision *revision);
