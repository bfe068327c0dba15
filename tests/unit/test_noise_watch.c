#include "auditor/rules/rule.h"
#include "probes/noise/live.h"
#include "probes/noise/watch.h"
#include "tests/unit/support/unit.h"

#define TICK_NS tick_ns()
#define SPAN_TICKS 100

/* Four CPUs on two cores, of which the benchmark has CPUs 0 and 1. */
struct machine {
    struct scratch *tree;
    struct sysroot root;
    struct noise_watch *before;
    struct facts *facts;
    struct findings findings;
};

struct ticks {
    int busy, steal;
};

static void set_ticks(const struct machine *machine, int elapsed, const struct ticks cpus[static 4])
{
    AUTO(strbuf) struct strbuf stat = {0};

    strbuf_add(&stat, "cpu  9 9 9 9 9 9 9 9 0 0\n");
    for (int cpu = 0; cpu < 4; cpu++)
        strbuf_printf(&stat, "cpu%d %d 0 0 %d 0 0 0 %d 0 0\n", cpu, cpus[cpu].busy,
                      elapsed - cpus[cpu].busy - cpus[cpu].steal, cpus[cpu].steal);
    strbuf_add(&stat, "intr 1 2 3\n");
    scratch_write(machine->tree, "proc/stat", strbuf_text(&stat));
}

static void set_process(const struct machine *machine, struct task_stat process, int ticks,
                        int children_ticks)
{
    AUTO_FREE char *path = xasprintf("proc/%d/stat", process.pid);
    AUTO_FREE char *text = xasprintf("%d (%s) R %d 1 1 0 -1 0 0 0 0 0 %d 0 %d 0 20 0 1 0 %d 0 0 0 "
                                     "0 0 0 0 0 0 0 0 0 0 0 0 17 %d 0",
                                     process.pid, process.name, process.parent, ticks,
                                     children_ticks, (int)process.started, process.cpu);

    scratch_write(machine->tree, path, text);
}

static struct machine machine_new(void)
{
    struct machine machine = {.tree = scratch_new(), .facts = facts_new()};

    set_ticks(&machine, 0, (struct ticks[4]){{0}});
    scratch_write(machine.tree, SYS_CPU "/cpu0/topology/thread_siblings_list", "0,2");
    scratch_write(machine.tree, SYS_CPU "/cpu1/topology/thread_siblings_list", "1,3");
    assert_int_equal(sysroot_open(machine.tree->path, &machine.root, NULL), 0);
    return machine;
}

static void machine_clear(struct machine *machine)
{
    findings_clear(&machine->findings);
    facts_free(machine->facts);
    noise_watch_free(machine->before);
    sysroot_clear(&machine->root);
    scratch_free(machine->tree);
}

static struct noise_watch *read_at(const struct machine *machine, int ticks)
{
    struct cpuset cpus;

    assert_true(cpuset_parse("0-1", -1, &cpus));
    return noise_watch_read(&machine->root, &cpus, ticks * TICK_NS);
}

static void begin(struct machine *machine)
{
    machine->before = read_at(machine, 0);
}

/* Judges the span from `begin`; may be called again after further changes. */
static void end(struct machine *machine, int span_ticks, int own_ticks)
{
    SCOPED(noise_watch) after = read_at(machine, span_ticks);

    findings_clear(&machine->findings);
    noise_watch_compare(machine->before, after, own_ticks * TICK_NS, machine->facts);
    rules_apply(rules_noise, machine->facts, NULL, &machine->findings);
}

static void assert_finding(const struct machine *machine, const char *id, const char *status,
                           const char *part)
{
    const struct finding *finding = findings_find(&machine->findings, id);

    assert_non_null(finding);
    assert_string_equal(finding_status_names[finding->status], status);
    assert_contains(finding->summary, part);
    assert_true(finding->status < FINDING_WARN || finding->fix);
}

TEST(the_benchmarks_own_time_and_other_cpus_are_not_noise)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{100, 0}, {90, 0}, {5, 0}, {0, 0}});
    set_process(&machine, (struct task_stat){.pid = 9, .name = "far", .cpu = 2}, 5, 0);
    end(&machine, SPAN_TICKS, 188);
    assert_finding(&machine, "noise.processes", "pass", "2% of the 200% on CPUs 0-1");
    assert_finding(&machine, "noise.steal", "pass", "no CPU time");
    assert_finding(&machine, "noise.smt_sibling", "pass", "CPU 2");
    assert_string_equal(facts_text(machine.facts, FACT_NOISE_BUSIEST), "");
}

