#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

#define OHA                                                                                    \
    "oha failed=13: throughput req/s ^ ~ 500.5; latency_max ns ~ 30000000; latency_mean ns ~ " \
    "4250000; latency_p50 ns ~ 4000000; latency_p99.9 ns ~ 20000000; errors count ~ 13\n"

static const struct fixture {
    const char *file, *expected;
} fixtures[] = {
    {"criterion.txt", "criterion-text\n"
                      "encode/64 warmed=2000000: time ns ~ 1500; throughput items/s ^ ~ 42500000\n"
                      "decode with time: [a long name] warmed=400: time ns ~ 0.25; throughput "
                      "byte/s ^ ~ 2147483648\n"},
    {"libtest.txt", "libtest\n"
                    "tests::copy: time ns ~ 1234.5; throughput byte/s ^ ~ 830000000\n"
                    "tests::loud: time ns ~ 42\n"
                    "tests::bad failed=1\n"
                    "tests::copy (target/release/deps/right-02): time ns ~ 7\n"},
    {"gbench.txt", "gbench-text\n"
                   "find<int, long>/8: time ns 12000 14000; cpu_time ns 11000 13000; "
                   "bytes_per_second byte/s ^ 2048 1536\n"
                   "moving_mean: time ns 5; cpu_time ns 4; hits count 1500000\n"
                   "open failed=1\n"
                   "sort: time ns ~ 2000000; cpu_time ns ~ 1900000\n"},
    {"gbench.json",
     "gbench-json\n"
     "find/8: time ns 12000 14000; cpu_time ns 11000 13000; items_per_second items/s ^ 80 70\n"
     "sort \"NaN\": time ns ~ 2000000; cpu_time ns ~ 1900000\n"
     "open failed=1\n"
     "early: time ns 5\n"},
    {"go.txt", "go-text\n"
               "example.org/kv:BenchmarkGet/size=8-4: time ns 25.5 26.5; throughput byte/s ^ "
               "310000000 300000000; "
               "allocated_bytes byte 16 16; allocations count 1 1\n"
               "example.org/kv:BenchmarkLoud-4: time ns 5000; hits/op hits/op 2\n"
               "example.org/kv:BenchmarkBad-4 failed=1\n"
               "example.org/log:BenchmarkGet-4: time ns 900\n"},
    {"go.jsonl", "go-json\n"
                 "example.org/log:BenchmarkGet-4: time ns 900\n"
                 "example.org/kv:BenchmarkGet-4: time ns 25.5\n"},
    {"jmh.txt",
     "jmh-text\n"
     "org.example.CacheBenchmark.get:avgt/keys=a, b/size=8 warmed=200: time ns w90 | w80 40 | 50; "
     "gc.alloc.rate byte/s | 2097152\n"
     "org.example.CacheBenchmark.put:thrpt failed=1 warmed=0: throughput ops/s ^ 1500\n"},
    {"jmh-table.txt", "jmh-text\n"
                      "BenchmarkCache.get:avgt/size=8: time ns ~ 45; gc.alloc.rate.norm byte ~ 16\n"
                      "BenchmarkCache.put:thrpt: throughput ops/s ^ ~ 1500\n"},
    {"jmh.json", "jmh-json\n"
                 "org.example.Cache.get:thrpt/keys=a/size=8 warmed=800: throughput ops/s ^ 1000 "
                 "2000 | 3000 4000; "
                 "gc.alloc.rate.norm byte 16\n"
                 "org.example.Cache.put:sample: time ns 5000 5000 8000\n"
                 "org.example.Cache.load:ss warmed=30: time ns ~ 7000000\n"},
    {"pytest.json",
     "pytest-benchmark\n"
     "t.py::test_a warmed=0: time ns 300 100 200\n"
     "t.py::test_b[5] warmed=100000: time ns ~ 250000000; mean_time ns ~ 500000000\n"},
    {"pytest.txt", "pytest-text\n"
                   "test_a: time ns ~ 2000\n"
                   "test_b[x y]: time ns ~ 1250500\n"},
    {"pyperf.json", "pyperf\n"
                    "dump warmed=40: time ns w7000 5000 6000 | w8000 4000; max_rss byte 4096\n"
                    "memory: memory byte 1024\n"},
    {"hyperfine.json", "hyperfine\n"
                       "pack/kind=zip/level=1: wall ns 2000000 | 0; user ns ~ | 1000000\n"
                       "pack/kind=zip/level=9 failed=2: wall ns 4000000 | 5000000\n"
                       "true: wall ns 1000000\n"
                       "true #2: wall ns 1100000\n"
                       "new: wall ns 500000000; instructions count 77; max_rss byte 8192\n"},
    {"perf.txt", "perf-stat\n"
                 "sh -c 'sort big': wall ns 1250000000 | 1500000000; task-clock ns ~ 1250500000; "
                 "page-faults count ~ 1234; cpu_core/cycles/ count ~ s4000000000\n"
                 "crash failed=1: wall ns ~ 5000000; task-clock ns ~ 2500000; user ns ~ 2000000\n"},
    {"wrk.txt", "wrk\n"
                "http://localhost:8080/a?b=c failed=30: throughput req/s ^ ~ 30000.25; "
                "latency_mean ns ~ 250000; "
                "latency_max ns ~ 90000000000; latency_p99.9 ns ~ 4000000; errors count ~ 30; "
                "transfer byte/s ^ ~ 2097152\n"},
    {"hey.txt", "hey\n"
                "hey failed=51: throughput req/s ^ ~ 500.5; latency_max ns ~ 30000000; "
                "latency_mean ns ~ 4000000; "
                "latency_p99 ns ~ 20000000; errors count ~ 51\n"},
    {"oha.txt", "oha-text\n" OHA},
    {"oha.json", "oha-json\n" OHA},
    {"ab.txt", "ab\n"
               "localhost:8080/index failed=15: throughput req/s ^ ~ 800.5; errors count ~ 15; "
               "latency_mean ns ~ 5000000; "
               "transfer byte/s ^ ~ 2048; latency_p99 ns ~ 12000000; latency_max ns ~ 20000000\n"},
    {"autocannon.jsonl", "autocannon\n"
                         "http://localhost/ failed=3: throughput req/s ^ ~ w100 | 250.5; errors "
                         "count ~ w9 | 3; latency_p99 ns ~ | 3000000\n"},
    {"catch2.txt",
     "catch2-text\n"
     "a test case whose name is so long that it has to be wrapped once/small/add: time ns ~ 95.5\n"
     "a test case whose name is so long that it has to be wrapped once/small/a long name that ends "
     "in 1 2: time ns ~ 1250\n"
     "a test case whose name is so long that it has to be wrapped once/small/loud: time ns ~ "
     "150000000000\n"
     "a test case whose name is so long that it has to be wrapped once/small/bad failed=1\n"
     "sizes/sort: time ns ~ 3000000\n"
     "sizes/sort #2: time ns ~ 4000000\n"},
    {"benchmarkjs.txt", "benchmarkjs\n"
                        "grid 3 x 4: throughput ops/s ^ ~ 1250000\n"
                        "native: throughput ops/s ^ ~ 12.5\n"
                        "native #2: throughput ops/s ^ ~ 800\n"},
    {"vitest.json", "vitest-json\n"
                    "a.bench.js > sort > small: time ns ~ 500000; mean_time ns ~ 750000\n"
                    "a.bench.js > sort > small #2: time ns ~ 2000; mean_time ns ~ 2000\n"
                    "a.bench.js > sort > tiny: mean_time ns ~ 30; time ns ~ 30\n"
                    "a.bench.js > sort > bad failed=1\n"},
    {"vitest-report.json",
     "vitest-json\n"
     "a/x.bench.js > text > split > regex: time ns ~ 500000; mean_time ns ~ 750000\n"
     "a/x.bench.js > text > split > long > regex: time ns ~ 3000000; mean_time ns ~ 4000000\n"
     "a/x.bench.js > throws failed=1\n"
     "b/x.bench.js > one > nop: mean_time ns ~ 60000; time ns ~ 100000\n"
     "c.bench.js failed=1\n"},
    {"benchmarkdotnet.json",
     "benchmarkdotnet-json\n"
     "Demo.Hash.Md5(N: 4): .NET 8.0: time ns 30 10 | 20; allocated_bytes byte ~ | 80\n"
     "Demo.Hash.Md5(N: 4): Mono failed=1\n"
     "Demo.Hash.Sha/N=4: time ns ~ 55.5\n"},
    {"named-values.json", "named-values\n"
                          "start: time ns ~ 1500000; value byte ~ 2048\n"
                          "start #2: time ns ~ 250000000\n"
                          "serve: throughput req/s ^ ~ 900\n"
                          "lost failed=1\n"},
    {"bencher.json", "bencher-json\n"
                     "parse: latency ns ~ 88.5; file-size byte ~ 4096\n"
                     "serve: throughput ops/s ^ ~ 900\n"
                     "walk: misses count ~ 3; steps count ~ 7\n"},
    {"gbench.csv", "gbench-csv\n"
                   "find<int, long>/8: time ns 12500 14500; cpu_time ns 11000 13000; "
                   "bytes_per_second byte/s ^ 2048 1536; hits count 3 4\n"
                   "open failed=1\n"
                   "sort: time ns ~ 2000000; cpu_time ns ~ 1900000\n"},
    {"jmh.csv", "jmh-csv\n"
                "org.example.Cache.get:avgt/size=1.0: time ns ~ 45; gc.alloc.rate.norm byte ~ 16\n"
                "org.example.Cache.put:thrpt: throughput ops/s ^ ~ 1500.5\n"},
    {0},
};

