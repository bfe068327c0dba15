/* Numbers as people read them. Labels are returned by value: `format_x(...).text`. */
#pragma once

#include "core/base/text.h"

#define UNIT_NS "ns"
#define UNIT_BYTE "byte"
#define UNIT_COUNT "count"
#define UNIT_SIMULATED "simulated" /* a count by Valgrind, which no hardware count matches */
#define UNIT_RATIO "ratio"

/* How a quantity is shown: value / divisor, then the suffix. */
struct scale {
    double divisor;
    struct label suffix; /* "ms", "MiB", "k", "M req/s"; empty for a plain number */
};

/* The scale that suits values near `typical`. Use one for all figures that are read together. */
struct scale scale_for(double typical, const char *unit);

/* Whether `name` is a unit of time ("ms", "µs", "seconds", any case). `out_ns` may be NULL. */
bool unit_time_ns(const char *name, double *out_ns);

/* "12.35 ms". Here and below, NaN is "n/a". */
struct label format_value(double value, const char *unit);
struct label format_scaled(double value, const struct scale *scale);

/* Four significant digits, or more before the point; no suffix. */
struct label format_number(double value);

/* A fraction as "4.2%", and a ratio as its change: 1.042 is "+4.2%". */
struct label format_percent(double fraction);
struct label format_change(double ratio);

/* A span for a sentence: "850 ms", "12 s", "3 min 20 s", "2 h 5 min", "3 d 4 h". */
struct label format_duration(int64_t duration_ns);

/* "2026-03-01T12:00:00Z" for programs; "2026-03-01 13:00:00" in the local zone for people. */
struct label format_time_utc(int64_t time_ns);
struct label format_time_local(int64_t time_ns);

/* The shortest decimal that reads back as exactly `value`, which must be finite. */
struct label format_exact(double value);
