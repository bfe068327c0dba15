/* The matcher: which benchmark is compared with which, within a run and between runs alike. */
#pragma once

#include "auditor/analysis/comparison/criteria.h"
#include "auditor/analysis/ranking/grid.h"
#include "auditor/stats/effect.h"

/* One benchmark, as each run of a side has it. Borrows them. */
struct side {
    const struct benchmark **items;
    size_t count;          /* at least 1 */
    const struct run *run; /* of the first */
    size_t position;       /* of the first, in that run */
    enum unrest unrest;    /* the worst of the runs */
};

/* What a comparison is made of. */
struct sides {
    char *name;
    struct side base, candidate;
    struct criteria criteria; /* with its own limit applied */
    bool ignored;             /* by a gate */
};

/* `{0}` is empty. */
struct matching {
    struct sides *items;
    size_t count;
    struct strlist only_base, only_candidate; /* the benchmarks that one side lacks */
    struct strlist missing;                   /* those of `only_base` that a gate would judge */
};

/* Benchmarks match by name, unless each side has only one. */
void match_runs(const struct runs *base, const struct runs *candidate,
                const struct criteria *criteria, struct matching *out);

/* Adds two benchmarks of a run, given by their positions. */
void match_pair(const struct grid *grid, size_t base, size_t candidate,
                const struct criteria *criteria, struct matching *out);

/*
 * Adds each variant's benchmarks against those of its base, by their own names. Across an axis that
 * lies in the names, it adds each benchmark against the first of its group.
 */
void match_variants(const struct run *run, const struct criteria *criteria, struct matching *out);

/* Whether both sides are from one run, so that its rounds are the evidence. */
bool sides_share_run(const struct sides *sides);

/* Whether both sides are also from one command or one imported file. */
bool sides_share_variant(const struct sides *sides);

/* Whether it measures the whole process of a harness, which picks how much work it does. */
bool side_is_harness(const struct side *side);

/* Whether their executions ended with different exit statuses, and so did different work. */
bool sides_end_differently(const struct sides *sides);

/* Refuses an axis on which the run's benchmarks do not differ, and names those that they do. */
int match_check_axis(const struct run *run, const char *axis, struct error *err);

void matching_clear(struct matching *list);