static char *fixture_text(const char *file)
{
    AUTO_FREE char *path = xasprintf("tests/fixtures/harness/%s", file);
    struct strbuf text = {0};

    assert_int_equal(file_read(path, 1 << 20, &text, NULL), 0);
    return strbuf_take(&text);
}

static struct run *import_fixture(const char *file)
{
    AUTO_FREE char *text = fixture_text(file);
    AUTO(runs) struct runs runs = {0};

    assert_int_equal(import_bytes(text, strlen(text), NULL, &runs, NULL), 0);
    return TAKE(runs.items[0]);
}

TEST(each_format_is_recognised_and_read)
{
    for (const struct fixture *fixture = fixtures; fixture->file; fixture++) {
        AUTO_FREE char *text = fixture_text(fixture->file);
        AUTO_FREE char *format = xstrndup(fixture->expected, strcspn(fixture->expected, "\n"));
        AUTO_FREE char *named = describe_import(text, &(struct harness_request){.format = format});

        assert_imports(text, fixture->expected);
        assert_string_equal(named, fixture->expected);
    }
}

TEST(what_surrounds_the_results_makes_no_difference)
{
    static const char chatter[] = "[ 50%] Building CXX object a.o\n{ not json\n[1/2] link\n"
                                  "{\"level\": \"info\", \"took\": 5}\nBenchmark: 3 of 4 ms/op\n";
    static const struct {
        const char *start, *prefix, *suffix, *end;
    } dresses[] = {
        {"\xef\xbb\xbf", "", "\r\n", ""},
        {"", "\033[1;32m", "\033(B\033[m\n", "\033[0m"},
        {"", "10%\r\033[2K", "\033]0;title\a\n", ""},
        {"", "2025-05-04T08:00:00.1234567Z ", "\n", ""},
        {"", "[2025-05-04 08:00:00] ", "\n", ""},
        {"", "08:00:00 [info] ", "\n", ""},
        {"", "bench\tRun it\t2025-05-04T08:00:00Z ", "\n", ""},
        {"", "7: ", "\n", ""},
        {"", "#12 0.345 ", "\n", ""},
        {"", "bench-1  | ", "\n", ""},
        {"", "", "\r", ""},
        {"", "", " \t\r\r\n", ""},
        {chatter, "", "\n", chatter},
    };

    for (const struct fixture *fixture = fixtures; fixture->file; fixture++) {
        for (size_t d = 0; d < ARRAY_LEN(dresses); d++) {
            AUTO_FREE char *text = fixture_text(fixture->file);
            AUTO(strbuf) struct strbuf dressed = {0};

            strbuf_add(&dressed, dresses[d].start);
            for (char *rest = text; *rest;)
                strbuf_printf(&dressed, "%s%s%s", dresses[d].prefix, strsep(&rest, "\n"),
                              dresses[d].suffix);
            strbuf_add(&dressed, dresses[d].end);
            assert_imports(dressed.data, fixture->expected);
        }
    }
}

