/*
 * The search of a bisection: which commits to race next, and what the results prove. It knows
 * commits only by their place in the range, and measures only through a racer, so equal answers
 * give an equal search.
 */
#pragma once

#include "auditor/campaign/search_race.h"
#include "auditor/stats/interval.h"

enum change_kind {
    CHANGE_CULPRIT,    /* `to`, confirmed against its parent */
    CHANGE_HIDDEN,     /* the commits between are broken */
    CHANGE_GRADUAL,    /* neither half of it passes the threshold */
    CHANGE_NOISY,      /* the limits did not settle it */
    CHANGE_UNFINISHED, /* the search was stopped */
};

/* A change that one of the commits after `from`, up to `to`, made. */
struct change {
    enum change_kind kind;
    size_t from, to;
    struct interval cost; /* 95% */
    bool certain;         /* that there is a change at all */
    size_t rounds;
};

enum search_outcome {
    SEARCH_FOUND,    /* every change has a culprit */
    SEARCH_SAME,     /* the ends do not differ */
    SEARCH_NARROWED, /* some change has only a range */
    SEARCH_UNSURE,   /* too noisy to tell whether the ends differ */
};

struct search {
    size_t count;
    enum commit_state *states;
    size_t from, to; /* the part that is being searched */

    enum search_outcome outcome;
    struct change ends;
    struct change *changes; /* oldest first */
    size_t change_count;
    double unseen_cost; /* the largest change that may hide in a part between them */
    bool stopped;       /* by a failure of the racer, such as an interruption */
};

/*
 * Searches `count` commits, at least 2. `out` is to be cleared also after a failure, and then holds
 * what had been found. SEARCH_BROKEN follows the race that showed it, and sets no message.
 */
int search_run(size_t count, const struct search_limits *limits, const struct racer *racer,
               struct search *out, struct error *err);
void search_clear(struct search *search);
