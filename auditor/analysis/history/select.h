/* From what the user typed to analysed runs. */
#pragma once

#include "db/history.h"

/* Loads a run by its whole id, and analyses it if it was stored unanalysed. */
int select_id(struct history *history, const char *id, struct run **out, struct error *err);

/*
 * Adds the runs that `selector` names, each once: words that history_resolve knows, joined by
 * commas. ":BENCHMARK" after a word (a name, or a part of only one) leaves that benchmark alone in
 * its runs, and in those of the words before it that pick none: "a,b:parse".
 */
int select_runs(struct history *history, const char *project, const char *selector,
                struct runs *out, struct error *err);

/* The same for several selectors, leaving out what an earlier one has added. */
int select_each(struct history *history, const char *project, const struct strlist *selectors,
                struct runs *out, struct error *err);

/* The same where exactly one run is wanted. */
int select_run(struct history *history, const char *project, const char *selector, struct run **out,
               struct error *err);

/* Adds the ids of the whole runs that `selectors` name, each once, without loading them. */
int select_ids(struct history *history, const char *project, const struct strlist *selectors,
               struct strlist *out, struct error *err);

/*
 * Stores the runs whose process was killed as interrupted and analysed, so that lists and views
 * show their figures. Where the file is read-only or busy it does nothing: they load either way.
 */
void select_settle_abandoned(struct history *history);
