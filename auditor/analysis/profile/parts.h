/* The stacks of two sides, and sums of them round by round: by function, by callers or by line. */
#pragma once

#include "auditor/stats/interval.h"
#include "core/model/profile.h"
#include "probes/profile/costs.h"

/* What the shares are shares of. */
struct whole {
    struct interval ratio; /* candidate / base, with its 95% interval */
    double weight;         /* its part of the base's measured figure: below 1 if that waits */
    double threshold;
};

/* What one stack cost in one round. */
struct stack {
    const struct cost *leaf;
    double amount;
    size_t round; /* the candidate's follow the base's */
};

struct stacks {
    struct stack *items; /* by rising rounds */
    size_t count;
    size_t base_rounds, rounds;
    double *totals; /* of each round */
    double sums[2]; /* of the base, and of the candidate */
    const struct whole *whole;
    const char *old_name, *new_name; /* of a stripped program; may be NULL */
};

struct part {
    struct part *parent;
    const char *key;
    const struct cost *cost; /* of its costliest stack, in the candidate if it is there */
    double costliest[2], sums[2];
    double score;     /* free for its user; 0 at first */
    double amounts[]; /* of each round */
};

/* Start from `{.stacks = STACKS}`. They borrow their keys and costs. */
struct parts {
    const struct stacks *stacks;
    struct part **items;
    size_t count;
    void *index;
};

/* Counts the stack, by one of its frames, for the part with that key under `parent` (or NULL). */
struct part *parts_add(struct parts *parts, struct part *parent, const char *key,
                       const struct stack *stack, const struct cost *frame);
struct part *parts_find(const struct parts *parts, struct part *parent, const char *key);
void parts_sort(struct parts *parts, int (*order)(const void *, const void *));
void parts_clear(struct parts *parts);

/* As fractions of the base's whole: the larger of its two sides, and its change. */
double part_size(const struct parts *parts, const struct part *part);
double part_change(const struct parts *parts, const struct part *part);

/* The error that each interval may have, if all the parts are judged. */
double parts_alpha(const struct parts *parts);

/* Its shares, change and verdict, and no text. */
struct function_change part_figures(const struct parts *parts, const struct part *part,
                                    double alpha);

/* The same, with copies of the names. */
struct function_change part_row(const struct parts *parts, const struct part *part, double alpha);
