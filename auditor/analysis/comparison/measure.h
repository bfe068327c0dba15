/* A measure: the metric and statistic that --by names. */
#pragma once

#include "auditor/stats/interval.h"
#include "auditor/stats/processes.h"
#include "core/model/benchmark.h"

struct measure {
    const struct metric *metric; /* NULL if the benchmark has none such */
    struct statistic statistic;
    const char *statistic_name; /* NULL for the plain median */
};

/* Under benchvet's name or hyperfine's, which older histories hold; NULL if there is none. */
const struct metric *metric_named(const struct benchmark *benchmark, const char *name);

/* `by` is as in `struct criteria`. */
struct measure measure_named(const struct benchmark *benchmark, const char *by);

bool benchmark_offers(const struct benchmark *benchmark, const char *by);

/*
 * Its value in an analysed benchmark; NaN if there is none, or if the benchmark gets no verdict.
 * Only a median has an interval.
 */
struct interval measure_level(const struct benchmark *benchmark, const struct measure *measure);
