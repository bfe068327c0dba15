/* All that the experiment loop does to the world, so that a test can script it. */
#pragma once

#include <stdint.h>

#include "core/base/strlist.h"

/* A round executes each variant once. */
struct round {
    uint32_t number;    /* how many rounds these variants have had before */
    uint32_t iteration; /* how many of those were, like this one, warmup or not */
    uint32_t block;
    uint32_t layout; /* of every build; 0 is the build as it is */
    bool warmup;     /* automatic warmup may discard others later */
};

enum step {
    STEP_DONE,
    STEP_FAILED, /* this variant is out; the others go on */
    STEP_STOP,   /* the experiment ends, after its cleanup */
};

struct progress {
    double fraction;      /* 0 to 1; it can go back, when rounds are discarded as warmup */
    int64_t remaining_ns; /* an estimate, or -1 */
    uint32_t executions;
    size_t rounds, rounds_planned; /* with warmup; in blocks, those of all variants */
    double precision;              /* of the widest interval, as a fraction; INFINITY until known */
    uint32_t layouts;
    bool links;   /* the last of them is being linked */
    bool revised; /* since the last report, rounds were discarded as warmup */
};

/*
 * It adds the executions and samples to the run, in which variant N's own benchmark is the Nth, and
 * marks that as failed. `first` and `count` name the neighbouring variants that share a --setup.
 */
struct executor {
    void *context;
    /* They fail together. */
    enum step (*set_up)(void *context, size_t first, size_t count);
    void (*clean_up)(void *context, size_t first);
    /*
     * Has {filter} select the benchmarks with these own names from now on; for none, all. Under
     * --drive they run briefly, unless `runs_long`.
     */
    void (*select)(void *context, const struct strlist *own_names, bool runs_long);
    /* Under --drive, after a round that selected none: the own names of all benchmarks. */
    const struct strlist *(*list)(void *context);
    /* One variant; or two at once on one CPU, started in that order. */
    enum step (*execute)(void *context, const size_t *variants, size_t count,
                         const struct round *round);
    /* Links another set of layouts if that is worth its time, and gives the number of sets. */
    uint32_t (*add_layouts)(void *context);
    /* Gives the layout that is in place afterwards, which is 0 if that one cannot be. */
    uint32_t (*place_layout)(void *context, uint32_t layout);
    /* Records the executions that it has held back. */
    void (*settle)(void *context);
    /* The extra rounds of the collectors that need them, from that iteration on. */
    enum step (*collect_untimed)(void *context, size_t first, size_t count, uint32_t iteration);

    /* Between executions: the only time to draw or to store. */
    void (*pause)(void *context, const struct progress *progress);
    void (*notice)(void *context, const char *text);
    int64_t (*now_ns)(void *context);
};
