#include "core/base/units.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

TEST(csv_as_people_save_it_reads_like_a_clean_file)
{
    static const char *const files[] = {
        "name,value\ncafé,1500\ncafé,1100000\n",
        "name,value,unit\ncafé,1.5,usecs\ncafé,1.1,millis\n",
        "\xef\xbb\xbfName,Value,Unit\r\ncafé,1.5,µs\r\ncafé,1.1,MS\r\n",
        "unit;VALUE;name\rus;1,5;café\rms;1,1;café",
        "name;value;unit\ncafé;1,500;µs\ncafé;1,100;ms\n",
        "Timings, May\n\n,,\nname\tvalue\t\n café \t1,5 us\t\n\t\t\ncafé\t1,1ms\t\n",
        "sep=;\n\"name\";\"value (µs)\"\n\"café\";\"1,5\"\n\"café\";\"1.100,0\"\n",
        "benchmark,value_ms,remark\ncafé,1.5e-3,\"a, \"\"b\"\"\nc\"\ncafé,1.1\n",
        "name,value\ncafé,1500\n# again\nname,value\ncafé,1100000\n",
        "name,value\ncafé,\"1,500\"\ncafé,\"1,100,000\"\n",
        "name;value\ncafé;1\u00a0500\ncafé;1'100'000\n",
        "```\nname,value\ncafé,1500\ncafé,\"11,00,000.0\"\n```\n",
    };

    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        assert_imports(files[i], "csv\ncafé: time ns 1500 1100000\n");
}

TEST(a_series_as_people_save_it_reads_like_a_clean_one)
{
    static const char *const files[] = {
        "1500\n2250.5\n",
        "\ufeff1500\r\n\r\n 2250,5 ",
        "value\n1.5us\n2.2505 µs\n",
        "3 runs of today\nlatency [us]\n\"1,5\";\n2,2505;\n",
        "# raw\n1.5e3\n2,250.5\n",
    };

    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        assert_imports(files[i], "numbers\nseries: time ns 1500 2250.5\n");
}

TEST(utf16_is_read)
{
    static const char text[] = "\xff\xfe"
                               "7\0 \0\xb5\0s\0\r\0\n\0";
    AUTO(runs) struct runs runs = {0};

    assert_int_equal(import_bytes(text, sizeof text - 1, NULL, &runs, NULL), 0);
    assert_close(runs.items[0]->benchmarks[0]->metrics[0]->samples[0].value, 7000, 0);
}

TEST(samples_keep_their_order_within_each_process)
{
    assert_imports("name,value,process\na,3,x\nb,9,y\na,1,y\na,2,x\na,4,y\n",
                   "csv\na: time ns 3 2 | 1 4\nb: time ns 9\n");
}

TEST(the_marks_of_exported_samples_are_kept)
{
    assert_imports("run,benchmark,process,value,warmup,failed\nr1,a,0,9,1,0\nr1,a,0,1,0,0\nr2,a,0,"
                   "2,0,0\nr2,b,0,3,0,1\n",
                   "csv\na: time ns w9 1 | 2\nb failed=1: time ns 3\n");
    assert_refuses("name,value,warmup\na,1,3\n", "line 2: the columns 'warmup' and 'failed'");
}

TEST(units_set_the_metric_and_its_direction)
{
    assert_imports("name,value,unit\na,2,KiB\nb,3,req/s\nc,4,ops/ms\nd,-5,points\n",
                   "csv\na: value byte 2048\nb: throughput req/s ^ 3\nc: throughput ops/s ^ "
                   "4000\nd: value points ^ -5\n");
    assert_imports("name,value,unit\na,1,\na,2,ns\nb,3,us\n",
                   "csv\na: time ns 1 2\nb: time ns 3000\n");
    assert_imports("name,metric,value,unit\na,wall,2,ms\na,heap,3,MB\n",
                   "csv\na: wall ns 2000000; heap byte 3000000\n");
}

TEST(a_unit_that_the_file_states_goes_before_nanoseconds)
{
    static const char *const headings[] = {"# unit=ms",
                                           "# unit: ms, lower is better",
                                           "# Units: ms (lower is better)",
                                           "# time in milliseconds per call",
                                           "latency (ms), 10 runs",
                                           "time/ms"};
    static const char *const tables[] = {"# unit: ms\nname,value\na,2\n",
                                         "All times in ms\nname,value\na,2\n",
                                         "name,value,time_unit\na,2,ms\n",
                                         "name,time/ms\na,2\n",
                                         "name,wall_time/ms\na,2\n",
                                         "name,uom,value\na,ms,2\n",
                                         "Times in seconds\nname,value (ms)\na,2\n"};

    for (size_t i = 0; i < ARRAY_LEN(headings); i++) {
        AUTO_FREE char *text = xasprintf("%s\n2\n", headings[i]);
        AUTO_FREE char *read = describe_import(text, &(struct harness_request){.name = "a"});

        assert_string_equal(read, "numbers\na: time ns 2000000\n");
    }
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        assert_imports(tables[i], "csv\na: time ns 2000000\n");
    assert_imports("name,value (points)\na,2\n", "csv\na: value points ^ 2\n");
    assert_imports("# unit: points\nname,value\na,2\n", "csv\na: value points ^ 2\n");
    assert_imports("Run in us-east (min of 5), [MB] 4, unit: parser\nname,value\na,2\n",
                   "csv\na: time ns 2\n");
    assert_refuses("| name | mean | error |\n|---|--:|--:|\n| a | 2 | 1 |\n", "'mean', 'error'");
}

