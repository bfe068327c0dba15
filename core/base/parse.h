/* Strict parsers: all of the text must be the value. They write `out` only on success. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool parse_u64(const char *text, uint64_t *out);
bool parse_i64(const char *text, int64_t *out);

/* A finite decimal number. The decimal mark is a point: benchvet never sets LC_NUMERIC. */
bool parse_double(const char *text, double *out);

/* The same at the start of `text`. Returns what follows it, or NULL. */
const char *parse_double_prefix(const char *text, double *out);

/* "500ms", "0.5s", "2m", "1h", "30d", "2w". A bare number is seconds. */
bool parse_duration(const char *text, int64_t *out_ns);

/*
 * ISO 8601, to nanoseconds since 1970: a date, then optionally a time after "T" or a space, and a
 * zone. Without a zone it is UTC, so that a file means the same on every machine.
 */
bool parse_time(const char *text, int64_t *out_ns);
