/* What Google Benchmark's files and console share. */
#pragma once

#include "probes/harness/reading.h"

/* A figure for a user counter. Only its name, or `is_rate`, tells what it is. */
struct figure gbench_counter(const char *name, double value, bool is_rate);

/* The length of the benchmark's name if `row` ends in _mean, _median or _stddev; else 0. */
size_t gbench_aggregate_stem(const char *row);