TEST(options_say_what_the_file_does_not)
{
    const struct harness_request request = {
        .name = "score", .unit = "points", .decimal = DECIMAL_COMMA, .higher_is_better = true};
    AUTO_FREE char *series = describe_import("1,250\n", &request);
    AUTO_FREE char *table = describe_import("round;value\n1;1.250\n", &request);

    assert_string_equal(series, "numbers\nscore: value points ^ 1.25\n");
    assert_string_equal(table, "csv\nscore: value points ^ 1250\n");
}

TEST(each_instant_is_a_run_and_the_oldest_comes_first)
{
    static const char text[] =
        "name,value,time,commit\na,1,2026-03-02,c2\na,2,2026-03-01T12:00:00Z,c1\n"
        "a,3,2026-03-02T01:00:00+01:00,c2\n";
    AUTO(runs) struct runs runs = {0};

    assert_imports(text, "csv\na: time ns 2\ncsv\na: time ns 1 3\n");
    assert_int_equal(import_bytes(text, strlen(text), NULL, &runs, NULL), 0);
    assert_string_equal(format_time_utc(runs.items[0]->started_ns).text, "2026-03-01T12:00:00Z");
    assert_string_equal(runs.items[1]->commit, "c2");
    assert_string_not_equal(runs.items[0]->experiment.hex, runs.items[1]->experiment.hex);
}

TEST(what_is_ambiguous_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"name,value\na,1\n\na,fast\n", "line 4: 'fast' is not a number"},
        {"name,value\na,NaN\n", "line 2: 'NaN' is not a number"},
        {"name,value\na,5 furlongs\n", "line 2: '5 furlongs' is not a number with a known unit"},
        {"name,value\na,-1\n", "line 2: '-1' is a negative time"},
        {"name,value,unit\na,1e308,s\n", "line 2: '1e308' is too large"},
        {"name,value\na,\n", "line 2: the value is missing"},
        {"name,value\n,1\n", "line 2: the name is missing"},
        {"name,value\na,1,5\n", "line 2: it has 3 fields"},
        {"name,value,unit\na,1,5\n", "line 2: '5' is not a unit"},
        {"name,value\na,\"1,250\"\n", "line 2: '1,250' is ambiguous"},
        {"name;value\na;1.250\n", "line 2: '1.250' is ambiguous"},
        {"name;value\na;1.5\na;1,5\n", "line 2 has a decimal point, but line 3"},
        {"name,value,unit\na,1,ms\na,1,MB\n", "line 3: 'a' is in MB here"},
        {"name,value,unit\na,1 us,ms\n", "line 2: the value is in us"},
        {"name,value,time\na,1,01/02/2026\n", "line 2: the time '01/02/2026' is not ISO 8601"},
        {"name,value,time\na,1,2026-01-02\na,1,\n", "line 3: some rows have a time"},
        {"name,value,commit\na,1,x\na,1,y\n", "line 3: one run cannot be of both"},
        {"name,value\n\"a,1\nb,2\n", "line 2: a quote is never closed"},
        {"name,value,Value\na,1,2\n", "line 1: there are two columns 'value'"},
        {"name,mean\na,fast\n", "line 1: the header has no column 'value'"},
        {"name,mean,max\na,1,2\n", "('mean', 'max'); name the one with the values with `--column`"},
        {"size,ms\n8,12\n16,13\n", "`--column`"},
        {"host,latency_ms\nx,12\n", "the header has no column 'name'"},
        {"iteration,latency_ms\n1,\n2,13\n", "line 2: the value is missing"},
        {"name,mean,max\na,NaN,2\n", "`--column`"},
        {"round,throughput\n1,900\n", "'throughput' has no unit"},
        {"1,12\n2,13\n3,15\n", "a row's number, a comma and a value"},
        {"1300\n#DIV/0!\n#N/A\n990\n", "line 2: '#DIV/0!' is not a number"},
        {"#WERT!\n1300\n990\n", "line 1: '#WERT!' is not a number"},
        {"test,value,unit\na,1,ms\n", "line 1: the header has no column 'name'"},
        {"name,value\n", "line 1: no rows follow"},
        {"1\n2\nthree\n", "line 3: 'three' is not a number"},
        {"nan\n1\n2\n", "line 1: 'nan' is not a number"},
        {"name,value,unit\na,1,ms\na,2", "line 3 has no unit, but line 2 has one"},
        {"1 ms\n2\n", "line 2 has no unit"},
        {"1 100\n2 105\n", "line 1: '1 100' is more than one number"},
        {"1,100\n2,105\n", "line 1: '1,100' is ambiguous"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_refuses(cases[i][0], cases[i][1]);
}

TEST(an_overlong_line_is_refused)
{
    AUTO(strbuf) struct strbuf text = {0};

    strbuf_add(&text, "name,value\n");
    strbuf_repeat(&text, "a", 70000);
    strbuf_add(&text, ",1\n");
    assert_refuses(text.data, "line 2: it is longer than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_as_people_save_it_reads_like_a_clean_file),
        cmocka_unit_test(a_series_as_people_save_it_reads_like_a_clean_one),
        cmocka_unit_test(utf16_is_read),
        cmocka_unit_test(samples_keep_their_order_within_each_process),
        cmocka_unit_test(the_marks_of_exported_samples_are_kept),
        cmocka_unit_test(units_set_the_metric_and_its_direction),
        cmocka_unit_test(a_unit_that_the_file_states_goes_before_nanoseconds),
        cmocka_unit_test(options_say_what_the_file_does_not),
        cmocka_unit_test(each_instant_is_a_run_and_the_oldest_comes_first),
        cmocka_unit_test(what_is_ambiguous_is_refused_with_its_line),
        cmocka_unit_test(an_overlong_line_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
