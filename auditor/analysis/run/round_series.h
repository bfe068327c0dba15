/* A run's benchmarks side by side, round by round. */
#pragma once

#include "auditor/stats/lockstep.h"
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

/* Whether most of the others change level at `cut` the way that this benchmark does. */
bool round_series_share(const struct round_series *series, const struct benchmark *benchmark,
                        size_t cut);
