/* What JMH's JSON, CSV and console share. */
#pragma once

#include "probes/harness/reading.h"

/* "METHOD:MODE/key=value", where `method` is the full name of the benchmark. */
char *jmh_name(const char *method, const char *mode, const struct pairs *parameters);

struct figure jmh_primary(double value, const char *unit);

/* `label` is that of a profiler's result or a percentile, which the figure points into. */
struct figure jmh_secondary(const char *method, const char *label, double value, const char *unit);

/*
 * Works out the calls that warmed up a benchmark that has its samples. `duration` is that of each
 * iteration, "10 s"; anything else means a single shot of `batch` calls.
 */
void jmh_warmed(struct benchmark *benchmark, double iterations, const char *duration, double batch);

/* "ms/op", "ops/s". Early releases print a bare "ms" for a single shot, which is none. */
bool jmh_is_score_unit(const char *word);
