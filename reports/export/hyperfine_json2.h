/* hyperfine 2: its names for metrics, and the JSON of its schema 2. */
#pragma once

#include <jansson.h>

#include "core/model/run.h"

struct hyperfine_metric {
    const char *name; /* hyperfine's */
    const char *own;  /* of a counter, also its event */
    const char *unit; /* UNIT_NS, UNIT_BYTE, or for a counter UNIT_COUNT */
};

enum {
    HYPERFINE_METRIC_COUNT = 10
};

extern const struct hyperfine_metric hyperfine_metrics[HYPERFINE_METRIC_COUNT];

/* The document, still without its "results". */
json_t *hyperfine_json2_document(const struct run *run);

/* One of those, of an analysed benchmark of a whole command. */
json_t *hyperfine_json2_result(const struct benchmark *benchmark, const char *name);
