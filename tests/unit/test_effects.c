#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/run.h"
#include "tests/unit/support/judged.h"
#include "tests/unit/support/simulated.h"
#include "tests/unit/support/unit.h"

static const struct aim by_median = {{.quantile = 0.5}, ALPHA};
static const double before[] = {12.1, 9.8, 11.4, 10.3, 15.9},
                    after[] = {11.9, 13.4, 12.2, 14.8, 12.9};

static struct effect apart(const struct metric *base, const struct metric *candidate,
                           const struct aim *aim)
{
    return effect_of_runs(&(struct observations){&base, 1, .unrest = UNREST_NONE},
                          &(struct observations){&candidate, 1, .unrest = UNREST_NONE}, NULL, aim);
}

static enum verdict verdict(struct effect effect)
{
    return verdict_of(&effect.ratio, THRESHOLD_DEFAULT, false);
}

static struct metric *constant(double value, size_t count, size_t per_process, const char *unit)
{
    struct metric *metric = metric_new("m", unit, false);

    for (size_t i = 0; i < count; i++)
        metric_add(metric, value, (uint32_t)(i / per_process), 0);
    return metric;
}

TEST(verdicts_follow_the_interval_and_the_threshold)
{
    static const struct {
        struct interval ratio;
        bool higher_is_better;
        enum verdict expected;
    } cases[] = {
        {{1.005, 1.002, 1.008}, false, VERDICT_SAME},
        {{1.008, 1.002, 1.014}, false, VERDICT_INCONCLUSIVE},
        {{1.02, 1.001, 1.04}, false, VERDICT_WORSE},
        {{1.02, 1.001, 1.04}, true, VERDICT_BETTER},
        {{0.9, 0.8, 0.99}, false, VERDICT_BETTER},
        {{0.9, 0.8, 0.99}, true, VERDICT_WORSE},
        {{1.5, 0.99, 2.2}, false, VERDICT_INCONCLUSIVE},
        {{NAN, NAN, NAN}, false, VERDICT_INCONCLUSIVE},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_int_equal(verdict_of(&cases[i].ratio, 0.01, cases[i].higher_is_better),
                         cases[i].expected);
}

TEST(few_rounds_and_processes_get_scipys_t_intervals)
{
    SCOPED(metric) base = simulated_metric(before, 5, 1, 1);
    SCOPED(metric) candidate = simulated_metric(after, 5, 1, 1);
    struct effect paired = simulated_in_turns(base, candidate, &by_median);
    struct effect unpaired = apart(base, candidate, &by_median);

    assert_int_equal(paired.evidence, EVIDENCE_ROUNDS);
    assert_close(paired.ratio.low, 0.8264899, 1e-7);
    assert_close(paired.ratio.high, 1.48815236, 1e-7);
    assert_close(paired.candidate_value / paired.base_value, paired.ratio.center, 1e-12);
    assert_close(unpaired.candidate_value / unpaired.base_value, unpaired.ratio.center, 1e-12);
    assert_int_equal(unpaired.evidence, EVIDENCE_PROCESSES);
    assert_close(unpaired.ratio.center, 1.10902791, 1e-7);
    assert_close(unpaired.ratio.low, 0.87953485, 1e-7);
    assert_close(unpaired.ratio.high, 1.39840154, 1e-7);
}

TEST(rounds_pair_by_number_around_warmups_and_gaps)
{
    SCOPED(metric) base = metric_new(METRIC_WALL, UNIT_NS, false);
    SCOPED(metric) candidate = metric_new(METRIC_WALL, UNIT_NS, false);

    for (uint32_t round = 0; round < 20; round++) {
        metric_add(base, pow(2, round), round, round < 3 ? SAMPLE_WARMUP : 0);
        if (round != 9)
            metric_add(candidate, 1.05 * pow(2, round), round, 0);
    }
    struct effect effect = simulated_in_turns(base, candidate, &by_median);

    assert_int_equal(effect.base_count, 16);
    assert_close(effect.ratio.low, 1.05, 1e-12);
    assert_close(effect.ratio.high, 1.05, 1e-12);
}

TEST(intervals_cover_the_true_ratio)
{
    static const struct {
        struct experiment experiment;
        enum evidence evidence;
    } cases[] = {
        {{.count = 5}, EVIDENCE_ROUNDS},
        {{.count = 30}, EVIDENCE_ROUNDS},
        {{.count = 80}, EVIDENCE_ROUNDS},
        {{.count = 5, .base_runs = 1, .candidate_runs = 1}, EVIDENCE_PROCESSES},
        {{.count = 6, .base_runs = 4, .candidate_runs = 4, .run_spread = 0.1}, EVIDENCE_RUNS},
        {{.count = 6, .base_runs = 4, .candidate_runs = 1, .run_spread = 0.1}, EVIDENCE_RUNS},
        {{.count = 6, .base_runs = 1, .candidate_runs = 1, .precedents = 5, .run_spread = 0.1},
         EVIDENCE_PEERS},
    };
    struct random random = {1};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct experiment experiment = cases[i].experiment;
        unsigned covered = 0;

        experiment.factor = 1.1;
        experiment.aim = by_median;
        for (int trial = 0; trial < 500; trial++) {
            struct effect effect =
                (experiment.base_runs ? simulated_runs : simulated_rounds)(&random, &experiment);

            assert_int_equal(effect.evidence, cases[i].evidence);
            covered += effect.ratio.low <= 1.1 && 1.1 <= effect.ratio.high;
        }
        assert_in_range(covered, 462, 493);
    }
}

