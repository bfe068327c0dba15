/* A step of a bisection: one race of the search, carried out as an experiment or recalled. */
#pragma once

#include "auditor/campaign/search.h"
#include "auditor/experiment/perform.h"
#include "auditor/revisions/cache.h"
#include "core/base/strbuf.h"

struct bisect_step {
    struct strlist commits; /* the base first */
    struct race race;
    char run_id[RUN_ID_LENGTH + 1]; /* empty if nothing was stored */
    char *reason;                   /* why that commit is broken; may be NULL */
    bool unbuilt;                   /* it is broken because its build failed */
    bool resumed;                   /* an interrupted search had made it */
};

void bisect_step_clear(struct bisect_step *step);

/* What is followed through the range. All NULL until a step has measured it. */
struct tracked {
    char *benchmark, *metric, *unit;
    bool higher_is_better;
    char *filter; /* selects it in its harness; may be NULL */
};

void tracked_clear(struct tracked *tracked);

/*
 * The steps so far, kept in the build cache until the search ends. One that is started again asks
 * for the same races, and gets those answers without measuring. Broken commits are not noted: the
 * search may have been stopped to install what they lack. `{0}` notes nothing.
 */
struct bisect_notes {
    struct cache_entry *entry;
    char *path;
    struct strbuf text;
    struct strlist earlier; /* a line is emptied when it is given out */
};

/* `key` is all that the answers depend on. The notes stay `{0}` if another search uses them. */
void bisect_notes_open(struct bisect_notes *notes, const char *key, bool afresh);
void bisect_notes_clear(struct bisect_notes *notes);

/* What all steps share. */
struct stepper {
    const struct spec *spec;
    const char *benchmark; /* of a harness, as the user named it; may be NULL */
    const struct observer *observer;
    struct history *history;
    struct tracked *tracked;
    struct bisect_notes notes;
};

/*
 * Fills in a step that has its commits and rounds. If they cannot be compared and none of them is
 * plainly at fault, the base is taken to be broken.
 */
int bisect_step_take(struct stepper *stepper, struct bisect_step *step, struct error *err);