TEST(other_processes_are_named_and_graded)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{100, 0}, {100, 0}});
    end(&machine, SPAN_TICKS, 100);
    assert_finding(&machine, "noise.processes", "warn", "none that is visible");
    set_process(&machine, (struct task_stat){.pid = 7, .name = "cc1"}, 50, 0);
    set_process(&machine, (struct task_stat){.pid = 8, .name = "a) \x1b(b"}, 60, 0);
    set_process(&machine, (struct task_stat){.pid = 9, .name = "cc1", .cpu = 1}, 40, 0);
    end(&machine, SPAN_TICKS, 50);
    assert_finding(&machine, "noise.processes", "fail",
                   "150% of the 200% on CPUs 0-1 (cc1 90%, a) \\x1b(b 60%)");
}

TEST(a_process_that_has_moved_away_is_still_named)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{80, 0}, {0, 0}, {10, 0}});
    set_process(&machine, (struct task_stat){.pid = 7, .name = "small"}, 2, 0);
    set_process(&machine, (struct task_stat){.pid = 8, .name = "moved", .cpu = 2}, 88, 0);
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.processes", "warn", "(moved 78%, small 1%)");
}

TEST(the_shares_of_processes_that_also_ran_elsewhere_stay_within_the_total)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{30, 0}, {0, 0}, {100, 0}, {50, 0}});
    set_process(&machine, (struct task_stat){.pid = 7, .name = "wide"}, 135, 0);
    set_process(&machine, (struct task_stat){.pid = 8, .name = "narrow"}, 45, 0);
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.processes", "warn",
                   "30% of the 200% on CPUs 0-1 (wide 22%, narrow 7%)");
}

TEST(children_that_ended_count_only_for_the_span)
{
    AUTO(machine) struct machine machine = machine_new();
    const struct task_stat make = {.pid = 5, .name = "make"};

    set_process(&machine, make, 1, 1000);
    set_process(&machine, (struct task_stat){.pid = 6, .parent = 5, .name = "sh"}, 2, 8);
    set_process(&machine, (struct task_stat){.pid = 7, .parent = 6, .name = "cc1"}, 500, 0);
    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{50, 0}});
    set_process(&machine, make, 1, 1000 + 510 + 30);
    scratch_write(machine.tree, "proc/6/stat", "");
    set_process(&machine, (struct task_stat){.pid = 7, .started = 9, .name = "new"}, 20, 0);
    end(&machine, SPAN_TICKS, 0);
    assert_string_equal(facts_text(machine.facts, FACT_NOISE_BUSIEST), "make 30%, new 20%");
}

TEST(our_own_family_is_never_among_the_busiest)
{
    struct task_stat earlier[] = {{.pid = 10}};
    struct task_stat later[] = {
        {.pid = 10, .cpu_ns = 1, .children_ns = 700},
        {.pid = 11, .parent = 10, .cpu_ns = 2},
        {.pid = 12, .parent = 11, .cpu_ns = 40},
        {.pid = 13, .parent = 13, .cpu_ns = 5, .name = "stranger"},
    };
    const struct process_usage usage =
        process_usage_between(&(struct process_table){earlier, 1, 10},
                              &(struct process_table){later, ARRAY_LEN(later), 10}, NULL);

    assert_int_equal(usage.own_ns, 43);
    assert_int_equal(usage.count, 1);
    assert_string_equal(usage.busiest[0].name, "stranger");
}

TEST(only_the_busiest_few_are_kept_in_order)
{
    struct task_stat later[3 * BUSIEST_MAX];

    for (int i = 0; i < 3 * BUSIEST_MAX; i++)
        later[i] = (struct task_stat){
            .pid = i + 1, .cpu_ns = 1 + i * 7 % (3 * BUSIEST_MAX), .name = {(char)('a' + i)}};

    const struct process_usage usage = process_usage_between(
        &(struct process_table){0}, &(struct process_table){later, ARRAY_LEN(later), 0}, NULL);
    assert_int_equal(usage.count, BUSIEST_MAX);
    for (int i = 0; i < BUSIEST_MAX; i++)
        assert_int_equal(usage.busiest[i].cpu_ns, 3 * BUSIEST_MAX - i);
}

