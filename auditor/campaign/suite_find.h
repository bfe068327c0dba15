/* A suite without a file: the project's benchmarks are found, and written as that file would be. */
#pragma once

#include "auditor/campaign/suite_file.h"
#include "auditor/experiment/setup/builds.h"

/* `{0}` is empty. */
struct found_suite {
    char *text;
    struct suite_file base; /* what the first of several revisions has */
};

/*
 * Looks in the last of the spec's revisions, or without any in the working tree, and tells the
 * observer what it found. -ENOENT is for nothing at all. Clear `out` either way.
 */
int suite_find(const struct spec *spec, const struct observer *observer, struct found_suite *out,
               struct error *err);
void found_suite_clear(struct found_suite *found);
