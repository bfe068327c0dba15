/* Fingerprints, differences, and the way back from a difference. */
#include "auditor/analysis/comparison/restoration.h"
#include "auditor/rules/run.h"
#include "tests/unit/support/unit.h"

static struct run *machine_with(const char *driver, const char *turbo)
{
    struct run *run = run_new(KIND_RUN);

    facts_set_text(run->facts, FACT_CPU_FREQ_DRIVER, driver);
    facts_set_text(run->facts, FACT_CPU_TURBO, turbo);
    return run;
}

TEST(the_fingerprint_takes_only_present_facts_of_its_class)
{
    SCOPED(run) run = machine_with("acpi-cpufreq", "on");
    const struct digest before = facts_fingerprint(run->facts, CLASS_SETTINGS);

    facts_mark(run->facts, FACT_CPU_SMT, FACT_DENIED, "not readable");
    facts_set_text(run->facts, FACT_CPU_MODEL, "some hardware");
    assert_string_equal(facts_fingerprint(run->facts, CLASS_SETTINGS).hex, before.hex);
    facts_set_text(run->facts, FACT_CPU_TURBO, "off");
    assert_string_not_equal(facts_fingerprint(run->facts, CLASS_SETTINGS).hex, before.hex);
    assert_string_equal(facts_fingerprint(run->facts, CLASS_WORKLOAD).hex, "");
}

TEST(a_setting_that_changes_is_a_finding_and_a_new_fact_is_none)
{
    SCOPED(run) before = machine_with("acpi-cpufreq", "off");
    SCOPED(run) after = machine_with("acpi-cpufreq", "off");
    AUTO(findings) struct findings findings = {0};

    facts_set_text(after->facts, FACT_CPU_SMT, "on");
    run_judge_settings(before->facts, after->facts, &findings);
    assert_int_equal(findings.count, 0);
    facts_set_text(after->facts, FACT_CPU_TURBO, "on");
    run_judge_settings(before->facts, after->facts, &findings);
    assert_int_equal(findings.count, 1);
    assert_contains(findings.items[0].summary, "turbo: off → on");
}

TEST(a_differing_size_has_its_unit)
{
    AUTO_FREE char *words = fact_value_words("program.size", "16384");

    assert_string_equal(words, "16384 bytes");
}

static void assert_remedy(struct run *then, struct run *now, const char *expected)
{
    struct judgement comparison = {0};
    AUTO(strlist) struct strlist remedies = {0};

    fact_diff_add(&comparison.environment, then->facts, now->facts, NULL);
    restoration_list(&comparison, then, now, &remedies);
    fact_diff_clear(&comparison.environment);
    run_free(then);
    run_free(now);
    assert_int_equal(remedies.count, 1);
    assert_string_equal(remedies.items[0], expected);
}

TEST(the_remedy_for_turbo_has_the_drivers_polarity)
{
    assert_remedy(machine_with("intel_pstate", "off"), machine_with("intel_pstate", "on"),
                  "echo 1 | sudo tee /sys/devices/system/cpu/intel_pstate/no_turbo");
    assert_remedy(machine_with("acpi-cpufreq", "off"), machine_with("acpi-cpufreq", "on"),
                  "echo 0 | sudo tee /sys/devices/system/cpu/cpufreq/boost");
}

TEST(a_stored_value_stays_one_word_in_a_remedy)
{
    struct run *then = run_new(KIND_RUN), *now = run_new(KIND_RUN);

    facts_set_text(then->facts, FACT_KERNEL_RELEASE, "6.1\nreboot");
    facts_set_text(now->facts, FACT_KERNEL_RELEASE, "6.2");
    assert_remedy(then, now, "# boot the kernel '6.1\\nreboot'");
}

TEST(disturbed_samples_are_counted_among_the_measured)
{
    SCOPED(benchmark) benchmark = benchmark_new("b");
    struct metric *wall = benchmark_metric(benchmark, METRIC_WALL, "ns", false);
    AUTO(findings) struct findings findings = {0};

    for (uint32_t i = 0; i < 102; i++)
        metric_add(wall, 1, i, (i < 2 ? SAMPLE_WARMUP : 0) | (i < 9 ? SAMPLE_DISTURBED : 0));
    run_judge_disturbance(benchmark, &findings);
    assert_int_equal(findings.count, 1);
    assert_string_equal(findings.items[0].summary, "7 of 100 samples waited for a CPU");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fingerprint_takes_only_present_facts_of_its_class),
        cmocka_unit_test(a_setting_that_changes_is_a_finding_and_a_new_fact_is_none),
        cmocka_unit_test(a_differing_size_has_its_unit),
        cmocka_unit_test(the_remedy_for_turbo_has_the_drivers_polarity),
        cmocka_unit_test(a_stored_value_stays_one_word_in_a_remedy),
        cmocka_unit_test(disturbed_samples_are_counted_among_the_measured),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
