#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/tune/hold.h"
#include "auditor/tune/tuner.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "tests/unit/support/fake_kernel.h"

#define NO_TURBO SYS_CPU "/intel_pstate/no_turbo"
#define MAX_PERF SYS_CPU "/intel_pstate/max_perf_pct"
#define WATCHDOG "proc/sys/kernel/nmi_watchdog"
#define assert_holds(kernel, path, value) assert_true(fake_kernel_holds(kernel, path, value))

static const struct tune_request usual = {0};
static const struct tune_request second_core = {.cpus = {{1U << 2}}};
static const struct tune_request everything = {
    .cpus = {{1U << 2}},
    .with = 1U << TUNE_SMT | 1U << TUNE_THP | 1U << TUNE_ASLR | 1U << TUNE_IDLE,
};

static const struct tune_request shielded = {.cpus = {{1U << 2}}, .shield = true};

/* Tunes; without a request, restores. A shield is left up, as by a holder that was killed. */
static int attempt(struct fake_kernel *kernel, const struct tune_request *request,
                   struct tune_steps *steps, struct error *err)
{
    AUTO(tuner) struct tuner tuner;
    const int rc = tuner_open(&tuner, &kernel->target, err);

    if (rc < 0)
        return rc;
    if (request && request->shield)
        return tuner_hold(&tuner, request, 77, steps, err);
    return request ? tuner_tune(&tuner, request, steps, err) : tuner_restore(&tuner, steps, err);
}

static void tune(struct fake_kernel *kernel, const struct tune_request *request)
{
    AUTO(tune_steps) struct tune_steps steps = {0};
    struct error err = {""};

    attempt(kernel, request, &steps, &err);
    assert_string_equal(err.message, "");
}

static void assert_fails(struct fake_kernel *kernel, const struct tune_request *request,
                         const char *message)
{
    AUTO(tune_steps) struct tune_steps steps = {0};
    struct error err = {""};

    assert_true(attempt(kernel, request, &steps, &err) < 0);
    assert_contains(err.message, message);
}

static void assert_state(const struct fake_kernel *kernel, const char *expected)
{
    AUTO_FREE char *now = fake_kernel_state(kernel);

    assert_string_equal(now, expected);
}

static void assert_restores(struct fake_kernel *kernel, const char *expected)
{
    tune(kernel, NULL);
    assert_state(kernel, expected);
    assert_false(sysroot_exists(&kernel->root, JOURNAL_PATH));
}

/* Settings that are nobody's defaults, each of which some write would destroy. */
static struct fake_kernel *customised(enum fake_driver driver)
{
    struct fake_kernel *kernel = fake_kernel_new(driver);

    fake_kernel_set(kernel, POLICY(2) "/scaling_max_freq", "1500000");
    if (driver == FAKE_INTEL_PSTATE) {
        fake_kernel_set(kernel, MAX_PERF, "80");
        fake_kernel_set(kernel, POLICY(0) "/scaling_min_freq", "3000000");
        fake_kernel_set(kernel, POLICY(1) "/scaling_max_freq", "3500000");
        fake_kernel_set(kernel, POLICY(2) "/energy_performance_preference", "77");
        return kernel;
    }
    fake_kernel_set(kernel, POLICY(0) "/scaling_max_freq", "3500000");
    fake_kernel_set(kernel, POLICY(0) "/scaling_governor", "userspace");
    fake_kernel_set(kernel, POLICY(0) "/scaling_setspeed", "1200000");
    fake_kernel_set(kernel, POLICY(2) "/scaling_governor", "ondemand");
    fake_kernel_set(kernel, SYS_CPU "/cpufreq/ondemand/up_threshold", "42");
    fake_kernel_set(kernel, POLICY(3) "/boost", "0");
    return kernel;
}

