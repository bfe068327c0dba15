/* No result is lost, pooled or taken from the wrong line in silence. */
#include "probes/harness/direction.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

#define GO(lines) "goos: linux\npkg: p\n" lines "PASS\nok  \tp\t0.1s\n"
#define GBENCH "Benchmark           Time             CPU   Iterations\n"
#define GBENCH_ROW(family, ns)                                                      \
    "{\"run_name\": \"a\", \"run_type\": \"iteration\", \"family_index\": " #family \
    ", \"real_time\": " #ns "}"
#define WRK(connections, rate) \
    "Running 1s test @ u\n  2 threads and " #connections " connections\nRequests/sec: " #rate "\n"
#define JOB(id, ns)                                                                               \
    "{\"FullName\": \"T.M\", \"DisplayInfo\": \"T.M: " id "\", \"Statistics\": {\"Median\": " #ns \
    "}}"
#define VITEST(median, min, p75, p99)                                                        \
    "{\"files\": [{\"filepath\": \"f\", \"groups\": [{\"fullName\": \"g\", \"benchmarks\": " \
    "[{\"name\": \"a\", \"mean\": 0.0005, \"median\": " #median ", \"min\": " #min           \
    ", \"p75\": " #p75 ", \"p99\": " #p99 "}]}]}]}"

struct example {
    const char *text;
    const char *expected; /* as describe_run gives it, then "?NAME" for an obstacle and "!ID" for a
                             finding */
};

static void assert_example(const struct example *example, const struct harness_request *request)
{
    AUTO(runs) struct runs runs = {0};
    AUTO(strbuf) struct strbuf described = {0};
    struct error err;

    if (import_bytes(example->text, strlen(example->text), request, &runs, &err) < 0)
        assert_string_equal(err.message, example->expected);
    assert_int_equal(runs.count, 1);

    const struct run *run = runs.items[0];
    describe_run(&described, run);
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (run->benchmarks[i]->obstacle)
            strbuf_printf(&described, "?%s", run->benchmarks[i]->name);
    for (size_t i = 0; i < run->findings.count; i++)
        strbuf_printf(&described, "!%s", run->findings.items[i].id + strlen("input."));
    assert_string_equal(described.data, example->expected);
}

#define ASSERT_EXAMPLES(...)                                    \
    do {                                                        \
        static const struct example examples[] = {__VA_ARGS__}; \
        for (size_t i = 0; i < ARRAY_LEN(examples); i++)        \
            assert_example(&examples[i], NULL);                 \
    } while (0)

TEST(a_go_benchmark_may_print_anything)
{
    static const char *const outputs[] = {
        "200 250 rows",
        "3 4 B/op and 5 6 B/op",
        "...",
        "FAIL",
        "PASS",
        "FAIL over to replica",
        "ok  done 3s",
        "panic: recovered",
        "BenchmarkHelper starting",
        "Benchmark\tdata",
        "seed: 7",
        "10%\r20%",
        "panic: recovered\nok  done 3s\nBenchmarkHelper starting"};

    for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
        const char *own = outputs[i];
        AUTO_FREE char *text = xasprintf("%s\n" GO("BenchmarkA-2 \t%s\n%s\n     200\t  340 ns/op\n"
                                                   "BenchmarkA-2 \t%s\n     200\t  350 ns/op\n"),
                                         own, own, own, own);

        assert_example(&(struct example){text, "go-text\np:BenchmarkA-2: time ns 340 350\n"}, NULL);
    }
}

TEST(so_may_one_of_libtest_or_google_benchmark)
{
    ASSERT_EXAMPLES(
        {"...test a ... ..bench: 300 ns/iter (+/- 9)\n", "libtest\na: time ns ~ 300\n"},
        {"test a ... ok\nFAILED\nbench: go bench: 300 ns/iter (+/- 9)\n",
         "libtest\na: time ns ~ 300\n"},
        {"test a ... FAILED\nbench: 300 ns/iter (+/- 9)\n", "libtest\na: time ns ~ 300\n"},
        {"test a ... \ntest data ... loaded\nbench: 300 ns/iter (+/- 9)\n",
         "libtest\na: time ns ~ 300\n"},
        {GBENCH "Running setup\n1 2 BM_a 5 ns 4 ns 9\n",
         "gbench-text\nBM_a: time ns 5; cpu_time ns 4\n"},
        {GBENCH "...copy              120 ns          119 ns       500000\n",
         "gbench-text\ncopy: time ns 120; cpu_time ns 119\n"});
}

