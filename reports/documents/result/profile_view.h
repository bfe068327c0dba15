/* Which functions account for a change. */
#pragma once

#include "core/model/run.h"
#include "reports/documents/document.h"

/*
 * A section for each of the run's profiles; nothing if it has none. Without `full` it lists only
 * the few functions that matter, as suits a terminal or a pull request's comment.
 */
void profile_sections(struct document *document, const struct run *run, bool full);

/* Suggests --profile, if a variant is worse in a way that it could explain and it was not given. */
void profile_suggest(struct document *document, const struct run *run);