TEST(a_missing_last_line_end_makes_no_difference)
{
    for (const struct fixture *fixture = fixtures; fixture->file; fixture++) {
        AUTO_FREE char *text = fixture_text(fixture->file);

        assert_imports(text_trim(text), fixture->expected);
    }
}

static void assert_part_of(const struct run *part, const struct run *whole)
{
    for (size_t b = 0; b < part->benchmark_count; b++) {
        const struct benchmark *some = part->benchmarks[b];
        const struct benchmark *all = run_find_benchmark(whole, some->name);

        if (!all)
            fail_msg("a cut %s has the benchmark '%s'", whole->format, some->name);
        for (size_t i = 0; all && some->metric_count && i < some->metrics[0]->count; i++)
            assert_close(some->metrics[0]->samples[i].value, all->metrics[0]->samples[i].value, 0);
    }
}

TEST(input_cut_anywhere_gives_no_wrong_result)
{
    for (const struct fixture *fixture = fixtures; fixture->file; fixture++) {
        AUTO_FREE char *text = fixture_text(fixture->file);
        SCOPED(run) whole = import_fixture(fixture->file);
        /* Aggregates without their repetitions are only known by all three together. */
        const char *unknowable = strstr(text, "sort_mean");
        const size_t end = unknowable ? (size_t)(unknowable - text) : strlen(text) - 1;

        /* The first digits of a date would be a series. */
        for (size_t length = strlen("2025-05"); length < end; length += 3) {
            AUTO(runs) struct runs runs = {0};

            if (import_bytes(text, length, NULL, &runs, NULL) < 0)
                continue;
            assert_false(text_ends(fixture->file, ".json"));
            assert_part_of(runs.items[0], whole);
        }
    }
}

