#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/clock.h"
#include "tests/unit/support/imported.h"
#include "tests/unit/support/unit.h"

#define SAMPLE "{\"iters\": [10, 20], \"times\": [500, 800]}"

static void write_result(const struct scratch *scratch, const char *folder, const char *about,
                         const char *sample)
{
    AUTO_FREE char *about_name = xasprintf("%s/benchmark.json", folder);
    AUTO_FREE char *sample_name = xasprintf("%s/sample.json", folder);

    scratch_write(scratch, about_name, about);
    scratch_write(scratch, sample_name, sample);
}

static void make_old(const struct scratch *scratch, const char *name)
{
    AUTO_FREE char *path = scratch_path(scratch, name);
    const struct timespec long_ago[] = {{1000, 1}, {1000, 1}};

    assert_int_equal(utimensat(AT_FDCWD, path, long_ago, 0), 0);
}

TEST(only_the_latest_results_of_a_folder_are_read)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(runs) struct runs runs = {0};
    AUTO(strbuf) struct strbuf described = {0};

    write_result(scratch, "new/a/8/new",
                 "{\"full_id\": \"new/a/8\", \"throughput\": {\"Bytes\": 8}}", SAMPLE);
    write_result(scratch, "new/a/8/base", "{\"full_id\": \"new/a/8\"}",
                 "{\"iters\": [1], \"times\": [9]}");
    write_result(scratch, "b/new",
                 "{\"full_id\": \"b\", \"throughput\": "
                 "{\"ElementsAndBytes\": {\"elements\": 7, \"bytes\": 9}}}",
                 "[[2], [14]]");
    assert_int_equal(harness_read_path(scratch->path, &(struct harness_request){0}, &runs, NULL),
                     0);
    describe_run(&described, runs.items[0]);
    assert_string_equal(described.data,
                        "criterion-dir\nb: time ns 7; throughput items/s ^ 1000000000\n"
                        "new/a/8: time ns 50 40; throughput byte/s ^ 160000000 200000000\n");
}

TEST(a_cut_file_in_a_folder_is_named)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(runs) struct runs runs = {0};
    struct error err;

    assert_int_equal(harness_read_path(scratch->path, &(struct harness_request){0}, &runs, &err),
                     HARNESS_UNRECOGNISED);
    write_result(scratch, "a/new", "{\"full_id\": \"a\"}", "{\"iters\": [1");
    assert_int_equal(harness_read_path(scratch->path, &(struct harness_request){0}, &runs, &err),
                     -EINVAL);
    assert_contains(err.message, "a/new/sample.json, which is cut off");
    write_result(scratch, "b/new", "{\"full_id\": \"b\"}", SAMPLE);
    assert_int_equal(harness_read_path(scratch->path, &(struct harness_request){0}, &runs, &err),
                     0);
    assert_int_equal(runs.items[0]->benchmark_count, 1);
    assert_contains(findings_find(&runs.items[0]->findings, "input.unread")->summary,
                    "a/new/sample.json");
}

TEST(only_samples_of_this_execution_replace_the_console)
{
    static const char console[] =
        "Running b.rs (out/release/deps/b-01)\n"
        "cut... time: [1 ns 2 ns 3 ns]\nstale time: [1 ns 3 ns 4 ns]\nspun time: [1 cycles 4 "
        "cycles 5 cycles]\n"
        "Running c.rs (elsewhere/release/deps/c-01)\nroot time: [1 ns 5 ns 6 ns]\n";
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *member = scratch_path(scratch, "member");
    const struct harness_request request = {.since_ns = clock_wall_ns() - 60 * NS_PER_S,
                                            .directory = member};
    AUTO_CLOSE int fd = memory_file(console, strlen(console));
    AUTO(strbuf) struct strbuf described = {0};
    SCOPED(run) run = NULL;

    scratch_write(scratch, "member/out/release/deps/b-01", "");
    write_result(scratch, "member/out/criterion/cut/new",
                 "{\"full_id\": \"cut short\", \"title\": \"cut...\"}", SAMPLE);
    write_result(scratch, "target/criterion/root/new", "{\"full_id\": \"root\"}", SAMPLE);
    write_result(scratch, "target/criterion/spun/new", "{\"full_id\": \"spun\"}", SAMPLE);
    write_result(scratch, "target/criterion/other/new", "{\"full_id\": \"other\"}", SAMPLE);
    write_result(scratch, "target/criterion/stale/new", "{\"full_id\": \"stale\"}", SAMPLE);
    make_old(scratch, "target/criterion/stale/new/sample.json");
    assert_int_equal(harness_read_output(fd, &request, &run, NULL), 0);
    describe_run(&described, run);
    assert_string_equal(described.data, "criterion-dir\ncut...: time ns 50 40\nstale: time ns ~ 3\n"
                                        "spun: time cycles ~ 4\nroot: time ns 50 40\n");
}

TEST(a_result_file_from_just_before_the_execution_is_refused)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = scratch_path(scratch, "out.csv");
    AUTO(runs) struct runs runs = {0};

    scratch_write(scratch, "out.csv", "name,value\na,1\n");

    const struct harness_request request = {.since_ns = harness_start_ns()};
    assert_int_equal(harness_read_path(path, &request, &runs, NULL), -ESTALE);
    scratch_write(scratch, "out.csv", "name,value\na,2\n");
    assert_int_equal(harness_read_path(path, &request, &runs, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_latest_results_of_a_folder_are_read),
        cmocka_unit_test(a_cut_file_in_a_folder_is_named),
        cmocka_unit_test(only_samples_of_this_execution_replace_the_console),
        cmocka_unit_test(a_result_file_from_just_before_the_execution_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
