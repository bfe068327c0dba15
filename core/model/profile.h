/* A profile: which functions account for the difference between a benchmark and its base. */
#pragma once

#include "core/model/comparison.h"

/* Stands for all that the kernel did on the command's behalf. */
#define FUNCTION_KERNEL "[kernel]"

enum profile_tool {
    PROFILE_PERF,     /* shares of CPU time */
    PROFILE_VALGRIND, /* shares of the instructions outside the kernel */
    PROFILE_TOOL_COUNT,
};

extern const char *const profile_tool_names[PROFILE_TOOL_COUNT];

/* Changes are fractions of the base's whole, so that they add up. Without evidence they are NaN. */
struct function_change {
    char *function; /* "[FILE]" for all of a file's code that has no symbols */
    char *file;     /* the program or library that holds it, without its folder */
    bool unnamed;
    double base_share, candidate_share; /* each of its own side; 0 if it was not seen there */
    struct interval change;
    enum verdict verdict;

    /* Of causes and frames, whose figures include what they call. */
    bool own;      /* it is the project's */
    char *source;  /* from the project's top, or else without its folder; NULL if unknown */
    unsigned line; /* the one that changed most; 0 if unknown */
    size_t depth;  /* of a frame: the number of its callers */
    char *stack;   /* of a cause: its callers from the outermost, and itself, a line each */
};

struct function_changes {
    struct function_change *items;
    size_t count;
};

struct profile {
    char *base; /* the names of the two benchmarks */
    char *candidate;
    enum profile_tool tool;
    size_t rounds;
    char *metric;       /* what the timed rounds found a change in */
    double change;      /* that change; NaN if there is no profile */
    double unexplained; /* the part of it that lies in no function, listed or not */
    char *note;         /* why there is no profile, or how it is limited; may be NULL */
    double allocator;   /* the part of it in malloc and the like; NaN unless that is much of it */

    /* The largest changes, largest first: without callees, and in the project's own functions. */
    struct function_changes functions, causes;
    struct function_changes frames; /* the tree of calls, each before its callees; may be empty */
};

/* `{0}` is empty. */
struct profiles {
    struct profile *items;
    size_t count;
};

/* Appends one without functions, whose numbers are NaN. Valid until the next addition. */
struct profile *profiles_add(struct profiles *list, const char *base, const char *candidate);

/* Adds a clause to its note. */
void profile_note(struct profile *profile, const char *text);

void profiles_clear(struct profiles *list);
