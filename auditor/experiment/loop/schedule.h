/* The experiment loop: which variant is executed when. */
#pragma once

#include "auditor/experiment/loop/stopping.h"
#include "core/model/run.h"

enum {
    BLOCKS_MAX = 5
};

struct schedule {
    size_t variants;
    enum run_order order; /* ORDER_NONE is interleaved too */
    struct limits limits;
    uint64_t seed;
};

void schedule_follow(const struct schedule *schedule, const struct executor *executor);
