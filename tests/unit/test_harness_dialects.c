/* What other releases, modes and surroundings of the harnesses print. */
#include "core/base/units.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

static void assert_starts_on(const char *text, const char *date)
{
    AUTO(runs) struct runs runs = {0};

    assert_int_equal(import_bytes(text, strlen(text), NULL, &runs, NULL), 0);
    assert_string_equal(format_time_utc(runs.items[0]->started_ns).text, date);
}

TEST(hyperfine_2_gives_its_parameters_and_date)
{
    static const char text[] =
        "{\"metadata\": {\"start_time\": \"2026-02-03T04:05:06Z\"}, \"results\": ["
        "{\"command\": \"a\", \"parameters\": {\"n\": {\"value\": \"1\"}}, \"measurements\": "
        "[{\"time_wall_clock\": {\"value\": 1, \"unit\": \"second\"}}]},"
        "{\"command\": \"a\", \"parameters\": {\"n\": {\"value\": \"2\"}}, \"measurements\": "
        "[{\"time_wall_clock\": {\"value\": 2, \"unit\": \"second\"}}]}]}";

    assert_imports(text, "hyperfine\na/n=1: wall ns 1000000000\na/n=2: wall ns 2000000000\n");
    assert_starts_on(text, "2026-02-03T04:05:06Z");
}

TEST(libtest_lines_may_have_other_units)
{
    assert_imports(
        "test a ... bench: 1,200 cycles/iter (+/- 3)\ntest b ... bench: 7 rows/s (+/- 1)\n",
        "libtest\na: value cycles/iter ~ 1200\nb: throughput rows/s ^ ~ 7\n");
}

TEST(libtest_cut_inside_a_name_is_incomplete)
{
    assert_imports("test a ... bench: 5 ns/iter (+/- 1)\ntest lon",
                   "libtest incomplete\na: time ns ~ 5\n");
}

TEST(criterion_names_survive_progress_lines)
{
    assert_imports(
        "chatter\nBenchmarking a/b: Collecting 10 samples ia/b\n  time: [1 ns 2 ns 3 ns]\n",
        "criterion-text\na/b: time ns ~ 2\n");
    assert_imports("chatter\nBenchmarking the parser\n  time: [1 ns 2 ns 3 ns]\n",
                   "criterion-text\nBenchmarking the parser: time ns ~ 2\n");
    assert_imports("Benchmarking a: Warming up for 2 us\na\nBenchmarking b\n"
                   "Benchmarking b: Warming up for 8 us\n  time: [1 ns 2 ns 3 ns]\n"
                   "b\n  time: [3 ns 4 ns 5 ns]\n",
                   "criterion-text\na: time ns ~ 2\nb warmed=2000: time ns ~ 4\n");
}

TEST(a_label_is_no_counter)
{
    assert_imports("BM_a 5 ns 4 ns 9 each=2us page=4KB, cold\n",
                   "gbench-text\nBM_a: time ns 5; cpu_time ns 4; each ns 2000\n");
}

TEST(an_infinite_go_metric_leaves_the_others)
{
    assert_imports("BenchmarkA 5 7 ns/op -Inf dB\n", "go-text\nBenchmarkA: time ns 7\n");
}

TEST(an_early_single_shot_has_a_bare_time)
{
    assert_imports("Benchmark Mode Samples Mean Mean error Units\na.b ss 9 1.5 0.2 us\n",
                   "jmh-text\na.b:ss: time ns ~ 1500\n");
    assert_imports("# Benchmark mode: Single shot invocation time\n# Benchmark: a.b\n"
                   "Iteration 1: took 9 ms\n2.5 us\n# Run complete\n",
                   "jmh-text\na.b:ss: time ns 2500\n");
}

TEST(scores_that_jmh_rounds_away_are_refused_with_the_remedy)
{
    assert_refuses("# Benchmark mode: Average time\n# Benchmark: a.b\nIteration 1: ≈ 10⁻⁶ s/op\n",
                   "`-tu`");
}

TEST(gitlab_may_continue_a_line)
{
    assert_imports("# Benchmark mode: Average time\n# Benchmark: a.b\n"
                   "2026-02-03T04:05:06.1Z 01O Iteration 1: \n"
                   "2026-02-03T04:05:07.1Z 01O+5.5 ns/op\n# Run complete\n",
                   "jmh-text\na.b:avgt: time ns 5.5\n");
}

TEST(early_hey_lists_percentiles_after_statuses)
{
    assert_imports("Total: 1 secs\nSlowest: 2 secs\nRequests/sec: 9\nStatus code distribution:\n"
                   "[200] 9 responses\n\nLatency distribution:\n99% in 1 secs\n",
                   "hey\nhey: throughput req/s ^ ~ 9; latency_max ns ~ 2000000000; "
                   "latency_p99 ns ~ 1000000000; errors count ~ 0\n");
}

