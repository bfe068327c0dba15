/* How many of a block's rounds were warmup, and whether the rest are enough. */
#pragma once

#include "auditor/experiment/loop/executor.h"
#include "core/base/clock.h"
#include "core/base/strset.h"
#include "core/model/run.h"

/* Reviews thin out by this factor, so that a round costs the same however long the run is. */
#define REVIEW_SPACING 1.2

#define WARMUPS_AUTOMATIC (-1)
#define BUDGET_PER_VARIANT_NS (5 * NS_PER_S)
#define BUDGET_PER_BENCHMARK_NS (2 * NS_PER_S) /* of a variant, under --drive */
#define PRECISION_DEFAULT 0.005
#define PRECISION_NONE (-1.0)

enum {
    MIN_RUNS_DEFAULT = 10,
    LOOK_FIRST_ROUNDS = 10, /* then twice as many, and so on */
};

/* Counts are of rounds. */
struct limits {
    int64_t warmups;     /* after each --setup; or WARMUPS_AUTOMATIC */
    int64_t max_warmups; /* for automatic warmup */
    int64_t min_runs;    /* from 1; these are made whatever the budget */
    int64_t max_runs;    /* equal to min_runs for a fixed number */
    int64_t budget_ns;   /* for all variants together */
    double precision;    /* stop once every interval is within this fraction; or PRECISION_NONE */
    bool looks;          /* stop once the gate is decided; without one, every verdict */
    bool drives; /* a first round lists the benchmarks, and then each has executions of its own */
    bool per_benchmark; /* the budget is for each of those, beside the first and the long round */
    bool extends;       /* a gate that is open when the budget ends gets more, once */
};

/* The rounds of some neighbouring variants, between one --setup and its --cleanup. */
struct block {
    struct run *run;
    const struct executor *executor;
    struct limits limits;
    size_t first, count; /* of the variants */
    uint32_t number;

    /* Of the rounds after any fixed warmup. */
    uint32_t first_round;
    int64_t *round_ends_ns; /* from the start of the first */
    size_t rounds;
    size_t discarded; /* the leading ones that automatic warmup took; it never gives one back */
    size_t next_review;
    double precision; /* at the latest review */

    unsigned looks;
    bool extended;
    struct strset cleared; /* the candidates for which a look has ruled out a loss */
    struct strset wanted;  /* the own names that the gate needs more rounds of; none means all */
};

/* Ends a round, and says whether to stop. It may discard rounds as warmup. */
bool block_is_enough(struct block *block, int64_t elapsed_ns);

/* How many rounds there will be in all, at the pace of `round_ns`. */
double block_expected_rounds(const struct block *block, double round_ns);

void block_clear(struct block *block);