TEST(a_log_that_ends_early_is_incomplete)
{
    static const char *const cuts[][2] = {
        {"criterion.txt", "Benchmarking decode with time: [a long name]: Analyzing"},
        {"libtest.txt", "test tests::loud"},
        {"gbench.txt", " ns    100000000"},
        {"go.txt", "--- BENCH"},
        {"go.jsonl", "{\"Action\":\"output\",\"Package\":\"example.org/kv\",\"Output\":\"PASS"},
        {"jmh.txt", "# Fork: 2"},
        {"pytest.txt", "test_b"},
        {"perf.txt", "0,005000"},
        {"hey.txt", "Latency"},
        {"hey.txt", "[200]"},
        {"ab.txt", " 100%"},
        {"catch2.txt", "4 ms"},
        {"gbench.csv", ",us,1536"},
        {"jmh.csv", "/s"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cuts); i++) {
        AUTO_FREE char *text = fixture_text(cuts[i][0]);
        char *cut = strstr(text, cuts[i][1]);

        assert_non_null(cut);
        *cut = '\0';

        AUTO_FREE char *described = describe_import(text, NULL);
        assert_contains(described, " incomplete\n");
    }
}

TEST(damaged_input_is_read_or_refused_with_a_cause)
{
    static const char noise[] = "\0\n\r\t \"\\,.:-+e09[]{}()#\033\xff";
    struct random random = {1};

    for (const struct fixture *fixture = fixtures; fixture->file; fixture++) {
        for (int trial = 0; trial < 100; trial++) {
            AUTO_FREE char *text = fixture_text(fixture->file);
            AUTO(runs) struct runs runs = {0};
            const size_t length = strlen(text);
            struct error err = {""};

            for (int edits = trial % 8; edits >= 0; edits--)
                text[random_below(&random, length)] = noise[random_below(&random, sizeof noise)];
            if (import_bytes(text, length, NULL, &runs, &err) < 0)
                assert_contains(err.message, "/proc/self/fd/");
            else
                assert_true(runs.count == 1 && runs.items[0]->benchmark_count > 0);
        }
    }
}