TEST(steal_and_a_busy_sibling_are_flagged)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{0, 6}, {0, 0}, {10, 0}, {80, 0}});
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.steal", "warn", " 3%");
    assert_finding(&machine, "noise.smt_sibling", "warn", "CPU 3");
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{0, 30}});
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.steal", "fail", "15");
}

TEST(a_few_ticks_are_rounding_and_a_short_span_is_unknown)
{
    AUTO(machine) struct machine machine = machine_new();

    begin(&machine);
    set_ticks(&machine, 10, (struct ticks[4]){{3, 3}, {0, 0}, {3, 0}});
    end(&machine, 10, 0);
    assert_finding(&machine, "noise.processes", "pass", "");
    assert_finding(&machine, "noise.steal", "pass", "");
    assert_finding(&machine, "noise.smt_sibling", "pass", "");
    end(&machine, 5, 0);
    assert_finding(&machine, "noise.processes", "unknown", "too soon");
    assert_finding(&machine, "noise.steal", "unknown", "too soon");
    assert_finding(&machine, "noise.smt_sibling", "unknown", "too soon");
}

static void set_totals(const struct machine *machine, int count)
{
    AUTO_FREE char *number = xasprintf("%d", 100 + count);
    AUTO_FREE char *vmstat = xasprintf("pswpin_zero 7\npswpin %d\npswpout 5\n", 1000 * count);
    AUTO_FREE char *quota = xasprintf("nr_throttled 1\nthrottled_usec %d\n", 40000 * count);
    AUTO_FREE char *stalls = xasprintf("some avg10=0.00 total=%d\nfull total=0\n", 50000 * count);

    scratch_write(machine->tree, SYS_CPU "/cpu0/thermal_throttle/core_throttle_count", number);
    scratch_write(machine->tree, "proc/vmstat", vmstat);
    scratch_write(machine->tree, "proc/pressure/memory", stalls);
    scratch_write(machine->tree, "proc/self/cgroup", "0::/job/step\n");
    scratch_write(machine->tree, "sys/fs/cgroup/cgroup.controllers", "cpu");
    scratch_write(machine->tree, "sys/fs/cgroup/job/cpu.stat", quota);
    scratch_write(machine->tree, "sys/fs/cgroup/job/step/cpu.stat", "throttled_usec 0\n");
}

TEST(throttling_and_swapping_count_only_within_the_span)
{
    AUTO(machine) struct machine machine = machine_new();

    set_totals(&machine, 1);
    begin(&machine);
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.thermal", "pass", "");
    assert_finding(&machine, "noise.quota", "pass", "");
    assert_finding(&machine, "noise.swapping", "pass", "");
    assert_finding(&machine, "noise.memory_pressure", "pass", "");
    set_totals(&machine, 3);
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.thermal", "fail", "2 times");
    assert_finding(&machine, "noise.quota", "fail", "80 ms");
    assert_finding(&machine, "noise.swapping", "fail", "MiB");
    assert_finding(&machine, "noise.memory_pressure", "warn", "10");
}

TEST(throttling_shows_behind_a_counter_that_was_higher_already)
{
    AUTO(machine) struct machine machine = machine_new();

    scratch_write(machine.tree, SYS_CPU "/cpu0/thermal_throttle/core_throttle_count", "900");
    scratch_write(machine.tree, SYS_CPU "/cpu1/thermal_throttle/core_throttle_count", "5");
    begin(&machine);
    scratch_write(machine.tree, SYS_CPU "/cpu1/thermal_throttle/core_throttle_count", "8");
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.thermal", "fail", "3 times");
}

TEST(the_fix_for_jitter_names_a_cpu)
{
    AUTO(machine) struct machine machine = machine_new();

    facts_set_text(machine.facts, FACT_MEASURE_CPUS, "2-3");
    facts_set_real(machine.facts, FACT_MEASURE_JITTER, 0.5);
    rules_apply(rules_noise, machine.facts, NULL, &machine.findings);
    assert_contains(findings_find(&machine.findings, "measure.jitter")->fix, "tune --cpus 2`");
}

