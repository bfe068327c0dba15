#include "probes/harness/harness.h"
#include "tests/unit/support/unit.h"

TEST(a_filter_undoes_what_the_readers_add_to_names)
{
    static const char *const cases[][3] = {
        {"go-text", "x.org/kv:BenchmarkA/x-2\nx.org/kv:BenchmarkB",
         "^BenchmarkB$|^BenchmarkA$/^x(-2)?$"},
        {"go-json", "BenchmarkA/1.5[a|b]#01 (note: old)", "^BenchmarkA$/^1\\.5\\[a\\|b]#01$"},
        {"gbench-json", "BM_a<int, T*>/8/min_time:0.1", "^BM_a<int, T\\*>/8/min_time:0\\.1$"},
        {"gbench-text", "copy #2\ncopy (./b)\nsort_mean",
         "^copy( #2)?$|^copy( \\(\\./b\\))?$|^sort(_mean)?$"},
        {"criterion-text", "long/na... #2\nfib 20", "^fib 20$|^long/na"},
        {"criterion-text", "parse (small) #2", "^parse( \\(small\\)( #2)?)?$"},
        {"criterion-dir", "a/f(x)", "^a/f\\(x\\)$"},
        {"jmh-json", "org.x.Cache.get:avgt/n=1.5\norg.x.Cache.get:thrpt", "\\bCache\\.get$"},
        {"jmh-text", "Cache.put:ss", "\\bCache\\.put$"},
        {"go-text", "BenchmarkGet/users/42\nBenchmarkGet/users",
         "^BenchmarkGet$/^users$|^BenchmarkGet$/^users$/^42$"},
        {"pytest-benchmark", "t/a.py::Sort::test_b[x::y-1]\nt/a.py::test_a[p q]",
         "test_a[p or test_b[x::y-1]"},
        {"go-text", "", "."},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(strlist) struct strlist names = {0};

        strlist_split(&names, cases[i][1], "\n");

        AUTO_FREE char *filter = harness_filter(cases[i][0], &names);
        assert_string_equal(filter, cases[i][2]);
    }
}

TEST(very_many_names_select_all_and_other_formats_have_no_filter)
{
    AUTO(strlist) struct strlist names = {0};

    for (int i = 0; i < 5000; i++)
        strlist_add_owned(&names, xasprintf("BM_a/%d", i));

    AUTO_FREE char *filter = harness_filter("gbench-text", &names);
    assert_string_equal(filter, ".");
    assert_null(harness_filter("wrk", &names));
    assert_null(harness_filter(NULL, &names));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filter_undoes_what_the_readers_add_to_names),
        cmocka_unit_test(very_many_names_select_all_and_other_formats_have_no_filter),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
