/* Finds the header of a CSV file: its line, its delimiter, and which column is which. */
#pragma once

#include "probes/harness/reading.h"

enum column {
    COLUMN_NAME,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_PROCESS,
    COLUMN_TIME,
    COLUMN_COMMIT,
    COLUMN_METRIC,
    COLUMN_RUN,
    COLUMN_WARMUP,
    COLUMN_FAILED,
    COLUMN_COUNT,
};

#define COLUMN_MISSING SIZE_MAX

struct csv_header {
    size_t line; /* 0 if there is none */
    char delimiter;
    size_t field_count;
    size_t places[COLUMN_COUNT];
    char *value_heading; /* as it is spelt */
    char *unit;          /* of a heading such as "value (ms)"; or NULL */
};

/* Refuses a header that is there but cannot be used. */
struct csv_header csv_header_find(struct reading *reading);

void csv_header_clear(struct csv_header *header);