TEST(a_version_1_quota_is_counted_in_nanoseconds)
{
    AUTO(machine) struct machine machine = machine_new();

    scratch_write(machine.tree, "proc/self/cgroup", "3:cpu:/job\n");
    scratch_write(machine.tree, "sys/fs/cgroup/cpu/job/cpu.stat", "throttled_time 0\n");
    begin(&machine);
    scratch_write(machine.tree, "sys/fs/cgroup/cpu/job/cpu.stat", "throttled_time 3000000\n");
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.quota", "warn", "3 ms");
}

TEST(what_the_kernel_does_not_count_is_never_a_pass)
{
    AUTO(machine) struct machine machine = machine_new();

    scratch_write(machine.tree, "proc/stat", "cpu0 1 2\ncpu1 99999999999999999999 0 0 0 0 0 0 0\n");
    begin(&machine);
    end(&machine, SPAN_TICKS, 0);
    assert_finding(&machine, "noise.processes", "unknown", "/proc/stat");
    assert_finding(&machine, "noise.swapping", "unknown", "/proc/vmstat");
    assert_int_equal(findings_count(&machine.findings, FINDING_UNKNOWN), machine.findings.count);
    assert_non_null(facts_get(machine.facts, FACT_NOISE_THERMAL_EVENTS)->reason);
}

TEST(live_readings_cover_the_time_since_the_last)
{
    AUTO(machine) struct machine machine = machine_new();
    AUTO(live_reading) struct live_reading reading = {0};
    const struct task_stat hog = {.pid = 3, .name = "hog"};

    set_process(&machine, hog, 0, 0);
    scratch_write(machine.tree, SYS_CPU "/cpu0/cpufreq/scaling_cur_freq", "1000000");
    scratch_write(machine.tree, SYS_CPU "/cpu3/cpufreq/scaling_cur_freq", "3000000");

    AUTO(kernel_totals) struct kernel_totals last = totals_read(&machine.root, true);
    set_ticks(&machine, SPAN_TICKS, (struct ticks[4]){{0, 0}, {80, 20}});
    set_process(&machine, hog, 80, 0);
    live_sample(&machine.root, LIVE_PROCESSES | LIVE_FREQUENCY | LIVE_JITTER, &last, &reading);
    assert_int_equal(reading.cpu_count, 4);
    assert_close(reading.cpus[1].load, 0.8, 1e-12);
    assert_close(reading.load, 0.2, 1e-12);
    assert_close(reading.steal, 0.05, 1e-12);
    assert_close(reading.frequency_khz, 2e6, 0);
    assert_string_equal(reading.processes.busiest[0].name, "hog");
    assert_true(isnan(reading.cpus[1].frequency_khz) && isnan(reading.jitter));

    live_sample(&machine.root, 0, &last, &reading);
    assert_true(isnan(reading.load) && isnan(reading.frequency_khz) && !reading.has_processes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_benchmarks_own_time_and_other_cpus_are_not_noise),
        cmocka_unit_test(other_processes_are_named_and_graded),
        cmocka_unit_test(a_process_that_has_moved_away_is_still_named),
        cmocka_unit_test(the_shares_of_processes_that_also_ran_elsewhere_stay_within_the_total),
        cmocka_unit_test(children_that_ended_count_only_for_the_span),
        cmocka_unit_test(our_own_family_is_never_among_the_busiest),
        cmocka_unit_test(only_the_busiest_few_are_kept_in_order),
        cmocka_unit_test(steal_and_a_busy_sibling_are_flagged),
        cmocka_unit_test(a_few_ticks_are_rounding_and_a_short_span_is_unknown),
        cmocka_unit_test(throttling_and_swapping_count_only_within_the_span),
        cmocka_unit_test(throttling_shows_behind_a_counter_that_was_higher_already),
        cmocka_unit_test(the_fix_for_jitter_names_a_cpu),
        cmocka_unit_test(a_version_1_quota_is_counted_in_nanoseconds),
        cmocka_unit_test(what_the_kernel_does_not_count_is_never_a_pass),
        cmocka_unit_test(live_readings_cover_the_time_since_the_last),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
