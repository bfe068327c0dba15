/* Numbers and units as other programs and people write them. */
#pragma once

#include "core/model/metric.h"

#define UNIT_BYTE_RATE "byte/s"
#define UNIT_OPERATION_RATE "ops/s"
#define UNIT_REQUEST_RATE "req/s"
#define UNIT_ITEM_RATE "items/s"

enum decimal_mark {
    DECIMAL_AUTO,
    DECIMAL_POINT,
    DECIMAL_COMMA,
};

/* A unit as it is stored: times in ns and sizes in bytes, per operation or per second. */
struct unit {
    const char *name; /* a unit that is not known keeps its own text */
    double factor;
    bool known;
    bool is_time, is_rate; /* these are rounded in print, unlike a count or a size */
};

struct unit unit_normal(const char *text);
bool unit_same(const char *a, const char *b);

/* `value` in the stored unit. 1.1 ms is 1100000 ns exactly. */
double unit_convert(const struct unit *unit, double value);

/*
 * Reads the number that `text` starts with; its digits may be grouped by the other mark, a space
 * or an apostrophe. Gives what follows it and its blanks, or NULL if there is no such number.
 * DECIMAL_AUTO tries the point first.
 */
const char *number_read(const char *text, enum decimal_mark mark, double *out);

/* NaN unless all of `text` is such a number. */
double number_whole(const char *text, enum decimal_mark mark);

/*
 * The step of the last digit with which the `length` bytes of `text` spell `value`: 0.001 for
 * "0.250", and 100 for "1.5k". Of several spellings the finest counts, since the others are parts
 * of a name or counts. 0 if there is none.
 */
double resolution_in(const char *text, size_t length, double value);

/* Notes that a sample of `metric` was printed in `unit`, in steps of `step`. */
void resolution_note(struct metric *metric, const struct unit *unit, double step);

/* Multiplies by the prefix (k, Mi, u...) that `text` starts with, if any, and gives the rest. */
const char *prefix_apply(const char *text, double base, double *value);
