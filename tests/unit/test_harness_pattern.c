#include "probes/harness/pattern.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

static int scan(const char *pattern, const char *output, struct benchmark *benchmark,
                struct error *err)
{
    AUTO(patterns) struct patterns patterns = {0};
    AUTO_CLOSE int fd = memory_file(output, strlen(output));

    int rc = patterns_add(&patterns, pattern, err);
    return rc < 0 ? rc : patterns_scan(&patterns, fd, benchmark, 0, 0, err);
}

TEST(each_match_is_a_sample)
{
    static const char *const cases[][3] = {
        {"rate:req/s:higher=served ([0-9.]+)", "served 5.5 and served 6\nserved 7",
         "rate req/s ^ 5.5 6 7"},
        {"took:ms=took (\\d+\\.\\d+)", "\033[1mtook\033[0m 1.5\r\n", "took ns 1500000"},
        {"took:ms=took ([\\d.]+ ?\\w+)", "took 2us\ntook 3 s\n", "took ns 2000 3000000000"},
        {"heap:MiB=(?i)(?:HEAP|rss)=(?P<n>[\\d,]+)", "heap=1,024\n", "heap byte 1073741824"},
        {"link:Mbps=link (.*)", "link 90\n", "link Mbps ^ 90"},
        {"n=^n=[0-9]+$", "n=4\nn=5 \nxn=6\n", "n count 4"},
        {"gain::higher=([\\d\\-.e]+)$", "gain -1.5e2\n", "gain count ^ -150"},
        {"gain=gain=-?[0-9]+", "gain=-5\n", "gain count -5"},
        {"mean=mean (\\S+)", "mean 0,25\nmean n/a\n", "mean count 0.25"},
        {"took:ms=took (.*)", "took 2 s (cold)\ntook 3us.\n", "took ns 2000000000 3000"},
        {"score=score (.*)", "score 1 item\nscore 2 items\n", "score count ^ 1 2"},
        {"fps::lower=(.*)", "5 ms\n6 msec\n", "fps count 5 6"},
        {"avg:us=avg (.*)", "avg 12 min 3 max 20\n", "avg ns 12000"},
        {"n=([0-9]*)", "a 1 b 22\n", "n count 1 22"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(run) run = run_new(KIND_WRAP);
        AUTO(strbuf) struct strbuf described = {0};
        AUTO_FREE char *expected = xasprintf("own\njob: %s\n", cases[i][2]);

        run->format = xstrdup("own");
        assert_int_equal(scan(cases[i][0], cases[i][1], run_benchmark(run, "job"), NULL), 0);
        describe_run(&described, run);
        assert_string_equal(described.data, expected);
    }
}

TEST(a_useless_pattern_is_an_error_with_its_cause)
{
    static const char *const cases[][2] = {
        {"rate", "NAME[:UNIT[:higher]]=REGEX"},
        {"=(1)", "needs a name"},
        {"a:ms:up=(1)", "not 'up'"},
        {"a:higher=(1)", "'a::higher'"},
        {"a=(1", "regular expression is wrong"},
        {"a=.*?(1)", "lazy"},
        {"a=(?<=x)1", "look-around"},
        {"a=took ([0-9]+)", "matches no line"},
        {"a=(served) [0-9]+", "matched 'served', which is no number"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(benchmark) benchmark = benchmark_new("job");
        struct error err;

        assert_true(scan(cases[i][0], "served 1\n", benchmark, &err) < 0);
        assert_contains(err.message, cases[i][1]);
    }
}

TEST(units_that_are_not_converted_must_be_the_same)
{
    static const char *const cases[][2] = {
        {"t=(.*)", "850 ms\n1.2 s\n"}, {"t:s=(.*)", "59s\n1m30s\n"}, {"n=(.*)", "900k\n1.2M\n"}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(benchmark) benchmark = benchmark_new("job");
        struct error err;

        assert_int_equal(scan(cases[i][0], cases[i][1], benchmark, &err), PATTERN_UNMATCHED);
        assert_contains(err.message, "are in units that are not converted");
    }
}

TEST(a_comma_is_not_read_both_as_a_decimal_mark_and_as_thousands)
{
    AUTO(patterns) struct patterns patterns = {0};
    SCOPED(benchmark) base = benchmark_new("base");
    SCOPED(benchmark) candidate = benchmark_new("candidate");
    AUTO_CLOSE int slow = memory_file("took 1,050\n", 11);
    AUTO_CLOSE int fast = memory_file("took 0,950\n", 11);
    struct error err;

    assert_int_equal(patterns_add(&patterns, "t:s=took (.*)", NULL), 0);
    assert_int_equal(patterns_scan(&patterns, slow, base, 0, 0, NULL), 0);
    assert_int_equal(patterns_scan(&patterns, fast, candidate, 0, 0, &err), PATTERN_UNMATCHED);
    assert_contains(err.message, "'0,950' has a decimal comma, so '1,050'");
}

TEST(the_first_pattern_is_primary_even_if_only_a_later_one_matches)
{
    AUTO(patterns) struct patterns patterns = {0};
    SCOPED(benchmark) benchmark = benchmark_new("job");
    AUTO_CLOSE int fd = memory_file("b 2\n", 4);

    assert_int_equal(patterns_add(&patterns, "a=a (.)", NULL), 0);
    assert_int_equal(patterns_add(&patterns, "b=b (.)", NULL), 0);
    assert_int_equal(patterns_add(&patterns, "a=c (.)", NULL), -EINVAL);
    patterns_declare(&patterns, benchmark);
    assert_int_equal(patterns_scan(&patterns, fd, benchmark, 3, SAMPLE_WARMUP, NULL),
                     PATTERN_UNMATCHED);
    assert_string_equal(benchmark_primary(benchmark)->name, "a");
    assert_int_equal(benchmark->metrics[1]->samples[0].process, 3);
    assert_int_equal(benchmark->metrics[1]->samples[0].flags, SAMPLE_WARMUP);
}

TEST(a_match_has_the_resolution_of_its_last_digit_unless_it_is_a_count)
{
    static const struct {
        const char *pattern, *output;
        double resolution;
    } cases[] = {
        {"t:ms=took (.*)", "took 0.000\n", 1000},
        {"t:ms=took (.*)", "took 1.25 us\ntook 1,5 s\n", 1e8},
        {"r:req/s:higher=served (.*)", "served 1464\n", 1},
        {"t=took (.*)", "took 0.00\n", 0.01},
        {"n=made (.*)", "made 12\n", 0},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(benchmark) benchmark = benchmark_new("a");

        assert_int_equal(scan(cases[i].pattern, cases[i].output, benchmark, NULL), 0);
        assert_close(benchmark->metrics[0]->resolution, cases[i].resolution, 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_match_is_a_sample),
        cmocka_unit_test(a_useless_pattern_is_an_error_with_its_cause),
        cmocka_unit_test(units_that_are_not_converted_must_be_the_same),
        cmocka_unit_test(a_comma_is_not_read_both_as_a_decimal_mark_and_as_thousands),
        cmocka_unit_test(the_first_pattern_is_primary_even_if_only_a_later_one_matches),
        cmocka_unit_test(a_match_has_the_resolution_of_its_last_digit_unless_it_is_a_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