TEST(tuning_steadies_the_clock_and_leaves_the_optional_knobs)
{
    SCOPED(fake_kernel) kernel = customised(FAKE_INTEL_PSTATE);

    tune(kernel, &usual);
    assert_holds(kernel, NO_TURBO, "1");
    assert_holds(kernel, MAX_PERF, "100");
    assert_holds(kernel, POLICY(2) "/scaling_governor", "performance");
    assert_holds(kernel, POLICY(2) "/energy_performance_preference", "performance");
    assert_holds(kernel, POLICY(2) "/scaling_min_freq", "2000000");
    assert_holds(kernel, POLICY(2) "/scaling_max_freq", "2000000");
    assert_holds(kernel, WATCHDOG, "0");
    assert_holds(kernel, SYS_CPU "/smt/control", "on");
    assert_holds(kernel, "proc/sys/kernel/randomize_va_space", "2");
    assert_holds(kernel, "proc/irq/9/smp_affinity_list", "0-3");
}

TEST(chosen_cpus_get_their_whole_core_and_lose_their_irqs)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_AMD_PSTATE);
    AUTO(tune_steps) struct tune_steps steps = {0};

    assert_int_equal(attempt(kernel, &second_core, &steps, NULL), 0);
    assert_holds(kernel, POLICY(1) "/scaling_governor", "schedutil");
    assert_holds(kernel, POLICY(3) "/scaling_governor", "performance");
    assert_holds(kernel, POLICY(3) "/scaling_min_freq", "2000000");
    assert_holds(kernel, "proc/irq/9/smp_affinity_list", "0-1");
    assert_holds(kernel, "proc/irq/10/smp_affinity_list", "0-1");
    assert_holds(kernel, "proc/irq/11/smp_affinity_list", "0");
    assert_int_equal(tune_steps_count(&steps, STEP_MANAGED), 1);
    assert_string_equal(steps.boot_arguments,
                        "isolcpus=managed_irq,domain,2-3 nohz_full=2-3 rcu_nocbs=2-3");
}

TEST(optional_knobs_are_set_on_request)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);

    tune(kernel, &everything);
    assert_holds(kernel, SYS_CPU "/smt/control", "off");
    assert_holds(kernel, SYS_CPU "/cpu2/cpuidle/state1/disable", "0");
    assert_holds(kernel, SYS_CPU "/cpu2/cpuidle/state2/disable", "1");
    assert_holds(kernel, "sys/kernel/mm/transparent_hugepage/enabled", "always madvise [never]");
    assert_holds(kernel, "proc/sys/kernel/randomize_va_space", "0");
    assert_holds(kernel, "proc/irq/10/smp_affinity_list", "0");
}

TEST(any_two_tunings_come_back)
{
    const struct tune_request *const requests[] = {&usual, &second_core, &everything};

    for (enum fake_driver driver = 0; driver <= FAKE_AMD_PSTATE; driver++) {
        SCOPED(fake_kernel) kernel = customised(driver);
        AUTO_FREE char *before = fake_kernel_state(kernel);

        for (size_t i = 0; i < ARRAY_LEN(requests); i++) {
            for (size_t k = 0; k < ARRAY_LEN(requests); k++) {
                tune(kernel, requests[i]);
                tune(kernel, requests[k]);
                assert_restores(kernel, before);
            }
        }
    }
}

/* Whether the attempt lasted until that moment. */
static bool killed_at(struct fake_kernel *kernel, const struct tune_request *request, int moment)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        struct tune_steps steps = {0};

        kernel->moments_left = moment;
        _exit(attempt(kernel, request, &steps, NULL) < 0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

static void interrupt_every_write(enum fake_driver driver, const struct tune_request *request)
{
    SCOPED(fake_kernel) kernel = customised(driver);
    AUTO_FREE char *before = fake_kernel_state(kernel);
    int moment = 1;

    for (; killed_at(kernel, request, moment); moment++) {
        if (moment % 3 == 0)
            tune(kernel, request);
        assert_restores(kernel, before);
    }
    assert_true(moment > 20);
    for (moment = 1; killed_at(kernel, NULL, moment); moment++) {
        assert_restores(kernel, before);
        tune(kernel, request);
    }
    assert_true(moment > 20);
    assert_state(kernel, before);
}

TEST(a_kill_at_any_write_loses_nothing)
{
    interrupt_every_write(FAKE_INTEL_PSTATE, &everything);
    interrupt_every_write(FAKE_AMD_PSTATE, &usual);
    interrupt_every_write(FAKE_INTEL_PSTATE, &shielded);
}

TEST(a_shield_takes_the_cpus_and_its_caller_and_gives_both_back)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO_FREE char *before = fake_kernel_state(kernel);
    AUTO(tune_steps) struct tune_steps steps = {0};

    assert_int_equal(attempt(kernel, &shielded, &steps, NULL), 0);
    assert_holds(kernel, SYS_SHIELD "/cpuset.cpus", "2");
    assert_holds(kernel, SYS_SHIELD "/cpuset.cpus.partition", "root");
    assert_holds(kernel, SYS_SHIELD "/cgroup.procs", "77");
    assert_holds(kernel, SYS_SHIELD "/cgroup.subtree_control", "cpuset memory");
    assert_holds(kernel, "sys/devices/virtual/workqueue/cpumask", "00000000,00000003");
    assert_int_equal(steps.cautions.count, 1);
    assert_contains(steps.cautions.items[0], "sibling CPU 3");
    assert_restores(kernel, before);

    tune(kernel, &shielded);
    scratch_remove(kernel->tree, SYS_CGROUP "/login");
    tune(kernel, NULL);
    assert_holds(kernel, SYS_CGROUP "/cgroup.procs", "77");
}