TEST(the_date_and_the_machine_are_the_files_own)
{
    SCOPED(run) gbench = import_fixture("gbench.txt");
    SCOPED(run) pyperf = import_fixture("pyperf.json");
    SCOPED(run) pytest = import_fixture("pytest.json");
    SCOPED(run) perf = import_fixture("perf.txt");
    SCOPED(run) go = import_fixture("go.txt");
    SCOPED(run) wrk = import_fixture("wrk.txt");
    const struct run *const dated[] = {gbench, pyperf, pytest, perf};

    for (size_t i = 0; i < ARRAY_LEN(dated); i++)
        assert_string_equal(format_time_utc(dated[i]->started_ns).text, "2025-05-04T08:00:00Z");
    assert_string_equal(facts_text(gbench->facts, FACT_CPU_ONLINE_COUNT), "8");
    assert_string_equal(facts_text(pyperf->facts, FACT_KERNEL_RELEASE), "6.1.0-18-amd64");
    assert_string_equal(facts_text(pyperf->facts, FACT_CPU_FREQ_GOVERNORS), "performance");
    assert_string_equal(facts_text(pyperf->facts, FACT_CPU_TURBO), "off");
    assert_string_equal(facts_text(pytest->facts, FACT_CPU_MODEL), "Ryzen 7");
    assert_string_equal(facts_text(go->facts, FACT_CPU_ARCH), "aarch64");
    assert_string_equal(pytest->commit, "0a1b2c");
    assert_string_equal(pytest->host, "lab");
    assert_true(wrk->facts->count == 0 && !wrk->host && !wrk->hardware.hex[0]);
}

TEST(several_harnesses_in_one_log_are_all_read)
{
    assert_imports("test a ... bench: 5 ns/iter (+/- 1)\nb time: [1 ns 2 ns 3 ns]\n"
                   "c time: [1 ns 3 ns 4 ns]\nb time: [1 ns 4 ns 5 ns]\n",
                   "criterion-text\nb: time ns ~ 2 | 4\nc: time ns ~ 3\na: time ns ~ 5\n");
}

TEST(an_imitation_of_libtest_may_use_tabs)
{
    assert_imports("test a...z\t... bench:\t1500 ns/iter (+/- 0)\n",
                   "libtest\na...z: time ns ~ 1500\n");
}

TEST(each_execution_of_a_go_package_is_a_process)
{
    assert_imports("BenchmarkA 1 5 ns/op\nBenchmarkA 1 6 ns/op\nPASS\nBenchmarkA 1 7 ns/op\n",
                   "go-text\nBenchmarkA: time ns 5 6 | 7\n");
}

TEST(a_panic_fails_the_benchmark_that_was_running)
{
    assert_imports("BenchmarkA-2 \t1\t5 ns/op\nBenchmarkB-2 \tpanic: nil map\nFAIL\tx\t0.1s\n",
                   "go-text incomplete\nBenchmarkA-2: time ns 5\nBenchmarkB-2 failed=1\n");
    assert_imports("a time: [1 ns 2 ns 3 ns]\nBenchmarking b: Warming up for 3 s\n"
                   "thread 'main' panicked at b.rs:4:5:\n",
                   "criterion-text incomplete\na: time ns ~ 2\nb failed=1\n");
}

