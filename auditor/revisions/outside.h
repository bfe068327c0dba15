/* What a build had to do with files outside its checkout: its inputs, and its products. */
#pragma once

#include "auditor/revisions/inventory.h"
#include "auditor/revisions/places.h"
#include "probes/program/file_watch.h"

/* A build that has just ended. */
struct finished_build {
    const struct file_watch *watch;
    const char *command; /* as it was written */
    struct places places;
    const char *top;    /* of the working tree */
    int64_t started_ns; /* since 1970 */
};

/*
 * The inputs are the compilers, headers and other files that it read or missed, the folders of
 * PATH, and what it names by {here}. Files that it read and then wrote are a tool's state, and are
 * neither.
 */
void outside_note(const struct finished_build *build, struct inventory *out);

/* Notes an input that a tool looks for in a way that is not watched. */
void outside_add_input(struct inventory *outside, const char *path);

bool outside_has_changed(const struct item *item);

/* The path of an input that has changed, or NULL. */
const char *outside_changed_input(const struct inventory *outside);