TEST(a_shield_that_cannot_stand_is_refused_with_the_cause)
{
    static const char *const obstacles[][3] = {
        {SYS_CGROUP "/login/cpuset.cpus", "0-3", "not exclusive"},
        {SYS_CGROUP "/cgroup.controllers", "memory", "no cpuset controller"},
        {SYS_CGROUP "/cgroup.type", "domain", "container"},
        {"proc/self/cgroup", "3:cpuset:/\n0::/", "cgroup v1"},
    };
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);

    assert_fails(kernel, &(struct tune_request){.shield = true}, "needs --cpus");
    assert_fails(kernel, &(struct tune_request){.cpus = {{0xf}}, .shield = true}, "every CPU");
    for (size_t i = 0; i < ARRAY_LEN(obstacles); i++) {
        scratch_write(kernel->tree, obstacles[i][0], obstacles[i][1]);

        AUTO_FREE char *before = fake_kernel_state(kernel);
        assert_fails(kernel, &shielded, obstacles[i][2]);
        assert_restores(kernel, before);
    }
}

TEST(restoring_leaves_what_tuning_did_not_write)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);

    fake_kernel_set(kernel, WATCHDOG, "0");
    kernel->refused_path = POLICY(1) "/scaling_min_freq";
    tune(kernel, &usual);
    kernel->refused_path = NULL;
    fake_kernel_set(kernel, WATCHDOG, "1");
    fake_kernel_set(kernel, POLICY(1) "/scaling_min_freq", "900000");
    tune(kernel, NULL);
    assert_holds(kernel, WATCHDOG, "1");
    assert_holds(kernel, POLICY(1) "/scaling_min_freq", "900000");
}

TEST(a_thermal_cap_is_reported_and_not_made_permanent)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO(tune_steps) struct tune_steps steps = {0};

    fake_kernel_set(kernel, POLICY(1) "/thermal_cap", "1000000");
    assert_int_equal(attempt(kernel, &usual, &steps, NULL), 0);
    assert_int_equal(tune_steps_count(&steps, STEP_ADJUSTED), 2);
    tune(kernel, NULL);
    fake_kernel_set(kernel, POLICY(1) "/thermal_cap", "4000000");
    assert_holds(kernel, POLICY(1) "/scaling_max_freq", "4000000");
}

TEST(turbo_comes_back_where_the_policies_wrongly_showed_it_off)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_ACPI_CPUFREQ);

    tune(kernel, &usual);
    assert_holds(kernel, POLICY(1) "/boosting", "0");
    tune(kernel, NULL);
    assert_holds(kernel, POLICY(1) "/boosting", "1");
}

TEST(turbo_stays_off_where_the_owner_turned_it_off_in_every_policy)
{
    static const char *const paths[] = {POLICY(0) "/boost", POLICY(1) "/boost", POLICY(2) "/boost",
                                        POLICY(3) "/boost"};
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_AMD_PSTATE);

    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        fake_kernel_set(kernel, paths[i], "0");
    tune(kernel, &usual);
    tune(kernel, NULL);
    assert_holds(kernel, POLICY(1) "/boosting", "0");
}