TEST(what_looks_like_a_result_and_is_not_stored_is_a_finding)
{
    ASSERT_EXAMPLES(
        {"a time: [1 ns 2 ns 3 ns]\n  change: [-1% 0% 1%]\n  time: [6 ns 7 ns 8 ns]\n",
         "criterion-text\na: time ns ~ 2\n!unread"},
        {"a time: [1 ns 2 ns 3 ns]\nb time: [6 ns 7 ns\n8 ns]\n",
         "criterion-text\na: time ns ~ 2\n!unread"},
        {"test a ... bench: 5 ns/iter (+/- 1)\nbench: 6 ns/iter (+/- 1)\n",
         "libtest\na: time ns ~ 5\n!unread"},
        {"BenchmarkA 1 5 ns/op\n 1 6 ns/op\n", "go-text\nBenchmarkA: time ns 5\n!unread"},
        {"BenchmarkA 1 5 ns/op\nBenchmarkB 1 6,5 ns/op\n",
         "go-text\nBenchmarkA: time ns 5\n!unread"},
        {GBENCH "a 5 ns 4 ns 9\nb 5,5 ns 4,5 ns 9\n",
         "gbench-text\na: time ns 5; cpu_time ns 4\n!unread"},
        {"Benchmark Mode Cnt Score Error Units\na.b avgt 3 ≈ 10⁻⁴ ms/op\n\na.c avgt 3 2.5 ± 0.1 "
         "ms/op\n",
         "jmh-text\na.c:avgt: time ns ~ 2500000\n!unread"},
        {"{\"results\": [{\"command\": \"a\", \"times\": [1]}, {\"command\": \"b\"}]}",
         "hyperfine\na: wall ns 1000000000\n!unread"},
        {"{\"results\": [{\"command\": \"a\", \"times\": [\"1\", \"n/a\"]}]}",
         "hyperfine\na: wall ns 1000000000\n!unread"},
        {"{\"Action\":\"output\",\"Output\":\"BenchmarkA 1 2 ns/op\\n\"}\n"
         "{\"Action\":\"output\",\"Output\":\"BenchmarkB 1 3 ns/op\\n\n",
         "go-json\nBenchmarkA: time ns 2\n!unread"},
        {"l2.5\n13\n14\n", "numbers\nseries: time ns 13 14\n!unread"},
        {"timeout\n13\n14\n", "numbers\nseries: time ns 13 14\n!unread"},
        {"p99\n---\n13\n14\n", "numbers\nseries: time ns 13 14\n"});
}

