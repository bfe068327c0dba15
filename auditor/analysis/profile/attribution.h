/* From what functions cost in the rounds of two benchmarks, to those that account for a change. */
#pragma once

#include "auditor/stats/interval.h"
#include "core/model/run.h"
#include "probes/profile/costs.h"

enum {
    PROFILE_FUNCTIONS_MAX = 20
};

/* One side's executions under a profiler. Owns them; `{0}` is empty. */
struct recordings {
    struct costs *items; /* each merged */
    size_t count;
};

double recordings_total(const struct recordings *recordings);
void recordings_clear(struct recordings *recordings);

/* What the shares are shares of. */
struct whole {
    struct interval ratio; /* candidate / base, with its 95% interval */
    double weight;         /* its part of the base's measured figure: below 1 if that waits */
    double threshold;
};

/*
 * Fills in the functions, and what they leave unexplained of `profile->change`. Each side needs two
 * rounds and a positive total.
 */
void attribute_change(const struct recordings *base, const struct recordings *candidate,
                      const struct whole *whole, struct profile *profile);

/*
 * Fills in a profile that has its names and its tool, or notes why it cannot. It takes the ratio
 * from the run's samples, so the run need not be analysed. Each side has two rounds or more.
 */
void profile_compute(const struct run *run, const struct recordings *base,
                     const struct recordings *candidate, struct profile *profile);
