/* Records: how a struct's fields map to a table's columns. Reading one checks every value. */
#pragma once

#include "db/sql.h"

enum field_type {
    FIELD_TEXT,     /* char *, or NULL */
    FIELD_NAME,     /* char *, never NULL: that is written as "" */
    FIELD_ID,       /* a run's */
    FIELD_DIGEST,   /* struct digest; empty is NULL */
    FIELD_ENUM,     /* stored by its name, so that the enum may be reordered */
    FIELD_BOOL,     /* bool */
    FIELD_TRISTATE, /* NULL, 0 or 1 */
    FIELD_INTEGER,  /* int64_t, or uint64_t with its bits unchanged */
    FIELD_OPTIONAL, /* int64_t from 0; -1 is NULL */
    FIELD_SIZE,     /* size_t */
    FIELD_SMALL,    /* unsigned, or an enum that is never renumbered */
    FIELD_REAL,     /* double; what is not finite reads as NaN */
};

struct field {
    const char *column;
    enum field_type type;
    size_t offset;
    const char *const *names; /* of an enum */
    size_t name_count;
};

#define FIELD_OF(owner, member, column_name, field_type)     \
    {                                                        \
        .column = (column_name), .type = FIELD_##field_type, \
        .offset = offsetof(struct owner, member)             \
    }
#define ENUM_OF(owner, member, column_name, enum_names)                                        \
    {                                                                                          \
        .column = (column_name), .type = FIELD_ENUM, .offset = offsetof(struct owner, member), \
        .names = (enum_names), .name_count = ARRAY_LEN(enum_names)                             \
    }
#define INTERVAL_OF(owner, member, center_name, low_name, high_name) \
    FIELD_OF(owner, member.center, center_name, REAL),               \
        FIELD_OF(owner, member.low, low_name, REAL), FIELD_OF(owner, member.high, high_name, REAL)
#define SUMMARY_OF(owner)                                                                     \
    FIELD_OF(owner, summary.n, "n", SIZE), FIELD_OF(owner, summary.median, "median", REAL),   \
        FIELD_OF(owner, summary.median_low, "median_low", REAL),                              \
        FIELD_OF(owner, summary.median_high, "median_high", REAL),                            \
        FIELD_OF(owner, summary.mean, "mean", REAL),                                          \
        FIELD_OF(owner, summary.stddev, "stddev", REAL),                                      \
        FIELD_OF(owner, summary.mad, "mad", REAL), FIELD_OF(owner, summary.min, "min", REAL), \
        FIELD_OF(owner, summary.max, "max", REAL), FIELD_OF(owner, summary.p95, "p95", REAL), \
        FIELD_OF(owner, summary.p99, "p99", REAL)

/* What is stored for that field of `object`. */
struct value field_value(const struct field *field, const void *object);

struct record {
    const char *table;
    const char *keys;           /* the columns that no field holds: "run, position"; may be NULL */
    const struct field *fields; /* ends with `{0}` */
};

/* Inserts a row, or replaces the one with the same key. `keys` gives the values of record->keys. */
void record_write(struct history *history, const struct record *record, const void *object,
                  const struct value *keys);

/* Selects record->keys (as columns 0, 1, ...) and the fields. `rest` follows "FROM table". */
struct rows record_query(struct history *history, const struct record *record, const char *rest,
                         const struct value *values);

/* Replaces the fields of `object` with the current row. False, and a failure, if it is invalid. */
bool record_read(struct rows rows, const struct record *record, void *object);

/* Selects as record_query does, and appends an item for each row as ARRAY_PUSH does. */
#define RECORDS_READ(history, record, rest, values, items, count)                          \
    ((items) = records_read(record_query((history), (record), (rest), (values)), (record), \
                            (items), &(count), sizeof *(items)))
void *records_read(struct rows rows, const struct record *record, void *items, size_t *count,
                   size_t size);

/* The rest of a query for the rows of one run. */
#define OF_RUN "WHERE run = ? ORDER BY position"

/* Frees the text that record_read gave an object. */
void record_release(const struct record *record, void *object);