TEST(namesakes_are_kept_apart_by_what_identifies_them)
{
    ASSERT_EXAMPLES(
        {"{\"benchmarks\": [" GBENCH_ROW(10, 640) "," GBENCH_ROW(9, 10) "]}",
         "gbench-json\na #2: time ns 640\na: time ns 10\n"},
        {"note: old\nBenchmarkA 1 12 ns/op\nnote: new\nBenchmarkA 1 8 ns/op\nnote: "
         "old\nBenchmarkA 1 13 ns/op\n",
         "go-text\nBenchmarkA: time ns 12 13\nBenchmarkA (note: new): time ns 8\n"},
        {GO("cpu: X\nBenchmarkA 1 5 ns/op\n") GO("cpu: X\nBenchmarkA 1 6 ns/op\n")
             GO("cpu: Y\nBenchmarkA 1 7 ns/op\n"),
         "go-text\np:BenchmarkA: time ns 5 | 6\np:BenchmarkA (cpu: Y): time ns 7\n"},
        {GBENCH "a 5 ns 4 ns 9\n" GBENCH "a 6 ns 4 ns 9\n",
         "gbench-text\na: time ns 5 | 6; cpu_time ns 4 | 4\n"},
        {"{\"benchmarks\": [" GBENCH_ROW(0, 640) "," GBENCH_ROW(0, 10) "]}",
         "gbench-json\na: time ns 640 10\n"},
        {"name,value\nParse,1\nparse,2\n", "csv\nParse: time ns 1\nparse: time ns 2\n!namesakes"},
        {"Benchmark\u00c9 1 5 ns/op\nBenchmarkE\u0301 1 6 ns/op\n",
         "go-text\nBenchmark\u00c9: time ns 5\nBenchmarkE\u0301: time ns 6\n!namesakes"},
        {"{\"e\\u0301\": {\"latency\": {\"value\": 2}}}", "bencher-json\n\u00e9: latency ns ~ 2\n"},
        {WRK(8, 50) WRK(64, 70),
         "wrk\nu: throughput req/s ^ ~ 50; errors count ~ 0\nu (2 threads and 64 "
         "connections): throughput req/s ^ ~ 70; errors count ~ 0\n"});
}

TEST(other_namesakes_get_no_verdict)
{
    ASSERT_EXAMPLES({"long... time: [1 ns 2 ns 3 ns]\nlong... time: [2 ns 3 ns 4 ns]\n",
                     "criterion-text\nlong...: time ns ~ 2\nlong... #2: time ns ~ "
                     "3\n?long...?long... #2!namesakes!namesakes"},
                    {"Name (time in ns) Median\n---\nt 2.0\nt 3.0\n---\n",
                     "pytest-text\nt: time ns ~ 2\nt #2: time ns ~ 3\n?t?t #2!namesakes!namesakes"},
                    {"BenchmarkA 9 10 ns/op\nBenchmarkA 9 640 ns/op\n",
                     "go-text\nBenchmarkA: time ns 10 640\n?BenchmarkA!namesakes"},
                    {GBENCH "a 640 ns 4 ns 9\na 10 ns 4 ns 9\n",
                     "gbench-text\na: time ns 640 10; cpu_time ns 4 4\n?a!namesakes"},
                    {"test a ... bench: 5 ns/iter (+/- 1)\ntest a ... bench: 90 ns/iter (+/- 1)\n",
                     "libtest\na: time ns ~ 5 | 90\n?a!namesakes"});
}

TEST(samples_that_contradict_their_file_get_no_verdict)
{
    ASSERT_EXAMPLES(
        {"{\"results\": [{\"command\": \"a\", \"median\": 5e-9, \"times\": [1e-9, 2e-9, 9e-9]}]}",
         "hyperfine\na: wall ns 1 | 2 | 9\n?a!contradiction"},
        {"{\"results\": [{\"command\": \"a\", \"median\": 5e-9, \"times\": [1e-9, 9e-9]}]}",
         "hyperfine\na: wall ns 1 | 9\n"},
        {"{\"machine_info\": {}, \"benchmarks\": [{\"name\": \"a\", \"stats\": {\"rounds\": 9, "
         "\"data\": [1e-9]}}]}",
         "pytest-benchmark\na: time ns 1\n?a!contradiction"});
}

TEST(a_log_that_ends_in_a_crash_is_incomplete)
{
    ASSERT_EXAMPLES({"a time: [1 ns 2 ns 3 ns]\nthread 'main' panicked at a.rs:2:5:\n",
                     "criterion-text incomplete\na: time ns ~ 2\n"},
                    {"thread 'x' panicked at a.rs:2:5:\na time: [1 ns 2 ns 3 ns]\n",
                     "criterion-text\na: time ns ~ 2\n"},
                    {GBENCH "a 5 ns 4 ns 9\nSegmentation fault\n",
                     "gbench-text incomplete\na: time ns 5; cpu_time ns 4\n"},
                    {"pkg: o\npanic: nil map\n\ngoroutine 1 [running]:\nFAIL\to\t0.1s\n" GO(
                         "BenchmarkA 1 5 ns/op\n"),
                     "go-text incomplete\np:BenchmarkA: time ns 5\n"},
                    {"pkg: p\nBenchmarkA-2 \texit status 1\nFAIL\tp\t0.1s\n",
                     "go-text incomplete\np:BenchmarkA-2 failed=1\n"});
}

