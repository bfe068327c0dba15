/* A reader: one outside format, in one file under readers/, and one row of the table. */
#pragma once

#include <jansson.h>

#include "probes/harness/reading.h"

/* It has the members of one of the four kinds. */
struct reader {
    const char *name; /* published, so it never changes; also in HARNESS_FORMATS */

    /* A console log. `read_log` gets all its lines if any one of them `marks` it. */
    bool (*marks)(const char *line);
    void (*read_log)(struct reading *reading);

    /* A JSON document that has both `keys`, in quotes, early on. The first such row takes it. */
    const char *keys[2];
    void (*read_json)(struct reading *reading, json_t *document);

    /* Plain data. It adds nothing if the input is not of its kind. */
    void (*read_data)(struct reading *reading);
    bool last_resort; /* tried after the logs and documents, instead of before */

    void (*read_folder)(struct reading *reading, const char *path);
};

enum {
    READERS_MAX = 32
};

/* Ends with NULL. */
extern const struct reader *const readers[];

extern const struct reader reader_ab, reader_autocannon, reader_criterion_dir,
    reader_criterion_text, reader_csv, reader_gbench_json, reader_gbench_text, reader_go_json,
    reader_go_text, reader_hey, reader_hyperfine, reader_jmh_json, reader_jmh_text, reader_libtest,
    reader_numbers, reader_perf_stat, reader_pyperf, reader_pytest_json, reader_pytest_text,
    reader_wrk;

/* Whether the request leaves the choice open, or names this reader. */
bool reader_allowed(const struct reader *reader, const struct reading *reading);
