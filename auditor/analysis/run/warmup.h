/* The warmup verdict of one benchmark. */
#pragma once

#include "auditor/stats/lockstep.h"
#include "auditor/stats/processes.h"
#include "core/model/run.h"

/* The benchmarks of an interleaved run that have a value in every round: its median. */
struct round_series {
    struct series *items;
    double **medians; /* what the items point to */
    const struct benchmark **benchmarks;
    size_t count, rounds;
};

struct round_series round_series_of(const struct run *run);
void round_series_clear(struct round_series *series);

/*
 * Sets benchmark->warmup from the processes of its primary metric, and flags what is wrong. Gives
 * the length of the start that it flagged, or 0.
 */
size_t analysis_judge_warmup(struct run *run, struct benchmark *benchmark,
                             const struct processes *processes, const struct round_series *rounds);

/* Where nothing was flagged, adds one finding for the whole run that says so. */
void analysis_conclude_warmup(struct run *run);