TEST(figures_mean_what_their_harness_means)
{
    ASSERT_EXAMPLES(
        {"{\"url\": \"u\", \"pipelining\": 1, \"sampleInt\": 250, \"non2xx\": 0, \"mismatches\": "
         "3, \"requests\": {\"average\": 5}}",
         "autocannon\nu failed=3: throughput req/s ^ ~ 20; errors count ~ 0\n"},
        {"{\"machine_info\": {}, \"benchmarks\": [{\"name\": \"a\", \"options\": {\"warmup\": "
         "false, \"max_time\": 1}, "
         "\"stats\": {\"rounds\": 50, \"iterations\": 10, \"mean\": 1e-7, \"median\": 1e-7}}]}",
         "pytest-benchmark\na: time ns ~ 100; mean_time ns ~ 100\n"},
        {"name,value,unit\na,1,Mbps\nb,1,GFLOPS\nc,1,rows per second\n",
         "csv\na: throughput Mbps ^ 1\nb: throughput GFLOPS ^ 1\nc: throughput rows per second ^ "
         "1\n"},
        {"test\u00a0a\u00a0...\u00a0bench:\u00a05\u00a0ns/iter\n", "libtest\na: time ns ~ 5\n"},
        {"{\"results\": [{\"command\": \"a\", \"times\": [1], \"exit_codes\": [\"3\"]}]}",
         "hyperfine\na failed=1: wall ns 1000000000\n"},
        {"hits,time_unit,cpu_time,real_time,name\n3,ns,4,5,a\n",
         "gbench-csv\na: time ns 5; cpu_time ns 4; hits count 3\n"},
        {"BenchmarkA-2 \t       2\t 30.00 Mbps\n", "go-text\nBenchmarkA-2: Mbps Mbps ^ 30\n"},
        {"{\"results\": [{\"command\": \"a\", \"times\": [1]}]}\nBenchmarkB 1 5 ns/op\n",
         "hyperfine\na: wall ns 1000000000\nBenchmarkB: time ns 5\n"},
        {"1: parse time: [1 ns 2 ns 3 ns]\n2: parse time: [1 ns 2 ns 3 ns]\n",
         "criterion-text\n1: parse: time ns ~ 2\n2: parse: time ns ~ 2\n"});
}

TEST(a_table_is_read_by_its_one_column_of_values)
{
    ASSERT_EXAMPLES(
        {"iteration,latency_ms\n1,12\n2,13\n", "csv\nseries: time ns 12000000 13000000\n"},
        {",ops_per_sec\n0,12\n", "csv\nseries: throughput ops_per_sec ^ 12\n"},
        {"Name;Time\na;1,5\n", "csv\na: time ns 1.5\n"},
        {"Latency, us\n1,5\n1,25\n", "numbers\nseries: time ns 1500 1250\n"});
    assert_example(&(struct example){"size,Took (us)\n8,12\n", "csv\nseries: time ns 12000\n"},
                   &(struct harness_request){.column = "took"});
}

