/* What JMH's JSON and console share. */
#pragma once

#include "probes/harness/reading.h"

#define JMH_TOO_SMALL \
    "the score is too small for its unit: run JMH with another `-tu`, or `-rf json`"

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

/* The console follows the JVM's locale, but never groups digits: a comma is a decimal mark. */
bool jmh_number(const char *word, double *out);

/* Whether it is the sign before a figure too small to print, in any encoding. */
bool jmh_is_about(const char *word);

/* "ms/op", "ops/s". */
bool jmh_is_score_unit(const char *word);

/* "ms", which early releases print for a single shot. */
bool jmh_is_bare_time(const char *word);

/* The table that ends the log. Where it is all that there is, it is read up to the next log. */
bool jmh_is_table_header(const char *line);
void jmh_read_table(struct reading *reading, const char *header);