TEST(tabular_and_early_counters_are_read)
{
    assert_imports("Benchmark Time CPU Iterations Rate\na 5 ns 4 ns 9 2k/s\n"
                   "Benchmark Time CPU Iterations\nb 5 ns 4 ns 9 1kB/s 3M items/s\n",
                   "gbench-text\na: time ns 5; cpu_time ns 4; Rate /s ^ 2000\n"
                   "b: time ns 5; cpu_time ns 4; bytes_per_second byte/s ^ 1024; items_per_second "
                   "items/s ^ 3000000\n");
}

TEST(an_early_sampled_iteration_gives_its_mean)
{
    assert_imports(
        "# Benchmark mode: Sampling time\n# Benchmark: a.b\n"
        "Iteration 1: n = 9, mean = 5 us/op, p{0.00, 1.00} = 1, 70 us/op\n# Run complete\n",
        "jmh-text\na.b:sample: time ns 5000\n");
}

TEST(what_cannot_be_read_is_refused_with_its_cause)
{
    AUTO(strbuf) struct strbuf deep = {0};

    assert_refuses(" \n\n", "it is empty");
    assert_refuses("Dear diary,\ntoday I ran\n5\nmiles\n", "not recognised");
    assert_refuses("{\"a\": 1}", "this JSON is not that of a harness");
    assert_refuses("{\"context\": {", "this JSON is cut off");
    assert_refuses("{\"results\": [{\"command\": \"x\", \"times\": [0.1,",
                   "hyperfine JSON is cut off");
    assert_refuses("ok\n{\"results\": [\n{\"command\": \"x\",}]}",
                   "line 3: this hyperfine JSON is damaged");
    assert_refuses("{\"results\": [{\"command\": \"x\"}]}", "no finished result");
    assert_refuses("[{\"benchmark\": \"a\", \"mode\": \"sample\", \"primaryMetric\": "
                   "{\"rawDataHistogram\": [[[[1, 1e18]]]]}}]",
                   "limit of 50000000 samples");
    assert_refuses("PK\3\4", "workbook");
    strbuf_repeat(&deep, "[", 100000);
    assert_refuses(deep.data, "limit of 64 levels");
}

TEST(json_in_a_windows_code_page_needs_its_name)
{
    static const char text[] = "{\"results\": [{\"command\": \"caf\xe9\", \"times\": [1]}]}";
    AUTO_FREE char *named = describe_import(text, &(struct harness_request){.encoding = "cp1252"});

    assert_refuses(text, "line 1 is not UTF-8; name its encoding with --encoding");
    assert_string_equal(named, "hyperfine\ncafé: wall ns 1000000000\n");
}

TEST(json_may_be_one_very_long_line)
{
    AUTO(strbuf) struct strbuf text = {0};
    AUTO(runs) struct runs runs = {0};

    strbuf_repeat(&text, "x", 200000);
    strbuf_add(&text, "\n{\"results\": [{\"command\": \"a \\\\\\\" ]\", \"times\": [");
    strbuf_repeat(&text, "0.125, NaN, ", 100000);
    strbuf_add(&text, "0.125]}]}");
    assert_int_equal(import_bytes(text.data, text.length, NULL, &runs, NULL), 0);
    assert_string_equal(runs.items[0]->benchmarks[0]->name, "a \\\" ]");
    assert_int_equal(runs.items[0]->benchmarks[0]->metrics[0]->count, 100001);
}

TEST(a_commands_output_is_not_taken_for_plain_data)
{
    static const char *const outputs[] = {"42\n", "name,value\na,one\n", "a,b\n1,2\n",
                                          "{\"results\": [], \"command\": 1}\n", ""};

    for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
        AUTO_CLOSE int fd = memory_file(outputs[i], strlen(outputs[i]));
        SCOPED(run) run = NULL;

        assert_int_equal(harness_read_output(fd, &(struct harness_request){0}, &run, NULL),
                         strpbrk(outputs[i], "12") ? HARNESS_UNREADABLE : HARNESS_UNRECOGNISED);
    }
}

TEST(catch2_without_its_analysis_gives_the_mean)
{
    assert_imports("benchmark name         samples    iterations          mean\n"
                   "add                          5           415    97.25 ns\n",
                   "catch2-text incomplete\nadd: time ns ~ 97.25\n");
}