TEST(an_encoding_is_named_and_never_guessed)
{
    static const char text[] = "name,value\n\xff\xe4,1\n";
    AUTO_FREE char *unknown =
        describe_import(text, &(struct harness_request){.encoding = "klingon"});
    AUTO_FREE char *wrong = describe_import(text, &(struct harness_request){.encoding = "utf-8"});

    assert_refuses(text, "line 2 is not UTF-8; name its encoding with --encoding");
    assert_refuses("name,value\na,1 \xb5s", "line 2 is not UTF-8");
    assert_refuses("name,took (\xb5s)\na,1\n", "line 1 is not UTF-8");
    assert_refuses("took (\xb5s)\n1\n2\n", "line 1 is not UTF-8");
    assert_refuses("test caf\xe9 ... bench: 5 ns/iter (+/- 1)\n", "line 1 is not UTF-8");
    assert_refuses("a  time:   [1.0 \xb5s 2.0 \xb5s 3.0 \xb5s]\n", "line 1 is not UTF-8");
    assert_refuses("name,iterations,real_time,cpu_time,time_unit\n\"caf\xe9\",1,2,2,ns\n",
                   "line 2 is not UTF-8");
    assert_refuses("{\"Action\":\"output\",\"Output\":\"Benchmark\xe9 1 2 ns/op\\n\"}\n",
                   "line 1 is not UTF-8");
    assert_example(&(struct example){text, "csv\nяд: time ns 1\n"},
                   &(struct harness_request){.encoding = "windows-1251"});
    assert_contains(unknown, "there is no encoding 'klingon'");
    assert_contains(wrong, "it is not in utf-8");
}

static struct run *read_output(const char *text)
{
    AUTO_CLOSE int fd = memory_file(text, strlen(text));
    struct run *run = NULL;

    assert_int_equal(harness_read_output(fd, &(struct harness_request){0}, &run, NULL), 0);
    return run;
}

TEST(each_command_of_joined_hyperfine_files_is_one_variant)
{
    SCOPED(run) run = read_output("{\"results\": [{\"command\": \"a\", \"times\": [1]}]}\n"
                                  "{\"results\": [{\"command\": \"b\", \"times\": [2]}]}\n");

    assert_int_equal(run->variant_count, 2);
}

TEST(stray_bytes_beside_the_results_do_no_harm)
{
    static const char log[] = "caf\xe9\ntest a ... bench: 5 ns/iter (+/- 1)\n\xff\n";
    SCOPED(run) harness = read_output(log);
    SCOPED(run) table = read_output("caf\xe9\nname,value\na,5\n\xff\n");

    assert_example(&(struct example){log, "libtest\na: time ns ~ 5\n"}, NULL);
    assert_true(benchmark_primary(harness->benchmarks[0])->samples[0].value == 5);
    assert_true(benchmark_primary(table->benchmarks[0])->samples[0].value == 5);
    assert_int_equal(harness->findings.count + table->findings.count, 0);
}

TEST(a_name_that_a_command_prints_keeps_its_bytes_with_a_warning)
{
    SCOPED(run) run = read_output("name,value\ncaf\xe9,5\n");

    assert_string_equal(run->benchmarks[0]->name, "caf\xe9");
    assert_non_null(findings_find(&run->findings, "input.encoding"));
}

TEST(a_table_among_a_commands_output_is_read)
{
    static const char text[] = "starting\nname,value\n\xff\xe4,1\ndone\n";
    AUTO_CLOSE int fd = memory_file(text, strlen(text));
    SCOPED(run) run = NULL;

    assert_int_equal(
        harness_read_output(fd, &(struct harness_request){.encoding = "cp1251"}, &run, NULL), 0);
    assert_string_equal(run->benchmarks[0]->name, "яд");
}

TEST(a_refusal_names_the_right_harness_and_its_flag)
{
    assert_refuses("Benchmark 1: a\n  Time (mean ± σ): 1.0 ms ± 0.1 ms [User: 1 ms]\n",
                   "`--export-json FILE`");
    assert_refuses("command,mean,stddev,median\na,1,2,3\n", "`--export-json FILE`");
    assert_refuses("goarch: amd64\n │ sec/op │\nA-2 5.0n ± 1%\n", "benchstat's table");
    assert_refuses("{\"benchmarks\": [{\"runs\": 3}]}", "this JSON is not that of a harness");
    assert_refuses("| ns/op | op/s |    err% |     total | benchmark\n|--:|--:|--:|--:|:--\n| 1.5 "
                   "| 6.0 | 0.4% | 0.05 | `a`\n",
                   "nanobench's console");
    assert_refuses(
        "Type  Name  # reqs  # fails |  Avg  Min |  req/s\nGET  /  593  0(0.00%) |  5  1 |  13.2\n",
        "Locust's console");
    assert_refuses("BM_notes are kept here\n", "not recognised");
}