TEST(many_iterations_of_one_process_prove_no_small_change)
{
    struct random random = {2};
    AUTO_FREE double *values = simulated_series(&random, 1000, shape_flat);
    SCOPED(metric) base = simulated_metric(values, 1000, 1000, 1);
    SCOPED(metric) near = simulated_metric(values, 1000, 1000, 0.964);
    SCOPED(metric) far = simulated_metric(values, 1000, 1000, 1.26);

    assert_int_equal(apart(base, near, &by_median).evidence, EVIDENCE_FLOOR);
    assert_int_equal(verdict(apart(base, near, &by_median)), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict(apart(base, far, &by_median)), VERDICT_WORSE);
    assert_int_equal(verdict(apart(far, base, &by_median)), VERDICT_BETTER);
    assert_int_equal(verdict(apart(base, far, &(struct aim){STATISTIC_MEDIAN, ALPHA / 10})),
                     VERDICT_INCONCLUSIVE);
}

TEST(a_run_counts_for_five_processes_however_long_it_is)
{
    struct random random = {3};
    double values[1000];

    for (size_t i = 0; i < ARRAY_LEN(values); i++)
        values[i] = exp(0.05 * simulated_normal(&random));
    SCOPED(metric) base = simulated_metric(values, 1000, 1, 1);
    struct effect effect = apart(base, base, &by_median);

    assert_close(log(effect.ratio.high), 2.306 * 0.05 * sqrt(2.0 / 5), 0.005);
}

TEST(a_short_run_that_wanders_is_trusted_less)
{
    double climbing[20], mixed[20];

    for (size_t i = 0; i < 20; i++) {
        climbing[i] = 100 + (double)i;
        mixed[i] = 100 + (double)(i * 7 % 20);
    }
    SCOPED(metric) wandering = simulated_metric(climbing, 20, 1, 1);
    SCOPED(metric) level = simulated_metric(mixed, 20, 1, 1);

    assert_true(log(apart(wandering, wandering, &by_median).ratio.high) >
                1.5 * log(apart(level, level, &by_median).ratio.high));
}

TEST(a_step_among_earlier_runs_is_not_their_noise)
{
    const double earlier[] = {100, 101, 99, 100.5, 99.5, 100.2, 200, 202, 198, 201, 199, 200.4};
    SCOPED(metric) base = constant(200, 1, 1, UNIT_NS);
    SCOPED(metric) candidate = constant(220, 1, 1, UNIT_NS);
    const struct metric *sides[] = {base, candidate};
    struct effect effect =
        effect_of_runs(&(struct observations){sides, 1, .unrest = UNREST_NONE},
                       &(struct observations){sides + 1, 1, .unrest = UNREST_NONE},
                       &(struct precedents){.values = earlier, .count = 12}, &by_median);

    assert_int_equal(effect.evidence, EVIDENCE_PEERS);
    assert_int_equal(verdict(effect), VERDICT_WORSE);
}

