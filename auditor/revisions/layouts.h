/*
 * The layouts of a build: the programs and libraries that a command uses, linked again with their
 * code at other places. They are kept with the build. Layout 0 is the build as it is.
 */
#pragma once

#include "auditor/revisions/build.h"
#include "auditor/revisions/link.h"

/* Start from `{.build = BUILD}`. */
struct layouts {
    const struct build *build;
    struct movable {
        const struct item *item; /* of the build's files */
        struct link link;
        char *folder; /* of its layouts */
    } * files;
    size_t count;
    uint32_t placed;
};

/*
 * Adds a file in the tree of the claimed build, if it is native code that the build made. Fails if
 * that cannot be moved, which is shown by linking it once as it was, and once elsewhere.
 */
int layouts_add_file(struct layouts *layouts, const char *name, struct error *err);

/* Whether any of those files has been added. */
bool layouts_move(const struct layouts *layouts, const struct strlist *names);

/* Links that layout, unless it is there. */
int layouts_make(const struct layouts *layouts, uint32_t layout, struct error *err);
uint64_t layouts_bytes(const struct layouts *layouts); /* of one, roughly */

/*
 * Puts a layout that has been made at the build's own paths, to which programs refer. Fails if
 * something has replaced the one before. A build that a kill leaves so is put right at its next
 * use.
 */
int layouts_place(struct layouts *layouts, uint32_t layout, struct error *err);

/* Puts the build back as it is. */
void layouts_clear(struct layouts *layouts);
