/* From what functions cost in the rounds of two benchmarks, to those that account for a change. */
#pragma once

#include "auditor/analysis/profile/parts.h"
#include "core/model/run.h"

enum {
    PROFILE_FUNCTIONS_MAX = 20
};

/* One side's executions under a profiler. Owns them; `{0}` is empty. */
struct recordings {
    struct costs *items;
    size_t count;
};

double recordings_total(const struct recordings *recordings);
void recordings_clear(struct recordings *recordings);

/*
 * Adds the rounds of the base, or else of the candidate, and borrows their costs. `kernel_shares`
 * (or NULL) tells for each round how much the kernel did beyond them.
 */
void stacks_add(struct stacks *stacks, const struct recordings *recordings,
                const double *kernel_shares);
void stacks_clear(struct stacks *stacks);

/*
 * Fills in the functions, causes and frames, and what they leave unexplained of `profile->change`.
 * Each side needs two rounds and a positive total.
 */
void attribute_change(struct stacks *stacks, struct profile *profile);

/*
 * Fills in a profile that has its names and its tool, or notes why it cannot. It takes the ratio
 * from the run's samples, so the run need not be analysed. Each side has two rounds or more.
 */
void profile_compute(const struct run *run, const struct recordings *base,
                     const struct recordings *candidate, struct profile *profile);
