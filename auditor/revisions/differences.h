/* How the trees of two builds differ, apart from their own paths. */
#pragma once

#include "auditor/revisions/build.h"

/* Whether the file `path` has the same content in both. */
bool builds_have_alike(const struct build *one, const struct build *other, const char *path);

/*
 * A path whose difference shows without opening it: only one has it, or it has another mode or link
 * target, or only one is empty. NULL if there is none.
 */
const char *builds_visible_difference(const struct build *one, const struct build *other);

/* Has `watch` get the uses of each file that has other content in the two. */
void builds_watch_differences(const struct build *one, const struct build *other,
                              struct file_watch *watch);