TEST(general_json_displaces_no_harness_and_needs_its_whole_shape)
{
    assert_imports("{\"a\": {\"b\": {\"value\": 1}}}\nBenchmarkA 1 5 ns/op\nPASS\n",
                   "go-text\nBenchmarkA: time ns 5\n");
    assert_refuses("{\"a\": {\"b\": {\"value\": 1}}, \"count\": 1}", "not that of a harness");
    assert_refuses("[{\"name\": \"a\", \"unit\": \"s\", \"value\": 1},]", "this JSON is damaged");
}

TEST(hyperfine_2_names_the_primary_metric_and_may_hold_only_summaries)
{
    assert_imports("{\"primary_metric\": \"instructions\", \"results\": [{\"command\": \"a\", "
                   "\"summary\": {\"time_wall_clock\": {\"unit\": \"second\", \"median\": 2}, "
                   "\"instructions\": {\"median\": 7}}}]}",
                   "hyperfine\na: instructions count ~ 7; wall ns ~ 2000000000\n");
}

static unsigned asks_before_stop;

static bool stop_at_last(void)
{
    return asks_before_stop == 0 || --asks_before_stop == 0;
}

TEST(a_stop_ends_the_reading_of_a_large_input_but_not_of_a_small_one)
{
    const struct harness_request request = {.stop = stop_at_last};
    AUTO(strbuf) struct strbuf text = {0};
    AUTO(runs) struct runs runs = {0};

    strbuf_add(&text, "{\"results\": [{\"command\": \"a\", \"times\": [");
    strbuf_repeat(&text, "0.125,\n", 200000);
    strbuf_add(&text, "1]}]}");
    /* While its lines are read, and then while they are parsed. */
    for (unsigned asks = 1; asks < 200; asks += 100) {
        asks_before_stop = asks;
        assert_int_equal(import_bytes(text.data, text.length, &request, &runs, NULL), -EINTR);
    }
    assert_int_equal(import_bytes("5\n", 2, &request, &runs, NULL), 0);
}

TEST(a_misspelt_format_gets_a_suggestion)
{
    struct error err;

    assert_int_equal(harness_check_format("hyperfin", &err), -EINVAL);
    assert_contains(err.message, "did you mean 'hyperfine'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_is_recognised_and_read),
        cmocka_unit_test(what_surrounds_the_results_makes_no_difference),
        cmocka_unit_test(a_missing_last_line_end_makes_no_difference),
        cmocka_unit_test(input_cut_anywhere_gives_no_wrong_result),
        cmocka_unit_test(a_log_that_ends_early_is_incomplete),
        cmocka_unit_test(damaged_input_is_read_or_refused_with_a_cause),
        cmocka_unit_test(the_date_and_the_machine_are_the_files_own),
        cmocka_unit_test(several_harnesses_in_one_log_are_all_read),
        cmocka_unit_test(an_imitation_of_libtest_may_use_tabs),
        cmocka_unit_test(each_execution_of_a_go_package_is_a_process),
        cmocka_unit_test(a_panic_fails_the_benchmark_that_was_running),
        cmocka_unit_test(tabular_and_early_counters_are_read),
        cmocka_unit_test(an_early_sampled_iteration_gives_its_mean),
        cmocka_unit_test(what_cannot_be_read_is_refused_with_its_cause),
        cmocka_unit_test(json_in_a_windows_code_page_needs_its_name),
        cmocka_unit_test(json_may_be_one_very_long_line),
        cmocka_unit_test(a_commands_output_is_not_taken_for_plain_data),
        cmocka_unit_test(catch2_without_its_analysis_gives_the_mean),
        cmocka_unit_test(general_json_displaces_no_harness_and_needs_its_whole_shape),
        cmocka_unit_test(hyperfine_2_names_the_primary_metric_and_may_hold_only_summaries),
        cmocka_unit_test(a_stop_ends_the_reading_of_a_large_input_but_not_of_a_small_one),
        cmocka_unit_test(a_misspelt_format_gets_a_suggestion),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
