/* A suite without a file: the project's benchmarks are found, and written as that file would be. */
#pragma once

#include "auditor/campaign/suite_file.h"
#include "auditor/experiment/observer.h"

#define SUITE_FOUND_NAME "the suite that was found"

/* Looks in the first of the spec's revisions, where it may find nothing. Clear `out` either way. */
int suite_find_base(const struct spec *spec, const struct observer *observer,
                    struct suite_file *out, struct error *err);

/*
 * Looks in the last of the spec's revisions, or without any in the working tree, and tells the
 * observer what it found. -ENOENT is for nothing at all. Clear `out` either way.
 */
int suite_find(const struct spec *spec, const struct suite_file *base,
               const struct observer *observer, struct suite_file *out, struct error *err);

/* Writes what the working tree has to a file, which must not exist. */
int suite_init(const char *path, const struct observer *observer, struct error *err);
