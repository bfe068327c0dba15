/* Counts of a metric's samples, by what became of them. */
#pragma once

#include "core/model/metric.h"

struct tally {
    size_t measured, warmup, failed;
    size_t scaled, bounded, processes; /* among the measured ones */
};

struct tally tally_samples(const struct metric *metric);

/* What follows a figure that is not exact: " (scaled)", " (at most)"; else "". */
const char *tally_remark(const struct metric *metric);
