/* The functions of the readers, which reader.c lists. Each harness has a file here. */
#pragma once

#include "probes/harness/reading.h"

#define PYTEST_HEADER "Name (time in "
#define PERF_HEADER "Performance counter stats for "

/* Whether the line shows that the input holds a log of this format. */
typedef bool log_test(const char *line);

/* Takes all lines, of a log or of plain data. It adds nothing if the input is not of its kind. */
typedef void line_reader(struct reading *reading);

typedef void json_reader(struct reading *reading, json_t *document);

log_test marks_benchmarkjs, marks_catch2, marks_criterion_text, marks_gbench_csv, marks_gbench_text,
    marks_go_json, marks_go_text, marks_hey, marks_jmh_csv, marks_jmh_text, marks_libtest,
    marks_oha, marks_wrk;
line_reader read_ab, read_benchmarkjs, read_catch2, read_criterion_text, read_csv, read_gbench_csv,
    read_gbench_text, read_go_json, read_go_text, read_hey, read_jmh_csv, read_jmh_text,
    read_libtest, read_numbers, read_oha, read_perf_stat, read_pytest_text, read_wrk;
json_reader read_autocannon, read_bencher, read_benchmarkdotnet, read_gbench_json, read_hyperfine,
    read_jmh_json, read_named_values, read_oha_json, read_pyperf, read_pytest_json, read_vitest,
    read_vitest_report;

/* Reads and normalises Criterion's folder, or refuses it. No other folder is read. */
void criterion_read_folder(struct reading *reading, const char *path);

/* Gives each of the console's benchmarks the raw samples that were written for it just now. */
void criterion_prefer_folder(struct reading *console);
