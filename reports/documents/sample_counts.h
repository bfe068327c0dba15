/* Counts of a metric's samples, by what became of them. */
#pragma once

#include "core/model/metric.h"

struct sample_counts {
    size_t measured, warmup, failed;
    size_t scaled, bounded, processes; /* among the measured ones */
};

struct sample_counts sample_counts_of(const struct metric *metric);

/* What follows a figure that is not exact: " (scaled)", " (at most)"; else "". */
const char *sample_counts_remark(const struct metric *metric);