/* Some kernels lower cpuinfo_max_freq while turbo is off, and some do not. */
TEST(no_cap_is_left_by_tuning_while_turbo_is_off)
{
    static const char *const tops_khz[] = {"2000000", "4000000"};

    for (size_t i = 0; i < ARRAY_LEN(tops_khz); i++) {
        SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);

        fake_kernel_set(kernel, POLICY(1) "/base_frequency", "1900000");
        fake_kernel_set(kernel, NO_TURBO, "1");
        scratch_write(kernel->tree, POLICY(1) "/cpuinfo_max_freq", tops_khz[i]);
        tune(kernel, &usual);
        assert_holds(kernel, POLICY(1) "/scaling_max_freq", "1900000");
        tune(kernel, NULL);
        fake_kernel_set(kernel, NO_TURBO, "0");
        assert_holds(kernel, POLICY(1) "/scaling_max_freq", "4000000");
    }
}

TEST(a_dynamic_preference_comes_back)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_AMD_EPP);
    AUTO_FREE char *before = fake_kernel_state(kernel);

    tune(kernel, &usual);
    assert_holds(kernel, POLICY(1) "/energy_performance_preference", "performance");
    assert_restores(kernel, before);
    /* As the first release journalled it. */
    fake_kernel_set(kernel, POLICY(1) "/energy_performance_preference", "power");
    scratch_write(kernel->tree, JOURNAL_PATH,
                  POLICY(1) "/energy_performance_preference dynamic(profile:balanced)\n");
    assert_restores(kernel, before);
}

static int write_late(const struct tune_target *target, const char *path, const char *value)
{
    const struct tune_target plain = tune_target_for(target->root);

    if (!text_ends(path, "_freq"))
        return plain.write(&plain, path, value);
    if (fork() == 0) {
        clock_sleep_ns(50 * NS_PER_MS);
        _exit(plain.write(&plain, path, value) < 0);
    }
    return 0;
}

TEST(limits_are_given_time_to_take_effect)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO(tune_steps) struct tune_steps steps = {0};

    kernel->target.write = write_late;
    kernel->target.patience_ns = 60 * NS_PER_S;
    assert_int_equal(attempt(kernel, &usual, &steps, NULL), 0);
    assert_int_equal(tune_steps_count(&steps, STEP_DONE), steps.count);
    while (wait(NULL) > 0)
        continue;
}

TEST(what_does_not_come_back_is_kept_for_another_try)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO_FREE char *before = fake_kernel_state(kernel);

    tune(kernel, &usual);
    kernel->refused_path = NO_TURBO;
    assert_fails(kernel, NULL, "the firmware keeps turbo off");
    assert_holds(kernel, JOURNAL_PATH, NO_TURBO " 0");
    kernel->refused_path = NULL;
    assert_restores(kernel, before);
}

TEST(tuning_fails_if_all_is_refused)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);

    kernel->refused_path = WATCHDOG;
    assert_fails(kernel, &(struct tune_request){.without = ~(1U << TUNE_WATCHDOG)}, "every change");
    assert_false(sysroot_exists(&kernel->root, JOURNAL_PATH));
}

TEST(half_a_journal_line_is_ignored)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO_FREE char *before = fake_kernel_state(kernel);

    tune(kernel, NULL);
    scratch_write(kernel->tree, JOURNAL_PATH, POLICY(0) "/scaling_governor power");
    tune(kernel, &usual);
    assert_restores(kernel, before);
}

TEST(no_path_leads_out_of_a_governors_folder)
{
    enum knob knob;

    assert_true(knob_find(SYS_CPU "/cpufreq/policy0/schedutil/rate_limit_us", &knob));
    assert_int_equal(knob, KNOB_GOVERNOR_TUNABLE);
    assert_false(knob_find(SYS_CPU "/cpufreq/ondemand/..", &knob));
    assert_false(knob_find(SYS_CPU "/cpufreq/ondemand/a/b", &knob));
    assert_false(knob_find(SYS_CPU "/cpufreq/policy0/../ondemand/a", &knob));
    assert_false(knob_find(SYS_CPU "/cpufreq/policy0/x/ondemand/a", &knob));
    assert_false(knob_find(SYS_CPU "/cpufreq/other/a", &knob));
}

