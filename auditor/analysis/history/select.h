/* From what the user typed to analysed runs. */
#pragma once

#include "db/history.h"

#include "auditor/analysis/comparison/criteria.h"

/* Opens a history, and settles its killed runs. */
int select_open(const char *path, enum history_mode mode, struct history **out, struct error *err);

/* Loads a run by its whole id, and adds what it lacks of its analysis. */
int select_id(struct history *history, const char *id, struct run **out, struct error *err);

/*
 * Adds the runs that `selector` names, unless they are there: words that history_resolve knows,
 * joined by commas. ":BENCHMARK" after a word (a name, or a part of only one) leaves that benchmark
 * alone in its runs, and in those of the words before it that pick none: "a,b:parse".
 */
int select_runs(struct history *history, const char *project, const char *selector,
                struct runs *out, struct error *err);

/* Runs, and their judgement against each other. `{0}` is empty. */
struct compared {
    struct runs base, candidate;
    struct judgement judgement;
};

/* Of two selectors, such as "main" and "last:parse". Clear `out` either way. */
int select_compared(struct history *history, const char *project, const char *base,
                    const char *candidate, const struct criteria *criteria, struct compared *out,
                    struct error *err);

/*
 * The variants within the runs of one selector, which become the candidate, at one error rate for
 * all. Each is judged again by its own criteria, except for those that are given.
 */
int select_within(struct history *history, const char *project, const char *selector,
                  const struct gate_options *given, struct compared *out, struct error *err);
void compared_clear(struct compared *compared);

/* As select_runs, where exactly one run is wanted. */
int select_run(struct history *history, const char *project, const char *selector, struct run **out,
               struct error *err);

/* Adds the ids of the whole runs that `selectors` name, each once, without loading them. */
int select_ids(struct history *history, const char *project, const struct strlist *selectors,
               struct strlist *out, struct error *err);
