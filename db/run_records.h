/* The records that a run is stored as, and what the files of this folder share about them. */
#pragma once

#include "db/record.h"

/* The places of some of their columns. */
enum {
    RUN_KEY,
    RUN_PROJECT,
    RUN_STEADY_FACTS,
    RUN_VOLATILE_FACTS,
    RUN_FAIL_COUNT,
    RUN_WARN_COUNT,
    RUN_GATE,
};
enum {
    BENCHMARK_POSITION = 1,
    BENCHMARK_FACTS,
    BENCHMARK_VARIANT = 6,
    BENCHMARK_TREND_NAME,
    BENCHMARK_NAME,
};
enum {
    VARIANT_POSITION = 1,
    VARIANT_FACTS,
};
enum {
    METRIC_BENCHMARK = 1,
    METRIC_POSITION,
    METRIC_SAMPLE_COUNT,
};

extern const struct record run_record, variant_record, benchmark_record, metric_record,
    finding_record;

/* The lists of words that a run has, ending with `{0}`. */
extern const struct run_list_field {
    const char *name;
    size_t offset; /* of its `struct strlist` */
} run_lists[];

const char *run_project(const struct run *run);

/* The key of the run with this id; 0 if there is none. Keys rise in the order of storing. */
int64_t run_key(struct history *history, const char *id);

/* One number for a benchmark's project, name and three fingerprints; 0 if one is missing. */
int64_t run_conditions(const struct run *run, const struct benchmark *benchmark);

/* Reads the current row of run_record, and the run's tags. NULL after a failure. */
struct run *run_read_header(struct rows *rows);

/* Deletes a run's rows, but neither what it shares with others nor its place in baselines. */
void run_delete(struct history *history, int64_t key);
