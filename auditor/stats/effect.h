/* How large a change is, how sure that is, and what the certainty rests on. */
#pragma once

#include <math.h>

#include "auditor/stats/interval.h"
#include "auditor/stats/processes.h"
#include "core/model/comparison.h"

enum {
    RUN_PROCESSES_MAX = 5, /* the independent processes that one run counts for */
    PEERS_MIN = 3,
};

/*
 * With one process a side, or on a restless machine whose drift is not known, only a ratio beyond
 * 1 + this, or its inverse, is a change.
 */
#define FLOOR_CHANGE 0.25

#define EFFECT_UNKNOWN \
    ((struct effect){.base_value = NAN, .candidate_value = NAN, .ratio = INTERVAL_UNKNOWN})

/* What is known against a machine, from harmless to worst. */
enum unrest {
    UNREST_NONE,
    UNREST_UNKNOWN,  /* nothing is known of it, as of a plain import's */
    UNREST_LIKELY,   /* it is virtual, or had other work */
    UNREST_SPOILING, /* noise was seen to spoil a run */
};

struct effect {
    enum evidence evidence;             /* none if a side has too few samples for the statistic */
    size_t base_count, candidate_count; /* of the rounds, runs and so on that the evidence names */
    double base_value, candidate_value; /* what the ratio is of; medians where ranks decide */
    struct interval ratio; /* candidate / base: infinite from a base of 0; NaN without evidence */
    double freedom;        /* of the error that the interval shows */
    size_t layouts;        /* that it is the mean over; else 0 */
    struct interval as_built; /* with them: the ratio of the builds as they are, at ALPHA */
    double floor;             /* the fraction that applied; 0 for none */
    double drift;             /* the machine's, as a fraction, if it was added; else 0 */
    bool drifts;         /* drift was added or assumed, so more processes would settle nothing */
    bool coarse;         /* the rounding of printed values is most of the interval */
    size_t count_needed; /* a side, if only a second mode stands in the way of a verdict; else 0 */
    bool averaged;       /* the values are geometric means, and not what the runs' summaries show */
};

/* What is to be estimated, and how surely. */
struct aim {
    struct statistic statistic;
    double alpha; /* ALPHA, divided by the number of comparisons that are read together */
};

/* One metric, as each run of a side measured it. */
struct observations {
    const struct metric *const *metrics;
    size_t count;
    enum unrest unrest; /* the worst of its runs */
    double delay;       /* how much waiting for a CPU added to the metric, in logarithms */
    bool iterated;      /* each sample is a harness's figure for many iterations */
    bool driven;        /* each process ran so briefly that one stall can spoil all its samples */
};

/* What the history adds. Runs are "bunched" if they span too little time to have seen the drift. */
struct precedents {
    /* The statistic in other runs of the base's workload under its conditions, in order of time. */
    const double *values;
    size_t count;
    bool bunched, sides_bunched;
    struct estimate drift; /* of the machine, in logarithms; not known if its freedom is 0 */
};

/* Of two variants whose processes of equal number ran in one round. No evidence if too few. */
struct effect effect_of_rounds(const struct processes *base, const struct processes *candidate,
                               const struct aim *aim);

/* Of sides that were measured at different times, on the best evidence. `peers` may be NULL. */
struct effect effect_of_runs(const struct observations *base, const struct observations *candidate,
                             const struct precedents *peers, const struct aim *aim);

/* Widens the interval for values that were printed in these steps; 0 for an exact side. */
void effect_allow_for_rounding(struct effect *effect, double base_step, double candidate_step);

/* Of values of which those with equal indices belong together; count >= 2. */
struct interval ratio_of_pairs(const double *base, const double *candidate, size_t count,
                               double alpha);

/*
 * A few processes can all fall into one mode, and the other side's into another. Their spread then
 * shows nothing of it. That is rare, but among many comparisons it is most of the false alarms. So
 * this extends the interval to no change, if a second mode would explain the ratio more often than
 * `alpha`; it leaves a single comparison, at ALPHA, alone. The counts are of independent processes
 * or runs. `spread` is that within one process, in logarithms, where that is all there is; else 0.
 */
void effect_allow_for_modes(struct effect *effect, size_t base_count, size_t candidate_count,
                            double spread, double alpha);