TEST(a_journal_names_only_knobs_and_is_the_tuners_own)
{
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO_FREE char *folder = scratch_path(kernel->tree, "run/benchvet");
    enum knob knob;

    tune(kernel, NULL);
    scratch_write(kernel->tree, JOURNAL_PATH, WATCHDOG " 0\nrun/other text\n");
    assert_fails(kernel, NULL, "tune.journal:2: not a setting");
    assert_holds(kernel, "run/other", "");
    assert_false(knob_find(SYS_CPU "/cpufreq/ondemand/..", &knob));
    assert_false(knob_find("proc/irq/1/../2/smp_affinity_list", &knob));
    assert_int_equal(chmod(folder, 0777), 0);
    assert_fails(kernel, &usual, "others can write");
}

static int make_switches(struct tuner *tuner, const struct tune_request *held, const char *text,
                         struct error *err)
{
    struct tune_request switches;
    const int rc = tune_switches_parse(text, held, &switches, err);

    return rc < 0 ? rc : tuner_switch(tuner, &switches, err);
}

TEST(each_switch_replaces_the_last_and_all_come_back)
{
    const struct tune_request held = {.vary =
                                          1U << TUNE_TURBO | 1U << TUNE_GOVERNOR | 1U << TUNE_SMT};

    for (enum fake_driver driver = 0; driver <= FAKE_AMD_PSTATE; driver++) {
        SCOPED(fake_kernel) kernel = customised(driver);
        AUTO_FREE char *before = fake_kernel_state(kernel);
        AUTO(tune_steps) struct tune_steps steps = {0};
        struct tuner tuner;

        assert_int_equal(tuner_open(&tuner, &kernel->target, NULL), 0);
        assert_int_equal(tuner_hold(&tuner, &held, 0, &steps, NULL), 0);
        assert_int_equal(
            make_switches(&tuner, &held, "turbo=off governor=performance smt=off", NULL), 0);
        assert_holds(kernel, POLICY(0) "/scaling_max_freq", "2000000");
        assert_holds(kernel, POLICY(0) "/scaling_governor", "performance");
        assert_holds(kernel, SYS_CPU "/online", "0,2");
        assert_int_equal(make_switches(&tuner, &held, "turbo=on governor=powersave smt=on", NULL),
                         0);
        assert_holds(kernel, POLICY(0) "/cpuinfo_max_freq", "4000000");
        assert_holds(kernel, POLICY(3) "/scaling_min_freq", "800000");
        assert_holds(kernel, POLICY(3) "/scaling_governor", "powersave");
        assert_holds(kernel, SYS_CPU "/online", "0-3");
        assert_holds(kernel, WATCHDOG, "0");
        tuner_clear(&tuner);
        assert_restores(kernel, before);
    }
}

TEST(a_switch_must_be_listed_and_take_effect)
{
    const struct tune_request held = {.vary = 1U << TUNE_TURBO};
    SCOPED(fake_kernel) kernel = fake_kernel_new(FAKE_INTEL_PSTATE);
    AUTO(tune_steps) struct tune_steps steps = {0};
    AUTO(tuner) struct tuner tuner;
    struct error err;

    assert_int_equal(tuner_open(&tuner, &kernel->target, NULL), 0);
    assert_int_equal(tuner_hold(&tuner, &held, 0, &steps, NULL), 0);
    assert_int_equal(make_switches(&tuner, &held, "smt=off", NULL), -EINVAL);
    assert_int_equal(make_switches(&tuner, &held, "turbo=7", NULL), -EINVAL);
    assert_int_equal(make_switches(&tuner, &held, "turbo", NULL), -EINVAL);
    kernel->refused_path = NO_TURBO;
    assert_int_equal(make_switches(&tuner, &held, "turbo=off", &err), -EINVAL);
    assert_contains(err.message, "cannot switch turbo to off");
}

struct held {
    pid_t pid;
    int lifeline_fd;
};

static struct held start_holding(struct fake_kernel *kernel)
{
    int lifeline[2] = {-1, -1}, reports[2] = {-1, -1};
    char line[256] = "";

    assert_true(pipe(lifeline) == 0 && pipe(reports) == 0);

