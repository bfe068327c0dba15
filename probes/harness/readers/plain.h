/* What the two kinds of plain data share: values as people write them. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Which decimal mark a file uses. "1,234" alone does not tell, so a first pass shows every value
 * to `decimals_observe`. `{0}` has seen none.
 */
struct decimals {
    size_t point_line, comma_line;     /* the first that only this mark can read */
    size_t unclear_line;               /* the first that reads differently with each */
    bool unclear_point, unclear_comma; /* which of the two characters such values hold */
    struct label unclear_value;
};

void decimals_observe(struct decimals *decimals, const struct reading *reading, const char *value);

/* The mark to read with; refuses if unclear. `delimiter` is the one between fields, or 0. */
enum decimal_mark decimals_decide(const struct decimals *decimals, struct reading *reading,
                                  char delimiter);

/* Cuts the unit off "time (ms)", "time [ms]" or "time_ms"; NULL if the heading has none. */
const char *plain_heading_unit(char *heading);

/* A copy of the unit that a heading has or is; or NULL. */
char *plain_unit_of(const char *heading);

/* The unit in "# unit: points", "times in ms per call" or "time (ms), sorted"; or empty. */
struct label plain_unit_stated(const char *line);

/* Whether it is a number, with a known unit at most. */
bool plain_is_value(const char *text);

/* Times that all read the same few ticks, as "1 ms" does, show nothing within a tick. */
void plain_note_tick(const struct reading *reading, struct metric *metric, const char *unit_name,
                     const char *text, double number);

/* How the values of a file are read. */
struct plain_values {
    enum decimal_mark mark;
    struct label heading;              /* of the values; may be empty */
    char *unit;                        /* from the heading; NULL if it has none */
    enum direction direction;          /* of the next sample */
    uint32_t flags;                    /* likewise */
    size_t bare_line, suffix_line;     /* the first without any unit; the first that ends in one */
    json_t *bare_lines, *column_lines; /* by series, the same for a unit in its column */
};

void plain_values_clear(struct plain_values *values);

/* Adds `value`, which may end in its unit, or refuses it. `unit` and `metric` may be empty. */
void plain_add(struct reading *reading, struct plain_values *values, const char *name,
               const char *metric, const char *value, const char *unit);
