/* How far the results of equal work move from one run to another. */
#pragma once

#include "auditor/stats/effect.h"
#include "auditor/stats/transform.h"

/* The variance among at least two runs, without their lasting steps. */
struct estimate drift_of_benchmark(const double *values, size_t count, enum transform transform);

/*
 * A machine's drift, in logarithms, from that of its benchmarks in so many runs. Its freedom is 0
 * if those are too few.
 */
struct estimate drift_of_machine(const struct estimate *benchmarks, size_t count, size_t runs);
