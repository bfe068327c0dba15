/* Gathers what a harness reported in each of its executions into the benchmarks of one run. */
#pragma once

#include "core/model/run.h"

/* Whose execution it was, and how it went. */
struct harvest_source {
    const struct benchmark *command; /* the variant's own benchmark: its name and workload */
    bool has_rivals;                 /* other variants report benchmarks of the same names */
    struct execution execution;
    uint32_t flags; /* for every sample */
};

/* The processes of `reported` are numbered on from those that the run already has. */
void harvest_add(struct run *run, const struct run *reported, const struct harvest_source *source);

/* Marks all that a failed command reported as failed too. */
void harvest_spoil(struct run *run, const struct benchmark *command);

/* Puts the benchmarks of one name together, in the order of the variants that `commands` name. */
void harvest_sort(struct run *run, const struct strlist *commands);
