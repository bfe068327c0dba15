/* What one run's samples say of a metric. */
#pragma once

#include "core/model/metric.h"

/*
 * The summary of the measured samples. Where several processes gave them, the median's interval is
 * at least as wide as the processes' own medians make it.
 */
struct summary summary_of(const struct metric *metric);