    const pid_t pid = fork();
    if (pid == 0) {
        struct error err;

        close(lifeline[1]);
        close(reports[0]);
        _exit(hold_serve(&kernel->target, &everything, lifeline[0], reports[1], &err) != 0);
    }
    close(lifeline[0]);
    close(reports[1]);

    FILE *stream = fdopen(reports[0], "r");
    while (!text_equal(line, HOLD_TUNED "\n"))
        assert_non_null(fgets(line, sizeof line, stream));
    fclose(stream);
    assert_holds(kernel, SYS_CPU "/smt/control", "off");
    return (struct held){pid, lifeline[1]};
}

static int end_holding(struct held held, int signal_number)
{
    int status;

    kill(held.pid, signal_number);
    if (signal_number != SIGTERM)
        descriptor_drop(&held.lifeline_fd);
    assert_int_equal(waitpid(held.pid, &status, 0), held.pid);
    descriptor_drop(&held.lifeline_fd);
    return status;
}

TEST(a_hold_ends_with_the_machine_as_it_was_found)
{
    const int signals[] = {0, SIGINT, SIGHUP, SIGTERM};
    SCOPED(fake_kernel) kernel = customised(FAKE_INTEL_PSTATE);
    AUTO_FREE char *untuned = fake_kernel_state(kernel);

    tune(kernel, &usual);

    AUTO_FREE char *tuned = fake_kernel_state(kernel);
    for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
        const struct held held = start_holding(kernel);

        assert_fails(kernel, NULL, "another benchvet is tuning");
        assert_int_equal(end_holding(held, signals[i]), 0);
        assert_state(kernel, tuned);
    }
    assert_restores(kernel, untuned);
}

TEST(a_killed_hold_is_undone_by_restoring_or_by_the_next_hold)
{
    SCOPED(fake_kernel) kernel = customised(FAKE_AMD_PSTATE);
    AUTO_FREE char *before = fake_kernel_state(kernel);

    end_holding(start_holding(kernel), SIGKILL);
    assert_restores(kernel, before);
    end_holding(start_holding(kernel), SIGKILL);
    assert_int_equal(end_holding(start_holding(kernel), 0), 0);
    assert_state(kernel, before);
    assert_false(sysroot_exists(&kernel->root, JOURNAL_PATH));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_steadies_the_clock_and_leaves_the_optional_knobs),
        cmocka_unit_test(chosen_cpus_get_their_whole_core_and_lose_their_irqs),
        cmocka_unit_test(optional_knobs_are_set_on_request),
        cmocka_unit_test(any_two_tunings_come_back),
        cmocka_unit_test(a_kill_at_any_write_loses_nothing),
        cmocka_unit_test(a_shield_takes_the_cpus_and_its_caller_and_gives_both_back),
        cmocka_unit_test(a_shield_that_cannot_stand_is_refused_with_the_cause),
        cmocka_unit_test(restoring_leaves_what_tuning_did_not_write),
        cmocka_unit_test(a_thermal_cap_is_reported_and_not_made_permanent),
        cmocka_unit_test(turbo_comes_back_where_the_policies_wrongly_showed_it_off),
        cmocka_unit_test(turbo_stays_off_where_the_owner_turned_it_off_in_every_policy),
        cmocka_unit_test(no_cap_is_left_by_tuning_while_turbo_is_off),
        cmocka_unit_test(a_dynamic_preference_comes_back),
        cmocka_unit_test(limits_are_given_time_to_take_effect),
        cmocka_unit_test(what_does_not_come_back_is_kept_for_another_try),
        cmocka_unit_test(tuning_fails_if_all_is_refused),
        cmocka_unit_test(half_a_journal_line_is_ignored),
        cmocka_unit_test(no_path_leads_out_of_a_governors_folder),
        cmocka_unit_test(a_journal_names_only_knobs_and_is_the_tuners_own),
        cmocka_unit_test(each_switch_replaces_the_last_and_all_come_back),
        cmocka_unit_test(a_switch_must_be_listed_and_take_effect),
        cmocka_unit_test(a_hold_ends_with_the_machine_as_it_was_found),
        cmocka_unit_test(a_killed_hold_is_undone_by_restoring_or_by_the_next_hold),
    };

    /* The fake kernel rewrites its files many thousand times, which a disk makes slow. */
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
