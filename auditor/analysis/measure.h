/* A measure: the metric and statistic that --by names. */
#pragma once

#include "auditor/stats/processes.h"
#include "core/model/benchmark.h"

struct measure {
    const struct metric *metric; /* NULL if the benchmark has none such */
    struct statistic statistic;
    const char *statistic_name; /* NULL for the plain median */
};

/* `by` is as in `struct criteria`. */
struct measure measure_named(const struct benchmark *benchmark, const char *by);

bool benchmark_offers(const struct benchmark *benchmark, const char *by);
