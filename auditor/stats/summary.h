/* What one run's samples say of a metric. */
#pragma once

#include "core/model/metric.h"

#include "auditor/stats/transform.h"

/*
 * The summary of the measured samples. Where several processes gave them, the median's interval is
 * at least as wide as the processes' own medians make it.
 */
struct summary summary_of(const struct metric *metric);

/* The statistic of independent values with its 95% interval; unknown if they are too few. */
struct interval statistic_interval(struct statistic statistic, const double *values, size_t count);
