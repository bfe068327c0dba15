/* What differs between two sets of facts. */
#pragma once

#include "core/model/facts.h"

struct fact_change {
    char *key;
    char *benchmark; /* whose workload it is; NULL for the machine */
    enum fact_class class;
    enum fact_type type;
    char *base;            /* NULL: a variable or boot argument that was not set */
    char *candidate;       /* likewise */
    int64_t changed_at_ns; /* when the daemon saw it change; 0 if it did not */
    bool allowed;          /* the user intended this difference */
};

/* `{0}` is empty. */
struct fact_diff {
    struct fact_change *items; /* the most likely cause of a change in speed first */
    size_t count;
    size_t shared; /* how many facts both sides knew; with none, nothing is known to agree */
};

/*
 * Adds the differences, leaving out volatile facts and those that one side does not know: a
 * release that observes more must not split a history. A difference already listed is not repeated.
 * `benchmark` may be NULL.
 */
void fact_diff_add(struct fact_diff *diff, const struct facts *base, const struct facts *candidate,
                   const char *benchmark);

void fact_diff_clear(struct fact_diff *diff);

/* What people call a fact: "turbo", "mitigation spectre_v2". */
char *fact_label(const char *key);

/* A value for people: NULL is "not set", an empty one "none", and a hash is cut. */
char *fact_value_words(const char *key, const char *value);

/* "turbo: off → on". */
char *fact_change_describe(const struct fact_change *change);
