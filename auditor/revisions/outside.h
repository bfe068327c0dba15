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
    int64_t started_ns; /* by stamp_now_ns */
    bool uses_cargo;
};

/*
 * The inputs are the compilers, headers and other files that it read or missed, the folders of
 * PATH, and what it names by {here}. Files that it read and then wrote are a tool's state, and are
 * neither. If it could not be watched, all that is in those folders counts.
 */
void outside_note(const struct finished_build *build, struct inventory *out);

/* Git's files, and those of a cache that names them by a hash of what they stand for. */
bool outside_is_stored_by_a_tool(const struct file_use *use);

bool outside_has_changed(const struct item *item);

/* The path of an input that has changed, or of a program it made that is gone; or NULL. */
const char *outside_outdated(const struct inventory *outside);
