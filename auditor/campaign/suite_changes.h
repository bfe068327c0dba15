/* A suite's file against the base revision's. A change may edit the file that gates it. */
#pragma once

#include "auditor/campaign/suite_file.h"
#include "auditor/revisions/revision.h"

/* Whether the last revision has the file, and the first has not. */
bool suite_file_is_new(const char *path, const struct revisions *revisions);

/* The base of a section that the first revision cannot run: a variant, unless it is new. */
enum section_base suite_section_base(const char *path, const struct revisions *revisions,
                                     const char *name);

/*
 * Fills `out->removed` and `out->changes` from what `ours` has made of the first revision's file,
 * or where it has none, of what was `found` there. What `given` overrides has not changed. `names`
 * are the sections that were asked for, if any.
 */
void suite_changes_find(const char *path, const struct revisions *revisions,
                        const struct suite_file *ours, const struct suite_file *found,
                        const struct settings *given, const struct strlist *names,
                        struct membership *out);
