#include <fcntl.h>

#include "core/base/text.h"
#include "probes/counters/counters.h"
#include "tests/unit/support/unit.h"

enum {
    DESCRIPTORS_MAX = 1024,
    TYPE_ATOM = 10,
};

/* The kernel that the test scripts. */
static struct fake {
    int (*refuse)(const struct perf_event_attr *attr); /* an errno, or 0 */
    struct perf_count (*count)(const struct perf_event_attr *attr);
    struct perf_event_attr opened[DESCRIPTORS_MAX];
    int opens_on_parent, last_fd;
    struct perf_kernel kernel;
    struct scratch *root;
    struct sysroot sysroot;
    struct counters counters;
    struct benchmark *benchmark;
} fake;

static int fake_open(const struct perf_event_attr *attr, pid_t pid)
{
    const int code = fake.refuse ? fake.refuse(attr) : 0;
    const int fd = code ? -code : open("/dev/null", O_RDONLY);

    if (fd >= 0)
        fake.opened[fake.last_fd = fd] = *attr;
    fake.opens_on_parent += pid == 42;
    return fd;
}

static bool fake_read(int fd, struct perf_count *out)
{
    *out = fake.count(&fake.opened[fd]);
    return true;
}

static struct perf_count by_event(const struct perf_event_attr *attr)
{
    static const uint64_t values[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 1000,         [PERF_COUNT_HW_INSTRUCTIONS] = 2500,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 200,    [PERF_COUNT_HW_CACHE_MISSES] = 50,
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 400, [PERF_COUNT_HW_BRANCH_MISSES] = 4};

    return (struct perf_count){values[attr->config], 100, 100};
}

static int set_up(__attribute__((unused)) void **state)
{
    fake = (struct fake){.count = by_event, .root = scratch_new(), .benchmark = benchmark_new("b")};
    scratch_write(fake.root, "sys/bus/event_source/devices/software/type", "1\n");
    assert_int_equal(sysroot_open(fake.root->path, &fake.sysroot, NULL), 0);
    fake.kernel = (struct perf_kernel){fake_open, fake_read, &fake.sysroot};
    return 0;
}

static int tear_down(__attribute__((unused)) void **state)
{
    counters_clear(&fake.counters);
    benchmark_free(fake.benchmark);
    sysroot_clear(&fake.sysroot);
    scratch_free(fake.root);
    return 0;
}

static void give_pmu(const char *name, const char *type)
{
    AUTO_FREE char *type_file = xasprintf("sys/bus/event_source/devices/%s/type", name);
    AUTO_FREE char *cpus_file = xasprintf("sys/bus/event_source/devices/%s/cpus", name);

    scratch_write(fake.root, type_file, type);
    if (!text_equal(name, "cpu"))
        scratch_write(fake.root, cpus_file, "0\n");
}

static int resolve(const char *list, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};

    strlist_split(&names, list, ",");
    counters_clear(&fake.counters);
    fake.counters = (struct counters){0};
    return counters_init(&fake.counters, &names, &fake.kernel, err);
}

static void take_sample(uint32_t process, uint32_t flags)
{
    counters_open(&fake.counters, 42);
    counters_read(&fake.counters, fake.benchmark, process, flags);
}

static void count_once(const char *list)
{
    assert_int_equal(resolve(list, NULL), 0);
    take_sample(0, 0);
    counters_describe(&fake.counters, fake.benchmark->workload);
}

static const struct metric *metric_of(const char *name, size_t samples)
{
    const struct metric *metric = benchmark_find_metric(fake.benchmark, name);

    assert_non_null(metric);
    assert_int_equal(metric->count, samples);
    return metric;
}

static double only_value(const char *name)
{
    return metric_of(name, 1)->samples[0].value;
}

static void record(const char *name, double value)
{
    metric_add(benchmark_metric(fake.benchmark, name, "count", false), value, 0, 0);
}

TEST(the_default_gives_six_counts_and_three_ratios)
{
    count_once("default,cycles");
    assert_int_equal(fake.benchmark->metric_count, 9);
    assert_close(only_value("instructions"), 2500, 0);
    assert_close(only_value(METRIC_IPC), 2.5, 0);
    assert_close(only_value(METRIC_CACHE_MISS_RATIO), 0.25, 0);
    assert_close(only_value(METRIC_MISPREDICT_RATE), 0.01, 1e-12);
    assert_true(metric_of(METRIC_IPC, 1)->higher_is_better);
    assert_null(fake.counters.notice);
}

TEST(no_ratio_mixes_user_space_with_the_whole)
{
    count_once("cycles,instructions:u");
    assert_null(benchmark_find_metric(fake.benchmark, METRIC_IPC));
}

TEST(none_cancels_what_came_before)
{
    count_once("default,none");
    assert_int_equal(fake.counters.count, 0);
    assert_int_equal(fake.benchmark->metric_count, 0);
}

TEST(a_misspelt_event_gets_a_suggestion)
{
    struct error err;

    assert_int_equal(resolve("cycles,instuctions", &err), -EINVAL);
    assert_contains(err.message, "'instuctions'; did you mean instructions?");
}

