/* What one run's samples say of a metric. */
#pragma once

#include "auditor/stats/transform.h"

/*
 * The summary of the measured samples. Where several processes gave them, the median's interval is
 * at least as wide as the processes' own medians make it.
 */
struct summary summary_of(const struct metric *metric);

/* The statistic of independent values with its 95% interval; unknown if they are too few. */
struct interval statistic_interval(struct statistic statistic, const double *values, size_t count);

struct run_estimate {
    size_t processes;
    double value; /* the statistic of all its samples */
    /* Centred on the processes, with the error that one run is trusted to, given two of them. */
    struct estimate estimate;
    double sampling_variance; /* the part of that error which more samples would shrink */
};

/* The metric must have enough measured samples for the statistic. */
struct run_estimate run_estimate_of(const struct metric *metric, struct statistic statistic,
                                    enum transform transform);
