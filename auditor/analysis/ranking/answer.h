/* What a run's grid comes to. It is worked out from the stored run, and is not stored. */
#pragma once

#include "auditor/analysis/ranking/ranking.h"
#include "auditor/analysis/ranking/scaling.h"

struct answer {
    struct grid grid;
    struct rankings rankings;
    struct scalings scalings;
};

/* Borrows the run, which must have been analysed. */
struct answer answer_of(const struct run *run);
void answer_clear(struct answer *answer);