TEST(each_sample_has_fresh_inherited_counters)
{
    assert_int_equal(resolve("cycles", NULL), 0);
    take_sample(0, SAMPLE_WARMUP);
    take_sample(1, 0);
    const struct perf_event_attr *attr = &fake.opened[fake.last_fd];
    assert_int_equal(fake.opens_on_parent, 2);
    assert_true(attr->disabled && attr->inherit && attr->enable_on_exec);
    assert_int_equal(fcntl(fake.last_fd, F_GETFD), -1);
    assert_int_equal(metric_of("cycles", 2)->samples[0].flags, SAMPLE_WARMUP);
}

static struct perf_count a_quarter_of_the_time(__attribute__((unused))
                                               const struct perf_event_attr *attr)
{
    return (struct perf_count){300, 100, 25};
}

TEST(a_multiplexed_count_is_scaled_and_marked)
{
    fake.count = a_quarter_of_the_time;
    count_once("cycles,instructions");
    assert_close(only_value("cycles"), 1200, 0);
    assert_int_equal(metric_of("cycles", 1)->samples[0].flags, SAMPLE_SCALED);
    assert_int_equal(metric_of(METRIC_IPC, 1)->samples[0].flags, SAMPLE_SCALED);
}

static struct perf_count never(__attribute__((unused)) const struct perf_event_attr *attr)
{
    return (struct perf_count){0, 100, 0};
}

TEST(an_event_that_never_ran_is_not_zero)
{
    fake.count = never;
    count_once("cycles");
    assert_contains(metric_of("cycles", 0)->note, "not counted: no hardware counter was free");
    fake.count = by_event;
    take_sample(1, 0);
    assert_contains(metric_of("cycles", 1)->note, "not counted in some samples");
}

static struct perf_count mostly_on_atom(const struct perf_event_attr *attr)
{
    return attr->config >> 32 == TYPE_ATOM ? (struct perf_count){600, 100, 75}
                                           : (struct perf_count){500, 100, 25};
}

TEST(hybrid_counts_are_summed_and_not_scaled)
{
    give_pmu("cpu_core", "4\n");
    give_pmu("cpu_atom", "10\n");
    fake.count = mostly_on_atom;
    count_once("instructions,r00c0");
    assert_close(only_value("instructions"), 1100, 0);
    assert_int_equal(metric_of("instructions", 1)->samples[0].flags, 0);
    assert_close(only_value("r00c0"), 500, 0);
    assert_contains(metric_of("r00c0", 1)->note, "one kind of core");
}

static int refuse_the_kernel(const struct perf_event_attr *attr)
{
    return attr->exclude_kernel ? 0 : EACCES;
}

TEST(the_user_only_fallback_is_recorded_and_makes_no_false_zero)
{
    give_pmu("cpu", "4\n");
    scratch_write(fake.root, "proc/sys/kernel/perf_event_paranoid", "2\n");
    fake.refuse = refuse_the_kernel;
    record(METRIC_VOLUNTARY_SWITCHES, 5);
    record(METRIC_INVOLUNTARY_SWITCHES, 2);
    count_once("cycles,context-switches,cycles:k");
    assert_string_equal(metric_of("cycles", 1)->note, "user space only");
    assert_string_equal(facts_text(fake.benchmark->workload, FACT_COUNTERS_SCOPE), "user");
    assert_close(only_value("context-switches"), 7, 0);
    assert_contains(metric_of("cycles:k", 0)->note, "perf_event_paranoid=1");
}

static int refuse_all(__attribute__((unused)) const struct perf_event_attr *attr)
{
    return EACCES;
}

TEST(without_access_one_line_gives_reason_and_remedy)
{
    give_pmu("cpu", "4\n");
    scratch_write(fake.root, "proc/sys/kernel/perf_event_paranoid", "3\n");
    fake.refuse = refuse_all;
    record(METRIC_MINOR_FAULTS, 30);
    record(METRIC_MAJOR_FAULTS, 1);
    count_once("cycles,page-faults,instructions");
    assert_string_equal(fake.counters.notice,
                        "cannot count cycles, instructions: kernel.perf_event_paranoid is 3; allow "
                        "it with `sudo sysctl kernel.perf_event_paranoid=2`");
    assert_close(only_value("page-faults"), 31, 0);
    assert_null(benchmark_find_metric(fake.benchmark, METRIC_IPC));
}

TEST(without_a_pmu_no_permission_is_suggested)
{
    fake.refuse = refuse_all;
    count_once("cycles");
    assert_contains(fake.counters.notice, "no hardware counters");
}

TEST(an_event_named_like_a_standing_metric_adds_no_second_sample)
{
    record(METRIC_MIGRATIONS, 3);
    count_once("migrations");
    assert_close(only_value(METRIC_MIGRATIONS), 3, 0);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_default_gives_six_counts_and_three_ratios),
        CASE(no_ratio_mixes_user_space_with_the_whole),
        CASE(none_cancels_what_came_before),
        CASE(a_misspelt_event_gets_a_suggestion),
        CASE(each_sample_has_fresh_inherited_counters),
        CASE(a_multiplexed_count_is_scaled_and_marked),
        CASE(an_event_that_never_ran_is_not_zero),
        CASE(hybrid_counts_are_summed_and_not_scaled),
        CASE(the_user_only_fallback_is_recorded_and_makes_no_false_zero),
        CASE(without_access_one_line_gives_reason_and_remedy),
        CASE(without_a_pmu_no_permission_is_suggested),
        CASE(an_event_named_like_a_standing_metric_adds_no_second_sample),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
