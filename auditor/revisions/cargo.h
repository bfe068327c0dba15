/* Cargo compiles every crate anew in each checkout, unless it finds another's results there. */
#pragma once

#include "auditor/revisions/inventory.h"

/* The tree of a cache entry, and its inventory. */
struct cargo_tree {
    const char *path;
    struct inventory *files;
};

bool cargo_is_used(const struct inventory *files);

/*
 * Copies compiled packages from the built tree `from` into the checkout `to`, and gives whether
 * there were any. A package that a difference between the trees may bear on is left behind. Files
 * that are the same in both get their old dates, so that Cargo can tell the others.
 */
bool cargo_share(struct cargo_tree from, struct cargo_tree to);
