/* The experiment loop: which variant is executed when. */
#pragma once

#include "auditor/experiment/loop/stopping.h"
#include "core/model/run.h"

enum {
    BLOCKS_MAX = 5
};

struct schedule {
    struct run *run; /* with its variants, criteria, seed and order; ORDER_NONE interleaves */
    struct limits limits;
    bool relinks; /* the builds may have layouts */
    bool selects; /* every command takes {filter} */
};

void schedule_follow(const struct schedule *schedule, const struct executor *executor);
