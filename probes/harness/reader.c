#include "probes/harness/reader.h"

const struct reader readers[] = {
    {"criterion-text", .marks = marks_criterion_text, .read_log = read_criterion_text,
     .driver = &driver_criterion},
    {.name = "criterion-dir", .driver = &driver_criterion},
    {"libtest", .marks = marks_libtest, .read_log = read_libtest},
    /* Before all other JSON, as users add keys of their own to it. */
    {"pytest-benchmark", .keys = {"\"machine_info\"", "\"benchmarks\""},
     .read_json = read_pytest_json, .driver = &driver_pytest},
    {"pytest-text", .label = PYTEST_HEADER, .read_log = read_pytest_text, .driver = &driver_pytest},
    {"gbench-json", .keys = {"\"benchmarks\"", "\"real_time\""}, .read_json = read_gbench_json,
     .driver = &driver_gbench},
    {"gbench-text", .marks = marks_gbench_text, .read_log = read_gbench_text,
     .driver = &driver_gbench},
    {"go-text", .marks = marks_go_text, .read_log = read_go_text, .driver = &driver_go},
    {"go-json", .marks = marks_go_json, .read_log = read_go_json, .driver = &driver_go},
    {"jmh-json", .keys = {"\"benchmark\"", "\"primaryMetric\""}, .read_json = read_jmh_json,
     .driver = &driver_jmh},
    {"jmh-text", .label = "# Benchmark mode: ", .marks = marks_jmh_text, .read_log = read_jmh_text,
     .driver = &driver_jmh},
    {"pyperf", .keys = {"\"benchmarks\"", "\"runs\""}, .read_json = read_pyperf},
    {"hyperfine", .keys = {"\"results\"", "\"command\""}, .read_json = read_hyperfine},
    {"perf-stat", .label = PERF_HEADER, .read_log = read_perf_stat},
    {"wrk", .marks = marks_wrk, .read_log = read_wrk},
    {"hey", .marks = marks_hey, .read_log = read_hey},
    {"oha-text", .marks = marks_oha, .read_log = read_oha},
    {"oha-json", .keys = {"\"successRate\"", "\"requestsPerSec\""}, .read_json = read_oha_json},
    {"ab", .label = "Server Hostname:", .read_log = read_ab},
    {"autocannon", .keys = {"\"pipelining\"", "\"non2xx\""}, .read_json = read_autocannon},
    {"catch2-text", .marks = marks_catch2, .read_log = read_catch2},
    {"benchmarkdotnet-json", .keys = {"\"HostEnvironmentInfo\"", "\"Benchmarks\""},
     .read_json = read_benchmarkdotnet},
    {"vitest-json", .keys = {"\"filepath\"", "\"groups\""}, .read_json = read_vitest},
    {"vitest-json", .keys = {"\"assertionResults\"", "\"benchmarks\""},
     .read_json = read_vitest_report},
    {"benchmarkjs", .marks = marks_benchmarkjs, .read_log = read_benchmarkjs},
    {"gbench-csv", .marks = marks_gbench_csv, .read_log = read_gbench_csv,
     .driver = &driver_gbench},
    {"jmh-csv", .marks = marks_jmh_csv, .read_log = read_jmh_csv, .driver = &driver_jmh},
    {"named-values", .keys = {"\"name\"", "\"unit\""}, .read_json = read_named_values,
     .last_resort = true},
    {"bencher-json", .keys = {"{", "\"value\""}, .read_json = read_bencher, .last_resort = true},
    {"csv", .read_data = read_csv},
    {"numbers", .read_data = read_numbers, .last_resort = true},
    {0},
};

_Static_assert(ARRAY_LEN(readers) <= READERS_MAX, "raise READERS_MAX");

const struct reader *reader_find(const char *name)
{
    for (const struct reader *reader = readers; reader->name; reader++)
        if (text_equal(reader->name, name))
            return reader;
    return NULL;
}