TEST(each_perf_report_has_its_own_locale)
{
    assert_imports("Performance counter stats for 'a':\n1,500 cycles\n1.250 seconds time elapsed\n"
                   "Performance counter stats for 'b':\n1.500 cycles\n1,250 seconds time elapsed\n",
                   "perf-stat\na: wall ns ~ 1250000000; cycles count ~ 1500\n"
                   "b: wall ns ~ 1250000000; cycles count ~ 1500\n");
}

TEST(a_cgroup_after_an_event_is_no_event)
{
    assert_imports(
        "Performance counter stats for 'a':\n5 cycles web\n6 branches web\n"
        "7 Joules power/energy-pkg/\n1.0 seconds time elapsed\n",
        "perf-stat\na: wall ns ~ 1000000000; cycles web count ~ 5; branches web count ~ 6; "
        "power/energy-pkg/ Joules ~ 7\n");
}

TEST(early_pyperf_has_other_keys_and_raw_warmups)
{
    assert_imports("{\"version\": 5, \"benchmarks\": [{\"common_metadata\": {\"name\": \"a\"}, "
                   "\"runs\": [{\"samples\": [1e-6], \"warmups\": [[4, 8e-6]]}]}]}",
                   "pyperf\na warmed=4: time ns w2000 1000\n");
}

TEST(a_later_document_cut_before_its_keys_is_refused)
{
    assert_refuses(
        "{\"pipelining\": 1, \"non2xx\": 0, \"requests\": {\"average\": 5}}\n{\"url\": \"ht",
        "autocannon JSON is cut off");
}

TEST(a_users_keys_do_not_change_the_format)
{
    assert_imports("{\"machine_info\": {}, \"benchmarks\": [{\"fullname\": \"a\", "
                   "\"extra_info\": {\"real_time\": 3}, \"stats\": {\"median\": 1e-9}}]}",
                   "pytest-benchmark\na: time ns ~ 1\n");
}

TEST(a_printed_time_or_rate_has_the_resolution_of_its_last_digit)
{
    static const struct {
        const char *text, *metric;
        double resolution;
    } cases[] = {
        {"BM_a/0 0.000 ms 0.000 ms 900\n", "time", 1000},
        {"BM_a 99.5 ns 9 ns 9\nBM_a 101 ns 9 ns 9\n", "time", 1},
        {"BM_a 1.2500e+10 ns 9 ns 9\n", "time", 1e6},
        {"BM_a 5 ns 4 ns 9 bytes_per_second=1.50k/s\n", "bytes_per_second", 10.24},
        {"BM_a 5 ns 4 ns 9 hits=1.5k\n", "hits", 0},
        {"BenchmarkA/25-2 25 25.00 ns/op 16 B/op\n", "time", 0.01},
        {"BenchmarkA-2 25 25.00 ns/op 16 B/op\n", "allocated_bytes", 0},
        {"test a ... bench: 1,234.50 ns/iter (+/- 9)\n", "time", 0.01},
        {"a time: [1.0 us 1.5000 us 2.0 us]\n", "time", 0.1},
        {"a time: [1 us 2 us 3 us]\nthrpt: [1 Melem/s 42.500 Melem/s 50 Melem/s]\n", "throughput",
         1000},
        {"Benchmark Mode Cnt Score Error Units\na.b thrpt 3 2,500 ± 0,1 ops/ms\n", "throughput", 1},
        {"Running 1s test @ u\nLatency 1.50ms 1ms 2ms 9%\nRequests/sec: 9.00\n", "latency_mean",
         1e4},
        {"{\"results\": [{\"command\": \"a\", \"times\": [0.5]}]}", "wall", 0},
        {"name,value,unit\na,0.5,ms\n", "time", 0},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(runs) struct runs runs = {0};

        assert_int_equal(import_bytes(cases[i].text, strlen(cases[i].text), NULL, &runs, NULL), 0);
        assert_close(
            benchmark_find_metric(runs.items[0]->benchmarks[0], cases[i].metric)->resolution,
            cases[i].resolution, 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hyperfine_2_gives_its_parameters_and_date),
        cmocka_unit_test(libtest_lines_may_have_other_units),
        cmocka_unit_test(libtest_cut_inside_a_name_is_incomplete),
        cmocka_unit_test(criterion_names_survive_progress_lines),
        cmocka_unit_test(a_label_is_no_counter),
        cmocka_unit_test(an_infinite_go_metric_leaves_the_others),
        cmocka_unit_test(an_early_single_shot_has_a_bare_time),
        cmocka_unit_test(scores_that_jmh_rounds_away_are_refused_with_the_remedy),
        cmocka_unit_test(gitlab_may_continue_a_line),
        cmocka_unit_test(early_hey_lists_percentiles_after_statuses),
        cmocka_unit_test(each_perf_report_has_its_own_locale),
        cmocka_unit_test(a_cgroup_after_an_event_is_no_event),
        cmocka_unit_test(early_pyperf_has_other_keys_and_raw_warmups),
        cmocka_unit_test(a_later_document_cut_before_its_keys_is_refused),
        cmocka_unit_test(a_users_keys_do_not_change_the_format),
        cmocka_unit_test(a_printed_time_or_rate_has_the_resolution_of_its_last_digit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
