/*
 * The steps of a bisection, kept in the build cache until it ends. A search that is started again
 * asks for the same races, and gets those answers without measuring. Broken commits are not noted:
 * the search may have been stopped to install what they lack.
 */
#pragma once

#include "auditor/campaign/bisect_step.h"

struct bisect_notes;

/* `key` is all that the answers depend on. Gives NULL, which notes nothing, if they are in use. */
struct bisect_notes *bisect_notes_open(const char *key, bool afresh);
void bisect_notes_free(struct bisect_notes *notes);
DEFINE_SCOPED(bisect_notes);

/* Fills in a step that has its commits, if an earlier search made it. Each is given out once. */
bool bisect_notes_recall(struct bisect_notes *notes, struct bisect_step *step);
void bisect_notes_add(struct bisect_notes *notes, const struct bisect_step *step);

/* The search has ended, and the next one is to measure anew. */
void bisect_notes_discard(const struct bisect_notes *notes);