TEST(hyperfine_2_and_benchmarkdotnet_give_names_that_last)
{
    ASSERT_EXAMPLES(
        {"{\"results\": [{\"command\": \"a\", \"measurements\": [{\"time_wall_clock\": {\"value\": "
         "2}, "
         "\"time_cpu\": {\"value\": 1}, \"cpu_cycles\": {\"value\": 7}, \"cache_misses\": "
         "{\"value\": 3}}]}]}",
         "hyperfine\na: wall ns 2000000000; cpu ns 1000000000; cycles count 7; cache-misses count "
         "3\n"},
        {"{\"HostEnvironmentInfo\": {}, \"Benchmarks\": [" JOB("Job-QWERTY(Jit=A)", 1) ", " JOB(
             "Job-ASDFGH(Jit=B) [N=1]", 2) ", " JOB("Job-Server(Jit=A)", 3) "]}",
         "benchmarkdotnet-json\nT.M: Job(Jit=A): time ns ~ 1\nT.M: Job(Jit=B): time ns ~ 2\nT.M: "
         "Job-Server(Jit=A): time ns ~ 3\n"});
}

TEST(a_stated_direction_holds)
{
    ASSERT_EXAMPLES(
        {"Unit score better=higher\n" GO(
             "BenchmarkA-2 1 9 score 2 drops/s\n") "Unit drops/s assume=exact better=lower\n",
         "go-text\np:BenchmarkA-2: score score ^ 9; drops/s drops/s 2\n"},
        {"name,value,unit,higher_is_better\na,9,pt,1\nb,2,drops/s,0.0\nc,3,req/s,\n",
         "csv\na: value pt ^ 9\nb: throughput drops/s 2\nc: throughput req/s ^ 3\n"},
        {"name,value,unit,Direction\na,9,pt,Higher\nb,2,req/s,slower\n",
         "csv\na: value pt ^ 9\nb: throughput req/s ^ 2\n"},
        {"name,unit,recall (higher is better)\na,pt,0\n", "csv\na: value pt ^ 0\n"},
        {"Recall (higher is better)\nname,value,unit\na,9,pt\n", "csv\na: value pt ^ 9\n"},
        {"name,value,unit,direction\na,9,pt,max\nb,2,req/s,Minimize\nc,3,pt,up\n",
         "csv\na: value pt ^ 9\nb: throughput req/s 2\nc: value pt 3\n!direction"},
        {"name,value,unit,greater_is_better\na,9,pt,true\n", "csv\na: value pt ^ 9\n"},
        {"name,unit,lossless (more is better)\na,pt,9\n", "csv\na: value pt ^ 9\n"},
        {"name,value,unit\na,9,ms\u00a0\n", "csv\na: time ns 9000000\n"},
        {"# p99 (ms)\n# measured for 10 s\n9\n", "numbers\nseries: time ns 9000000\n"},
        {"# rate (req/s)\n# less is better\n9\n", "numbers\nseries: throughput req/s 9\n"},
        {"[{\"name\": \"a\", \"unit\": \"pt\", \"value\": 9, \"higher_is_better\": 1}]",
         "named-values\na: value pt ^ ~ 9\n"},
        {"Higher is better\ncount (B)\n9\n", "numbers\nseries: value byte ^ 9\n"},
        {"[{\"name\": \"a\", \"unit\": \"pt\", \"value\": 9, \"biggerIsBetter\": true}]",
         "named-values\na: value pt ^ ~ 9\n"});
    assert_refuses("Unit u better=higher\nUnit u better=lower\nBenchmarkA-2 1 9 u\n",
                   "line 2: lower is better for u here");
    assert_refuses("name,value,higher_is_better\na,1,WAHR\n", "takes 0 or 1, not 'WAHR'");
    assert_refuses("name,value,better\na,1,higher\na,2,lower\n", "line 3: lower is better for 'a'");
}

