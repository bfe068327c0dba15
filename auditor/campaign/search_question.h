/* A race of a commit against one or two others, repeated until it is settled. */
#pragma once

#include "auditor/campaign/search_race.h"
#include "auditor/stats/interval.h"

struct question {
    size_t base, others[RACE_OTHERS_MAX], other_count;
    double expected; /* the size of the change that it is about; 0 if unknown */
    size_t max_rounds;
    bool is_glance; /* at a part that need not have a change */

    struct estimate costs[RACE_OTHERS_MAX]; /* of the others, against the base */
    size_t rounds;
    double alpha; /* what the latest look at them may spend of the error rate */
};

/* What all questions of a search share. */
struct asker {
    enum commit_state *states;
    const struct search_limits *limits;
    const struct racer *racer;
    struct error *err;
    double round_variance, round_ns; /* as last seen */
    bool higher_is_better;
};

/* Holds one race, and notes in the states what it showed. */
int asker_race(struct asker *asker, struct race *race);

/* Ends early if a commit that was untried turns out to be broken. */
int question_ask(struct asker *asker, struct question *question);

bool question_differs(const struct asker *asker, const struct question *pair);
bool question_is_same(const struct asker *asker, const struct question *question);
bool glance_shows_nothing(const struct question *glance);

/* Of the halves of a split, 0 is the older. */
size_t question_larger_half(const struct question *split);
bool question_half_differs(const struct asker *asker, const struct question *split, size_t half);

/* The largest change that it does not rule out. */
double cost_reach(const struct estimate *cost, double alpha);
