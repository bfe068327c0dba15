/* A reader: one outside format, in the file of its harness under readers/, and one row here. */
#pragma once

#include "probes/harness/reading.h"

/* It has the members of one of the three kinds. Criterion's folder has only its name. */
struct reader {
    const char *name; /* "HARNESS" or "HARNESS-FORM"; published, so it never changes */

    /* A console log. `read_log` gets all its lines if one starts with `label`, or `marks` it. */
    const char *label;
    bool (*marks)(const char *line);
    void (*read_log)(struct reading *reading);

    /* A JSON document that has both `keys`, in quotes, early on. The first such row takes it. */
    const char *keys[2];
    void (*read_json)(struct reading *reading, json_t *document);

    /* Plain data. It adds nothing if the input is not of its kind. */
    void (*read_data)(struct reading *reading);

    /*
     * Of JSON or plain data that any program might print: it is tried when all others have failed.
     * Other readers of plain data get a second turn then, with `reading->last_resort` set.
     */
    bool last_resort;
};

/*
 * Every `reader_NAME`, in the order in which they are tried. pytest's JSON comes before the others,
 * as users add keys of their own to it.
 */
#define READERS(ROW)     \
    ROW(criterion_text)  \
    ROW(criterion_dir)   \
    ROW(libtest)         \
    ROW(pytest_json)     \
    ROW(pytest_text)     \
    ROW(gbench_json)     \
    ROW(gbench_text)     \
    ROW(go_text)         \
    ROW(go_json)         \
    ROW(jmh_json)        \
    ROW(jmh_text)        \
    ROW(pyperf)          \
    ROW(hyperfine)       \
    ROW(perf_stat)       \
    ROW(wrk)             \
    ROW(hey)             \
    ROW(ab)              \
    ROW(autocannon)      \
    ROW(catch2)          \
    ROW(benchmarkdotnet) \
    ROW(vitest)          \
    ROW(benchmarkjs)     \
    ROW(gbench_csv)      \
    ROW(jmh_csv)         \
    ROW(named_values)    \
    ROW(bencher)         \
    ROW(csv)             \
    ROW(numbers)

enum {
    READERS_MAX = 64
};

/* Ends with NULL. */
extern const struct reader *const readers[];

#define DECLARE_READER(name) extern const struct reader reader_##name;
READERS(DECLARE_READER)

/* NULL if there is none of that name. */
const struct reader *reader_find(const char *name);

/* Whether the request leaves the choice open, or names this reader. */
bool reader_allowed(const struct reader *reader, const struct reading *reading);
