#include "auditor/rules/rule.h"
#include "core/base/clock.h"
#include "probes/noise/measure.h"
#include "tests/unit/support/unit.h"

enum {
    PIECE_NS = 10000,
    WIDTH = 501, /* pieces in a window of just over 5 ms */
    COUNT = 40 * WIDTH,
};

static int64_t *steady_times_ns(void)
{
    int64_t *times_ns = xcalloc(COUNT, sizeof *times_ns);

    for (size_t i = 0; i < COUNT; i++)
        times_ns[i] = PIECE_NS;
    return times_ns;
}

TEST(an_interruption_is_jitter_and_not_a_change_of_speed)
{
    AUTO_FREE int64_t *times_ns = steady_times_ns();

    times_ns[100] += 3 * NS_PER_MS;
    times_ns[9000] += NS_PER_MS;

    const struct spin_result result = spin_analyse(times_ns, COUNT);
    assert_int_equal(result.longest_gap_ns, 3 * NS_PER_MS);
    assert_close(spin_jitter(&result), 4 / 204.4, 1e-12);
    assert_close(result.speed_spread, 0, 0);
}

TEST(a_slower_clock_is_a_change_of_speed_and_not_jitter)
{
    AUTO_FREE int64_t *times_ns = steady_times_ns();

    for (size_t i = COUNT * 3 / 4; i < COUNT; i++)
        times_ns[i] = PIECE_NS * 5 / 4;

    const struct spin_result result = spin_analyse(times_ns, COUNT);
    assert_close(result.speed_spread, 0.25, 1e-12);
    assert_close(spin_jitter(&result), 0, 0);
}

TEST(the_resolution_follows_from_the_scatter_of_pairs)
{
    AUTO_FREE int64_t *times_ns = steady_times_ns();

    for (size_t window = 0; window < COUNT / WIDTH; window += 2)
        times_ns[window * WIDTH] += WIDTH * PIECE_NS / 10;

    /* Every pair differs by 10%: exp(2.8 * ln(1.1) / sqrt(100)) - 1. */
    const struct spin_result result = spin_analyse(times_ns, COUNT);
    assert_close(spin_resolution(&result), 0.027046, 1e-6);
}

TEST(cores_of_different_speeds_are_each_steady)
{
    AUTO_FREE int64_t *times_ns = steady_times_ns();
    struct spin_result total = spin_analyse(times_ns, COUNT);

    for (size_t i = 0; i < COUNT; i++)
        times_ns[i] *= 3;

    const struct spin_result slow = spin_analyse(times_ns, COUNT);
    spin_result_add(&total, &slow);
    assert_close(total.speed_spread, 0, 0);
    assert_close(spin_resolution(&total), 0, 0);
}

TEST(too_few_timings_or_a_coarse_clock_give_no_figures)
{
    const int64_t few_ns[] = {PIECE_NS, PIECE_NS}, coarse_ns[] = {0, 0, 4 * NS_PER_MS, 0, 0};
    const struct spin_result few = spin_analyse(few_ns, 2), coarse = spin_analyse(coarse_ns, 5);

    assert_true(isnan(few.speed_spread) && isnan(spin_resolution(&few)));
    assert_true(isnan(spin_jitter(&coarse)));
}

static void assert_judged(enum fact_id id, double value, const char *rule,
                          enum finding_status status)
{
    SCOPED(facts) facts = facts_new();
    AUTO(findings) struct findings findings = {0};

    rules_apply(rules_noise, facts, NULL, &findings);
    assert_null(findings_find(&findings, rule));
    if (isnan(value))
        facts_mark(facts, id, FACT_ABSENT, "no clock");
    else
        facts_set_real(facts, id, value);
    rules_apply(rules_noise, facts, NULL, &findings);

    const struct finding *finding = findings_find(&findings, rule);
    assert_non_null(finding);
    assert_int_equal(finding->status, status);
}

TEST(measurements_are_judged_only_when_they_were_asked_for)
{
    assert_judged(FACT_MEASURE_JITTER, 0.001, "measure.jitter", FINDING_PASS);
    assert_judged(FACT_MEASURE_JITTER, 0.05, "measure.jitter", FINDING_WARN);
    assert_judged(FACT_MEASURE_JITTER, NAN, "measure.jitter", FINDING_UNKNOWN);
    assert_judged(FACT_MEASURE_SPEED_SPREAD, 0.001, "measure.speed", FINDING_PASS);
    assert_judged(FACT_MEASURE_SPEED_SPREAD, 0.2, "measure.speed", FINDING_WARN);
    assert_judged(FACT_MEASURE_SPEED_SPREAD, NAN, "measure.speed", FINDING_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interruption_is_jitter_and_not_a_change_of_speed),
        cmocka_unit_test(a_slower_clock_is_a_change_of_speed_and_not_jitter),
        cmocka_unit_test(the_resolution_follows_from_the_scatter_of_pairs),
        cmocka_unit_test(cores_of_different_speeds_are_each_steady),
        cmocka_unit_test(too_few_timings_or_a_coarse_clock_give_no_figures),
        cmocka_unit_test(measurements_are_judged_only_when_they_were_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
