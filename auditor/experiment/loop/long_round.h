/*
 * Under --drive a benchmark runs briefly, which misses a cost that comes rarely, such as a flush or
 * a collection. One round in which it runs about as long as its harness would have it shows that.
 */
#pragma once

#include "core/base/strset.h"
#include "core/model/run.h"

enum {
    LONG_ROUND = 6 /* an iteration: after an ordinary round, the build as it is, and a layout set */
};

/*
 * After that round, whose number is given. Where its ratio is not that of the short ones, their
 * samples become warmup, and the benchmark's own name is added to `out`.
 */
void long_round_review(struct run *run, uint32_t round, struct strset *out);