TEST(a_unit_or_name_implies_its_direction)
{
    static const char *const gains[] = {"score", "Points",  "fps",        "MFLOPS",    "ops",
                                        "Mops",  "hit-%",   "ops/s/core", "opsPerSec", "B/cycle",
                                        "MIPS",  "speedup", "score/op",   "F1"};
    static const char *const costs[] = {"errors/s", "ops/op",   "cycles", "ns/elem", "p99-ns",
                                        "mb",       "ms/cycle", "Joules", "miss-%",  "kB"};

    for (size_t i = 0; i < ARRAY_LEN(gains); i++)
        assert_int_equal(direction_implied("value", gains[i]), DIRECTION_HIGHER);
    for (size_t i = 0; i < ARRAY_LEN(costs); i++)
        assert_int_equal(direction_implied("value", costs[i]), DIRECTION_LOWER);
    ASSERT_EXAMPLES(
        {"BenchmarkA-2 1 9 score\n", "go-text\nBenchmarkA-2: score score ^ 9\n"},
        {"{\"a\": {\"accuracy\": {\"value\": 2}}}", "bencher-json\na: accuracy count ^ ~ 2\n"},
        {"name,unit,score\na,%,9\nb,ms,2\n", "csv\na: value % ^ 9\nb: time ns 2000000\n"},
        {"name,value,unit,better\na,9,points,lower\n", "csv\na: value points 9\n"},
        {"BM_a 5 ns 4 ns 9 Score=3 disk_ops=2\n",
         "gbench-text\nBM_a: time ns 5; cpu_time ns 4; Score count ^ 3; disk_ops count 2\n"},
        {"BenchmarkA-2 1 9 frobs\n", "go-text\nBenchmarkA-2: frobs frobs 9\n!direction"},
        {"BenchmarkA-2 1 9 frobs\nUnit frobs better=lower\n",
         "go-text\nBenchmarkA-2: frobs frobs 9\n"},
        {"name,metric,value\na,score_time,5\n", "csv\na: score_time ns 5\n"});
    assert_refuses("name,metric,value\na,throughput,900\n", "line 2: 'throughput' has no unit");
    assert_refuses("name,points\na,900\n", "'points' has no unit");
    assert_refuses("score\n900\n600\n", "'score' has no unit");
}

TEST(no_stated_unit_or_direction_loses_to_another_in_silence)
{
    static const struct {
        const char *text, *part;
        struct harness_request request;
    } cases[] = {
        {"name;unit;elapsed\na;op;2.5e-08\n",
         "a: time ns 25\n",
         {.column = "elapsed", .unit = "s"}},
        {"name,unit,value_ms\na,op,2\n", "a: time ns 2000000\n", {0}},
        {"name,durationMs\na,2\n", "a: time ns 2000000\n", {0}},
        {"name,wall-us\na,2\n", "a: time ns 2000\n", {0}},
        {"name,memory_kb\na,2\n", " byte 2000\n", {0}},
        {"name,peakMiB\na,2\n", " byte 2097152\n", {0}},
        {"name,unit,value\na,us,2\nb,,3\n",
         "a: time ns 2000\nb: time ns 3000000\n",
         {.unit = "ms"}},
        {"name,unit,value\na,sec,2\n", "a: time ns 2000000000\n", {.unit = "s"}},
        {"name,unit,value\na,byte,2\n", "another unit than `--unit s`", {.unit = "s"}},
        {"time (ms)\n2\n", "another unit than `--unit s`", {.unit = "s"}},
        {"{\"a\": {\"latency\": {\"value\": 2}}}", "another unit than `--unit s`", {.unit = "s"}},
        {"name,unit,value_ms\na,s,2\n", "line 2: the value is in ms, but its unit is s", {0}},
        {"name,value,better\na,2,lower\n",
         "but not by `--higher-is-better`",
         {.higher_is_better = true}},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *described = describe_import(cases[i].text, &cases[i].request);

        assert_contains(described, cases[i].part);
    }
}