TEST(zero_is_a_value_like_any_other)
{
    SCOPED(metric) none = constant(0, 12, 1, UNIT_COUNT);
    SCOPED(metric) some = constant(3, 12, 1, UNIT_COUNT);
    AUTO(comparisons) struct comparisons list = {0};
    struct comparison *grown =
        comparisons_add(&list, comparison_make("b", "b", "b", "m", UNIT_COUNT));
    struct effect effect = simulated_in_turns(none, some, &by_median);

    assert_int_equal(verdict(simulated_in_turns(none, none, &by_median)), VERDICT_SAME);
    assert_int_equal(verdict(apart(none, none, &by_median)), VERDICT_SAME);
    assert_int_equal(verdict(apart(none, some, &by_median)), VERDICT_WORSE);
    assert_int_equal(verdict(apart(some, none, &by_median)), VERDICT_BETTER);
    assert_close(apart(some, none, &by_median).ratio.center, 0, 0);
    grown->threshold = THRESHOLD_DEFAULT;
    verdict_record(&effect, ALPHA, grown);
    assert_int_equal(grown->verdict, VERDICT_WORSE);
    assert_true(isnan(grown->ratio.center) && isnan(grown->ratio.high));
    assert_contains(reason_of(grown).text, "from 0");
}

TEST(a_fall_to_zero_has_no_negative_bound)
{
    SCOPED(metric) many = constant(2e6, 1, 1, UNIT_COUNT);
    SCOPED(metric) none = constant(0, 1, 1, UNIT_COUNT);
    AUTO(comparisons) struct comparisons list = {0};
    struct comparison *fallen =
        comparisons_add(&list, comparison_make("b", "b", "b", "m", UNIT_COUNT));
    struct effect effect = apart(many, none, &by_median);

    fallen->threshold = THRESHOLD_DEFAULT;
    verdict_record(&effect, ALPHA, fallen);
    assert_int_equal(fallen->verdict, VERDICT_BETTER);
    assert_close(fallen->ratio.low, 0, 0);
    assert_int_equal(verdict(apart(none, many, &by_median)), VERDICT_WORSE);
}

TEST(a_constant_count_is_exact_but_a_coarse_clock_is_not)
{
    SCOPED(metric) twenty = constant(20, 4, 4, UNIT_COUNT);
    SCOPED(metric) one_more = constant(21, 4, 4, UNIT_COUNT);
    SCOPED(metric) ticks = constant(20, 2, 1, UNIT_NS);
    SCOPED(metric) a_tick_more = constant(21, 2, 1, UNIT_NS);

    assert_int_equal(apart(twenty, one_more, &by_median).evidence, EVIDENCE_CONSTANT);
    assert_int_equal(verdict(apart(twenty, one_more, &by_median)), VERDICT_WORSE);
    assert_int_equal(verdict(apart(ticks, a_tick_more, &by_median)), VERDICT_INCONCLUSIVE);
    assert_int_equal(simulated_in_turns(ticks, a_tick_more, &by_median).evidence, EVIDENCE_NONE);
}

TEST(a_percentile_sees_the_tail_that_the_median_misses)
{
    const struct aim by_p99 = {{.quantile = 0.99}, ALPHA};
    struct random random = {4};
    double calm[1000], spiky[1000];

    for (size_t i = 0; i < 1000; i++) {
        calm[i] = exp(0.01 * simulated_normal(&random));
        spiky[i] = exp(0.01 * simulated_normal(&random)) * (i % 25 ? 1 : 3);
    }
    for (size_t per_process = 1; per_process <= 1000; per_process *= 10) {
        SCOPED(metric) base = simulated_metric(calm, 1000, per_process, 1);
        SCOPED(metric) candidate = simulated_metric(spiky, 1000, per_process, 1);
        struct effect in_rounds = simulated_in_turns(base, candidate, &by_p99);

        if (per_process == 1 || per_process == 100)
            assert_int_equal(verdict(in_rounds), VERDICT_WORSE);
        else
            assert_int_equal(in_rounds.evidence, EVIDENCE_NONE);
        assert_int_equal(verdict(apart(base, candidate, &by_p99)), VERDICT_WORSE);
        assert_int_not_equal(verdict(simulated_in_turns(base, candidate, &by_median)),
                             VERDICT_WORSE);
    }
    SCOPED(metric) few = simulated_metric(calm, 99, 1, 1);

    assert_int_equal(simulated_in_turns(few, few, &by_p99).evidence, EVIDENCE_NONE);
}

