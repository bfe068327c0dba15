/* What one run says about a statistic, and how little that may hold for another run. */
#pragma once

#include "auditor/stats/transform.h"

struct run_estimate {
    size_t processes;
    double value; /* the statistic of all its samples */
    /* Centred on the processes, with the error that one run is trusted to, given two of them. */
    struct estimate estimate;
    double sampling_variance; /* the part of that error which more samples would shrink */
    double range;             /* of a lone process's samples, in logarithms; else 0 */
};

/* The metric must have enough measured samples for the statistic. */
struct run_estimate run_estimate_of(const struct metric *metric, struct statistic statistic,
                                    enum transform transform);