TEST(the_mean_leads_where_the_median_is_a_few_ticks)
{
    ASSERT_EXAMPLES({VITEST(0.0003, 0.000291, 0.000314, 0.000923),
                     "vitest-json\ng > a: mean_time ns ~ 500; time ns ~ 300\n"},
                    {VITEST(0.000833, 0.000791, 0.000875, 0.00125),
                     "vitest-json\ng > a: mean_time ns ~ 500; time ns ~ 833\n"},
                    {VITEST(0.00689, 0.00685, 0.00692, 0.01996),
                     "vitest-json\ng > a: time ns ~ 6890; mean_time ns ~ 500\n"},
                    {"Name (time in ms)  Min  Max  Mean  Median\n---\na  1.0000  4.0000  1.4000  "
                     "1.0000\nb  1.0213  4.1177  1.4000  1.0391\n---\n",
                     "pytest-text\na: mean_time ns ~ 1400000; time ns ~ 1000000\nb: time ns ~ "
                     "1039100; mean_time ns ~ 1400000\n"});
}

TEST(oha_may_count_in_tens_of_seconds)
{
    assert_imports("Total: 6.0000 10 sec\nSlowest: 1.2000 10 sec\nRequests/sec: 2.5\nSize/request: "
                   "1 B\n50.00% in 0.5000 10 sec\nStatus code distribution:\n[200] 150 responses\n",
                   "oha-text\noha: throughput req/s ^ ~ 2.5; latency_max ns ~ 12000000000; "
                   "latency_p50 ns ~ 5000000000; errors count ~ 0\n");
}

TEST(invisible_spaces_split_no_name_of_a_table)
{
    assert_imports("name,value\na b,1\na\u00a0b,2\na  b\u200b,3\n\u2003a b\u00a0,4\nab,5\n",
                   "csv\na b: time ns 1 2 3 4\nab: time ns 5\n");
    assert_imports("name,value\ncafe\u0301,1\ncaf\u00e9,2\ncafe\u200b\u0301,3\n",
                   "csv\ncaf\u00e9: time ns 1 2 3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_go_benchmark_may_print_anything),
        cmocka_unit_test(so_may_one_of_libtest_or_google_benchmark),
        cmocka_unit_test(what_looks_like_a_result_and_is_not_stored_is_a_finding),
        cmocka_unit_test(namesakes_are_kept_apart_by_what_identifies_them),
        cmocka_unit_test(other_namesakes_get_no_verdict),
        cmocka_unit_test(samples_that_contradict_their_file_get_no_verdict),
        cmocka_unit_test(a_log_that_ends_in_a_crash_is_incomplete),
        cmocka_unit_test(figures_mean_what_their_harness_means),
        cmocka_unit_test(a_table_is_read_by_its_one_column_of_values),
        cmocka_unit_test(an_encoding_is_named_and_never_guessed),
        cmocka_unit_test(each_command_of_joined_hyperfine_files_is_one_variant),
        cmocka_unit_test(stray_bytes_beside_the_results_do_no_harm),
        cmocka_unit_test(a_name_that_a_command_prints_keeps_its_bytes_with_a_warning),
        cmocka_unit_test(a_table_among_a_commands_output_is_read),
        cmocka_unit_test(a_refusal_names_the_right_harness_and_its_flag),
        cmocka_unit_test(hyperfine_2_and_benchmarkdotnet_give_names_that_last),
        cmocka_unit_test(a_stated_direction_holds),
        cmocka_unit_test(a_unit_or_name_implies_its_direction),
        cmocka_unit_test(no_stated_unit_or_direction_loses_to_another_in_silence),
        cmocka_unit_test(the_mean_leads_where_the_median_is_a_few_ticks),
        cmocka_unit_test(oha_may_count_in_tens_of_seconds),
        cmocka_unit_test(invisible_spaces_split_no_name_of_a_table),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