TEST(an_inconclusive_verdict_says_what_would_settle_it)
{
    static const struct {
        struct effect effect;
        const char *advice;
    } cases[] = {
        {{EVIDENCE_ROUNDS, 100, 100, 1, 1, .ratio = {1.02, 0.98, 1.06}}, "`-r 860`"},
        {{EVIDENCE_ROUNDS, 100, 100, 1, 1, .ratio = {1.0099, 0.98, 1.0399}}, "`--threshold 4`"},
        {{EVIDENCE_ROUNDS, 2, 2, 1, 1, .ratio = {1.01, 1e-60, 1e60}}, "more rounds may"},
        {{EVIDENCE_ROUNDS, 13, 13, 31, 29, .ratio = {1.09, 0.9, 1.8}}, "lean the other way"},
        {{EVIDENCE_PROCESSES, 2, 3, 1, 1, .ratio = {1.02, 0.9, 1.2}}, "`-r 5`"},
        {{EVIDENCE_PROCESSES, 50, 50, 1, 1, .ratio = {1.02, 0.9, 1.2}}, "interleave"},
        {{EVIDENCE_RUNS, 3, 3, 1, 1, .ratio = {1.05, 0.95, 1.15}}, "runs a side would settle it"},
        {{EVIDENCE_FLOOR, 1, 1, 1, 1, .ratio = {1, 0.8, 1.25}, .floor = 0.25}, "counts from 25%"},
        {{EVIDENCE_FLOOR, 1, 1, 1, 1, {1, 0.8, 1.25}, .floor = 0.25, .drifts = true}, "interleave"},
        {{EVIDENCE_ROUNDS, 3, 3, 1, 1, {1.3, 1, 1.35}, .count_needed = 5}, "measure 5 processes"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(comparisons) struct comparisons list = {0};
        struct comparison *open =
            comparisons_add(&list, comparison_make("b", "b", "b", "m", UNIT_NS));

        open->threshold = THRESHOLD_DEFAULT;
        verdict_record(&cases[i].effect, ALPHA, open);
        assert_int_equal(open->verdict, VERDICT_INCONCLUSIVE);
        assert_contains(reason_of(open).text, cases[i].advice);
    }
}

TEST(a_change_of_less_than_a_tick_is_not_the_same)
{
    SCOPED(metric) base = constant(10, 100, 1, UNIT_NS);
    SCOPED(metric) candidate = constant(10, 100, 1, UNIT_NS);

    for (size_t i = 0; i < 100; i += 5)
        candidate->samples[i].value = 11;
    struct effect effect = simulated_in_turns(base, candidate, &by_median);

    assert_int_equal(verdict(effect), VERDICT_WORSE);
    assert_close(effect.ratio.center, 1.02, 0.001);
}

TEST(one_count_of_allocations_is_exact_and_one_of_cycles_is_not)
{
    SCOPED(metric) base = constant(100, 1, 1, UNIT_COUNT);
    SCOPED(metric) candidate = constant(110, 1, 1, UNIT_COUNT);

    assert_int_equal(apart(base, candidate, &by_median).evidence, EVIDENCE_FLOOR);
    text_set(&base->name, METRIC_ALLOCATIONS);
    assert_close(apart(base, candidate, &by_median).ratio.low, 1.1, 1e-12);
}

TEST(the_minimum_gets_an_interval_that_covers_the_true_ratio)
{
    static const struct experiment designs[] = {
        {.count = 4},
        {.count = 30},
        {.count = 300},
        {.count = 30, .base_runs = 1, .candidate_runs = 1},
        {.count = 10, .base_runs = 4, .candidate_runs = 4, .run_spread = 0.03},
    };
    struct random random = {5};

    for (size_t i = 0; i < ARRAY_LEN(designs); i++) {
        struct experiment experiment = designs[i];
        unsigned covered = 0, found = 0;

        experiment.factor = 1.5;
        experiment.aim = by_median;
        assert_true(statistic_parse("min", &experiment.aim.statistic));
        for (int trial = 0; trial < 200; trial++) {
            struct effect effect =
                (experiment.base_runs ? simulated_runs : simulated_rounds)(&random, &experiment);

            covered += effect.ratio.low <= 1.5 && 1.5 <= effect.ratio.high;
            found += verdict(effect) == VERDICT_WORSE;
        }
        assert_in_range(covered, 190, 200);
        assert_in_range(found, 160, 200);
    }
}

TEST(a_second_mode_raises_few_false_alarms_in_a_suite)
{
    struct random random = {6};

    for (const struct suite_design *design = suite_designs; design->name; design++) {
        assert_in_range(simulated_suites_flagged(&random, design, 0.1, 1, 60), 0, 5);
        assert_in_range(simulated_suites_flagged(&random, design, 0.5, 1, 60), 0,
                        design->processes < 5 ? 3 : 10);
        assert_int_equal(simulated_suites_flagged(&random, design, 0, 3, 20), 20);
    }
}

TEST(a_lone_process_that_spans_the_change_does_not_prove_it_in_a_suite)
{
    static const double steady[] = {10, 11, 10, 400, 410, 400},
                        spanning[] = {10, 500, 10, 400, 410, 400};

    assert_int_equal(simulated_suite_verdict(suite_designs, steady, 3, 1), VERDICT_WORSE);
    assert_int_equal(simulated_suite_verdict(suite_designs, spanning, 3, 1), VERDICT_INCONCLUSIVE);
}

static unsigned alarms_in_400(enum unrest unrest, size_t other_benchmarks, double factor)
{
    const struct experiment experiment = {.count = 5,
                                          .factor = factor,
                                          .base_runs = 1,
                                          .candidate_runs = 1,
                                          .run_spread = 0.04,
                                          .unrest = unrest,
                                          .other_benchmarks = other_benchmarks,
                                          .aim = by_median};
    struct random random = {7};
    unsigned alarms = 0;

    for (int trial = 0; trial < 400; trial++) {
        enum verdict found = verdict(simulated_runs(&random, &experiment));

        alarms += found == VERDICT_WORSE || found == VERDICT_BETTER;
    }
    return alarms;
}

TEST(drift_that_five_processes_miss_is_assumed_or_learnt)
{
    assert_in_range(alarms_in_400(UNREST_NONE, 0, 1), 100, 400);
    assert_in_range(alarms_in_400(UNREST_LIKELY, 0, 1), 0, 20);
    assert_in_range(alarms_in_400(UNREST_LIKELY, 4, 1), 0, 20);
    assert_in_range(alarms_in_400(UNREST_LIKELY, 0, 1.2), 0, 100);
    assert_in_range(alarms_in_400(UNREST_LIKELY, 4, 1.2), 200, 400);
    assert_in_range(alarms_in_400(UNREST_SPOILING, 4, 1.2), 0, 100);
}

TEST(few_timings_of_an_unknown_machine_are_trusted_less_than_forks_that_iterate)
{
    static const struct {
        size_t count, per_process;
        bool summary_only;
        enum verdict expected;
    } cases[] = {{5, 1, false, VERDICT_INCONCLUSIVE},
                 {29, 1, false, VERDICT_INCONCLUSIVE},
                 {30, 1, false, VERDICT_WORSE},
                 {15, 3, false, VERDICT_WORSE},
                 {5, 1, true, VERDICT_WORSE}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(metric) base = constant(100, cases[i].count, cases[i].per_process, UNIT_NS);
        SCOPED(metric) candidate = constant(110, cases[i].count, cases[i].per_process, UNIT_NS);
        const struct metric *sides[] = {base, candidate};

        base->summary_only = candidate->summary_only = cases[i].summary_only;
        assert_int_equal(
            verdict(effect_of_runs(&(struct observations){sides, 1, .unrest = UNREST_UNKNOWN},
                                   &(struct observations){sides + 1, 1, .unrest = UNREST_UNKNOWN},
                                   NULL, &by_median)),
            cases[i].expected);
    }
    assert_in_range(alarms_in_400(UNREST_UNKNOWN, 0, 1), 0, 20);
}

TEST(one_timing_gives_no_verdict_but_one_summary_of_a_harness_does)
{
    SCOPED(metric) one = constant(300, 1, 1, UNIT_NS);
    SCOPED(metric) two_of_a_process = constant(300, 2, 2, UNIT_NS);
    SCOPED(metric) many = constant(100, 30, 1, UNIT_NS);

    assert_int_equal(apart(many, one, &by_median).evidence, EVIDENCE_SINGLE);
    assert_int_equal(verdict(apart(one, many, &by_median)), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict(apart(many, two_of_a_process, &by_median)), VERDICT_INCONCLUSIVE);
    one->summary_only = true;
    assert_int_equal(verdict(apart(many, one, &by_median)), VERDICT_WORSE);
}

TEST(steady_counts_and_sizes_stay_exact_on_a_restless_machine)
{
    static const char *const units[] = {UNIT_COUNT, UNIT_BYTE, "points", UNIT_NS};

    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        SCOPED(metric) base = constant(100, 5, 1, units[i]);
        SCOPED(metric) candidate = constant(102, 5, 1, units[i]);
        const struct metric *sides[] = {base, candidate};
        struct effect effect = effect_of_runs(
            &(struct observations){sides, 1, .unrest = UNREST_SPOILING},
            &(struct observations){sides + 1, 1, .unrest = UNREST_LIKELY}, NULL, &by_median);

        assert_int_equal(verdict(effect), i < 3 ? VERDICT_WORSE : VERDICT_INCONCLUSIVE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_the_interval_and_the_threshold),
        cmocka_unit_test(few_rounds_and_processes_get_scipys_t_intervals),
        cmocka_unit_test(rounds_pair_by_number_around_warmups_and_gaps),
        cmocka_unit_test(intervals_cover_the_true_ratio),
        cmocka_unit_test(many_iterations_of_one_process_prove_no_small_change),
        cmocka_unit_test(a_run_counts_for_five_processes_however_long_it_is),
        cmocka_unit_test(a_short_run_that_wanders_is_trusted_less),
        cmocka_unit_test(a_step_among_earlier_runs_is_not_their_noise),
        cmocka_unit_test(a_fall_to_zero_has_no_negative_bound),
        cmocka_unit_test(zero_is_a_value_like_any_other),
        cmocka_unit_test(a_constant_count_is_exact_but_a_coarse_clock_is_not),
        cmocka_unit_test(a_percentile_sees_the_tail_that_the_median_misses),
        cmocka_unit_test(an_inconclusive_verdict_says_what_would_settle_it),
        cmocka_unit_test(a_change_of_less_than_a_tick_is_not_the_same),
        cmocka_unit_test(one_count_of_allocations_is_exact_and_one_of_cycles_is_not),
        cmocka_unit_test(the_minimum_gets_an_interval_that_covers_the_true_ratio),
        cmocka_unit_test(a_second_mode_raises_few_false_alarms_in_a_suite),
        cmocka_unit_test(a_lone_process_that_spans_the_change_does_not_prove_it_in_a_suite),
        cmocka_unit_test(drift_that_five_processes_miss_is_assumed_or_learnt),
        cmocka_unit_test(
            few_timings_of_an_unknown_machine_are_trusted_less_than_forks_that_iterate),
        cmocka_unit_test(one_timing_gives_no_verdict_but_one_summary_of_a_harness_does),
        cmocka_unit_test(steady_counts_and_sizes_stay_exact_on_a_restless_machine),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
