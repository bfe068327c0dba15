#include "auditor/stats/changes.h"
#include "auditor/stats/lockstep.h"
#include "auditor/stats/shape.h"
#include "auditor/stats/warmup.h"
#include "core/model/run.h"
#include "tests/unit/support/simulated.h"
#include "tests/unit/support/unit.h"

static unsigned percent_judged(simulated_shape *shape, size_t count, enum warmup_verdict verdict)
{
    struct random random = {count};
    unsigned hits = 0;

    for (int trial = 0; trial < 100; trial++) {
        AUTO_FREE double *values = simulated_series(&random, count, shape);

        hits += warmup_judge(values, count, THRESHOLD_DEFAULT).verdict == verdict;
    }
    return hits;
}

/* Near 100, within 1%, times `factor` from `start` to `end`. */
static double *planted(size_t count, size_t start, size_t end, double factor)
{
    struct random random = {5};
    double *values = xcalloc(count, sizeof *values);

    for (size_t i = 0; i < count; i++)
        values[i] = (99 + 2 * random_unit(&random)) * (i >= start && i < end ? factor : 1);
    return values;
}

TEST(planted_shapes_get_their_verdicts)
{
    assert_in_range(percent_judged(shape_flat, 30, WARMUP_ADEQUATE), 94, 100);
    assert_in_range(percent_judged(shape_flat, 600, WARMUP_ADEQUATE), 95, 100);
    assert_in_range(percent_judged(shape_warming, 100, WARMUP_INADEQUATE), 95, 100);
    assert_in_range(percent_judged(shape_cold, 100, WARMUP_INADEQUATE), 95, 100);
    assert_in_range(percent_judged(shape_drifting, 100, WARMUP_UNSTEADY), 95, 100);
    assert_in_range(percent_judged(shape_late, 100, WARMUP_UNSTEADY), 95, 100);
    assert_int_equal(percent_judged(shape_warming, 9, WARMUP_UNKNOWN), 100);
}

TEST(a_slow_start_is_placed_and_sized)
{
    for (size_t slow = 1; slow <= 10; slow += 3) {
        AUTO_FREE double *values = planted(30, 0, slow, 2);
        struct settling found = warmup_judge(values, 30, THRESHOLD_DEFAULT);

        assert_int_equal(found.verdict, WARMUP_INADEQUATE);
        assert_int_equal(found.steady_from, slow);
        assert_close(found.excess, 1, 0.03);
        assert_close(found.mean_bias, (double)slow / 30, 0.01);
        assert_close(found.bias, 0, 0.01);
    }
}

TEST(a_start_within_the_threshold_is_adequate_and_still_placed)
{
    AUTO_FREE double *values = planted(100, 0, 20, 1.04);
    struct settling found = warmup_judge(values, 100, 0.1);

    assert_int_equal(found.verdict, WARMUP_ADEQUATE);
    assert_in_range(found.steady_from, 20, 25);
    assert_int_equal(warmup_judge(values, 100, 0.01).verdict, WARMUP_INADEQUATE);
}

TEST(a_start_that_fills_most_of_the_series_is_unsteady)
{
    AUTO_FREE double *values = planted(10, 0, 6, 2);
    struct settling found = warmup_judge(values, 10, THRESHOLD_DEFAULT);

    assert_int_equal(found.verdict, WARMUP_UNSTEADY);
    assert_int_equal(found.steady_from, -1);
    assert_true(found.drift < -0.4);
}

TEST(constant_zero_and_negative_series_are_steady)
{
    for (int value = -1; value <= 1; value++) {
        double values[40];

        for (size_t i = 0; i < 40; i++)
            values[i] = value;
        struct settling found = warmup_judge(values, 40, THRESHOLD_DEFAULT);
        AUTO(changes) struct changes steps = changes_find(values, 40, 0);

        assert_int_equal(found.verdict, WARMUP_ADEQUATE);
        assert_int_equal(found.steady_from, 0);
        assert_int_equal(steps.count, 0);
        assert_false(modes_find(values, 40, THRESHOLD_DEFAULT, &(struct modes){0}));
    }
}

TEST(automatic_warmup_waits_for_the_new_level_and_spares_a_steady_series)
{
    AUTO_FREE double *slow_start = planted(40, 0, 8, 5);
    AUTO_FREE double *steady = planted(40, 0, 0, 1);
    size_t from = 99;

    for (size_t count = 0; count < 18; count++)
        assert_false(warmup_settled(slow_start, count, THRESHOLD_DEFAULT, &from));
    assert_true(warmup_settled(slow_start, 20, THRESHOLD_DEFAULT, &from));
    assert_int_equal(from, 8);
    assert_true(warmup_settled(steady, 10, THRESHOLD_DEFAULT, &from));
    assert_int_equal(from, 0);
}

TEST(two_modes_are_told_from_skew_and_from_a_coarse_clock)
{
    struct random random = {6};
    double mixed[200], skewed[200], ticks[200];
    struct modes modes;

    for (size_t i = 0; i < 200; i++) {
        mixed[i] = simulated_time(&random) * (i % 4 ? 1 : 1.3);
        skewed[i] = 1 - log(random_unit(&random));
        ticks[i] = round(4 + simulated_normal(&random));
    }
    assert_true(modes_find(mixed, 200, THRESHOLD_DEFAULT, &modes));
    assert_close(modes.low, 1, 0.02);
    assert_close(modes.high, 1.3, 0.03);
    assert_close(modes.high_share, 0.26, 0.03);
    assert_false(modes_find(skewed, 200, THRESHOLD_DEFAULT, &modes));
    assert_false(modes_find(ticks, 200, THRESHOLD_DEFAULT, &modes));
}

TEST(carry_over_names_the_predecessor)
{
    struct random random = {7};
    double values[90];
    uint32_t after[90];
    struct carry_over found;

    for (size_t i = 0; i < 90; i++) {
        after[i] = (uint32_t)random_below(&random, 3);
        values[i] = simulated_time(&random);
    }
    assert_false(carry_over_find(values, after, 90, 3, THRESHOLD_DEFAULT, &found));
    for (size_t i = 0; i < 90; i++)
        values[i] *= after[i] == 2 ? 1.2 : 1;
    assert_true(carry_over_find(values, after, 90, 3, THRESHOLD_DEFAULT, &found));
    assert_int_equal(found.after, 2);
    assert_close(found.change, 0.2, 0.03);
    assert_false(carry_over_find(values, after, 90, 3, 0.3, &found));
}

TEST(a_step_is_found_where_it_is_even_near_an_end)
{
    for (size_t at = 4; at <= 56; at += 13) {
        AUTO_FREE double *values = planted(60, at, 60, 1.1);
        AUTO(changes) struct changes found = changes_find(values, 60, THRESHOLD_DEFAULT);
        AUTO(changes) struct changes large = changes_find(values, 60, 0.2);

        assert_int_equal(found.count, 1);
        assert_int_equal(found.items[0].index, at);
        assert_close(found.items[0].ratio, 1.1, 0.015);
        assert_int_equal(large.count, 0);
    }
}

TEST(a_repaired_regression_is_two_steps_and_outliers_are_none)
{
    AUTO_FREE double *repaired = planted(60, 30, 36, 1.3);
    AUTO_FREE double *spiked = planted(60, 58, 60, 50);
    AUTO(changes) struct changes two = changes_find(repaired, 60, THRESHOLD_DEFAULT);
    AUTO(changes) struct changes none = changes_find(spiked, 60, THRESHOLD_DEFAULT);
    AUTO(changes) struct changes empty = changes_find(spiked, 0, THRESHOLD_DEFAULT);

    assert_int_equal(two.count, 2);
    assert_int_equal(two.items[0].index, 30);
    assert_int_equal(two.items[1].index, 36);
    assert_int_equal(none.count, 0);
    assert_int_equal(empty.count, 0);
}

TEST(every_step_of_a_long_history_is_found)
{
    AUTO_FREE double *values = planted(2000, 0, 0, 1);

    for (size_t i = 0; i < 2000; i++)
        values[i] *= i / 100 % 2 ? 1.1 : 1;
    AUTO(changes) struct changes found = changes_find(values, 2000, THRESHOLD_DEFAULT);

    assert_int_equal(found.count, 19);
    for (size_t i = 0; i < found.count; i++)
        assert_int_equal(found.items[i].index, 100 * (i + 1));
}

TEST(flat_histories_rarely_have_a_step)
{
    struct random random = {8};
    unsigned alarms = 0;

    for (int trial = 0; trial < 400; trial++) {
        AUTO_FREE double *values = simulated_series(&random, 60, shape_flat);
        AUTO(changes) struct changes found = changes_find(values, 60, THRESHOLD_DEFAULT);

        alarms += found.count > 0;
    }
    assert_in_range(alarms, 0, 20);
}

TEST(pauses_neither_hide_a_slow_start_nor_move_its_end)
{
    AUTO_FREE double *brief = planted(20, 0, 4, 1.5);
    AUTO_FREE double *lengthy = planted(1000, 0, 3, 3);
    struct random random = {9};

    brief[9] = brief[15] = 300;
    assert_int_equal(warmup_judge(brief, 20, THRESHOLD_DEFAULT).verdict, WARMUP_INADEQUATE);
    for (int trial = 0; trial < 10; trial++) {
        for (size_t i = 4; i < 1000; i++)
            lengthy[i] = (99 + 2 * random_unit(&random)) * (random_unit(&random) < 0.05 ? 4 : 1);
        assert_int_equal(warmup_judge(lengthy, 1000, THRESHOLD_DEFAULT).steady_from, 3);
    }
}

TEST(a_coarse_clock_is_neither_unsteady_nor_two_modes)
{
    struct random random = {10};
    unsigned flat = 0, placed = 0;

    for (int trial = 0; trial < 100; trial++) {
        double ticks[200];

        for (size_t i = 0; i < 200; i++)
            ticks[i] = random_unit(&random) < 0.45 ? 11 : 10;
        flat += warmup_judge(ticks, 200, THRESHOLD_DEFAULT).verdict == WARMUP_ADEQUATE;
        assert_false(modes_find(ticks, 200, THRESHOLD_DEFAULT, &(struct modes){0}));
        for (size_t i = 0; i < 80; i++)
            ticks[i] += 3;
        placed += warmup_judge(ticks, 200, THRESHOLD_DEFAULT).steady_from == 80;
    }
    assert_in_range(flat, 96, 100);
    assert_in_range(placed, 90, 100);
}

TEST(close_steps_and_those_of_a_short_history_are_found)
{
    static const struct {
        size_t levels, length;
        bool returns;
    } cases[] = {{2, 3, false}, {3, 5, false}, {3, 10, false}, {5, 8, true}, {6, 10, true}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        size_t length = cases[i].length, count = cases[i].levels * length;
        AUTO_FREE double *values = planted(count, 0, 0, 1);

        for (size_t j = 0; j < count; j++) {
            size_t level = j / length;

            values[j] *= pow(1.2, (double)(cases[i].returns ? level % 2 : level));
        }
        AUTO(changes) struct changes found = changes_find(values, count, THRESHOLD_DEFAULT);

        assert_int_equal(found.count, cases[i].levels - 1);
        for (size_t j = 0; j < found.count; j++)
            assert_int_equal(found.items[j].index, length * (j + 1));
    }
}

TEST(slow_weeks_and_two_modes_are_rarely_steps)
{
    struct random random = {11};
    unsigned wandering = 0, bimodal = 0;

    for (int trial = 0; trial < 200; trial++) {
        AUTO_FREE double *alike = simulated_wandering(&random, 60);
        AUTO_FREE double *mixed = planted(60, 0, 0, 1);

        for (size_t i = 0; i < 60; i++)
            mixed[i] *= random_unit(&random) < 0.4 ? 1.3 : 1;
        AUTO(changes) struct changes in_alike = changes_find(alike, 60, THRESHOLD_DEFAULT);
        AUTO(changes) struct changes in_mixed = changes_find(mixed, 60, THRESHOLD_DEFAULT);

        wandering += in_alike.count > 0;
        bimodal += in_mixed.count > 0;
    }
    assert_in_range(wandering, 0, 10);
    assert_in_range(bimodal, 0, 16);
}

TEST(a_wandering_level_has_no_steps_and_hides_no_real_one)
{
    struct random random = {12};
    unsigned alarms = 0, right = 0, creeps = 0;

    for (int trial = 0; trial < 100; trial++) {
        AUTO_FREE double *values = simulated_slow_weeks(&random, 200);
        AUTO_FREE double *creeping = simulated_series(&random, 60, shape_drifting);
        AUTO(changes) struct changes none = changes_find(values, 200, THRESHOLD_DEFAULT);
        AUTO(changes) struct changes some = changes_find(creeping, 60, THRESHOLD_DEFAULT);

        for (size_t i = 120; i < 200; i++)
            values[i] *= 1.2;
        AUTO(changes) struct changes one = changes_find(values, 200, THRESHOLD_DEFAULT);

        alarms += none.count > 0;
        creeps += some.count > 0;
        right += one.count == 1 && one.items[0].index >= 118 && one.items[0].index <= 122;
    }
    assert_in_range(alarms, 0, 5);
    assert_in_range(right, 90, 100);
    assert_in_range(creeps, 60, 100);
}

TEST(sixty_runs_that_wander_rarely_have_a_step)
{
    /* Each run keeps `memory` of the level, which then moves by `move`; `noise` comes on top. */
    static const struct {
        double memory, move, noise;
    } cases[] = {{1, 0.01, 0},        {1, 0.03, 0},       {1, 0.01, 0.01},
                 {1, 0.01, 0.02},     {1, 0.005, 0.02},   {0.9, 0.013, 0},
                 {0.9, 0.009, 0.021}, {0.9, 0.013, 0.03}, {0.5, 0.026, 0}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct random random = {13};
        unsigned alarms = 0, placed = 0;

        for (int trial = 0; trial < 400; trial++) {
            double values[60], level = 0;

            for (int run = -40; run < 60; run++) {
                level = cases[i].memory * level + cases[i].move * simulated_normal(&random);
                values[run < 0 ? 0 : run] = exp(level + cases[i].noise * simulated_normal(&random));
            }
            AUTO(changes) struct changes none = changes_find(values, 60, THRESHOLD_DEFAULT);

            for (size_t run = 30; run < 60; run++)
                values[run] *= 1.3;
            AUTO(changes) struct changes one = changes_find(values, 60, THRESHOLD_DEFAULT);

            alarms += none.count > 0;
            placed += one.count == 1 && one.items[0].index == 30;
        }
        assert_in_range(alarms, 0, 20);
        assert_in_range(placed, 360, 400);
    }
}

TEST(a_step_has_its_own_size_without_the_creep_around_it)
{
    AUTO_FREE double *values = planted(60, 30, 60, 1.104);

    for (size_t i = 0; i < 60; i++)
        values[i] *= pow(1.001, (double)i);
    AUTO(changes) struct changes found = changes_find(values, 60, 0.05);

    assert_int_equal(found.count, 1);
    assert_close(found.items[0].ratio, 1.104, 0.015);
}

TEST(samples_many_times_faster_are_told_from_pauses_and_ticks)
{
    static const struct {
        double values[10];
        bool higher_is_better;
        double resolution;
        size_t fast;
    } cases[] = {
        {{750, 751, 752, 11, 754, 755, 756, 750, 751, 753}, false, 0, 1},
        {{750, 12, 752, 11, 754, 0, 756, 10, 751, 13}, false, 0, 5},
        {{75, 76, 77, 1100, 74, 75, 76, 1000, 75, 73}, true, 0, 2},
        {{75, 76, 77, 1100, 74, 75, 76, 1000, 75, 73}, false, 0, 0},
        {{1, 2, 4, 8, 16, 32, 64, 128, 256, 512}, false, 0, 0},
        {{0, 10, 10, 0, 10, 20, 10, 0, 10, 10}, false, 0, 0},
        {{1, 5, 5, 1, 6, 5, 5, 5, 6, 5}, false, 1, 0},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct short_cuts found = {0};

        short_cuts_find(cases[i].values, 10, cases[i].higher_is_better, cases[i].resolution,
                        &found);
        assert_int_equal(found.count, cases[i].fast);
    }
}

/* For two variants of 60 rounds whose first `length` are `first` and `second` times as long. */
static size_t warmup_of_pair(size_t length, double first, double second, bool higher_is_better)
{
    AUTO_FREE double *one = planted(60, 0, length, first);
    AUTO_FREE double *other = planted(60, 0, length, second);
    struct series pair[] = {{one, higher_is_better, 0}, {other, higher_is_better, 1}};
    bool settled = false;
    size_t rounds = lockstep_warmup(&(struct lockstep){pair, 2, 60}, THRESHOLD_DEFAULT, &settled);

    assert_true(settled);
    return rounds;
}

TEST(automatic_warmup_discards_neither_a_faster_start_nor_a_later_shift_of_all)
{
    assert_int_equal(warmup_of_pair(20, 1.3, 1, false), 20);
    assert_int_equal(warmup_of_pair(6, 1.3, 1.3, false), 6);
    assert_int_equal(warmup_of_pair(20, 1.3, 1.2, false), 0);
    assert_int_equal(warmup_of_pair(45, 1.3, 1.2, false), 0);
    assert_int_equal(warmup_of_pair(6, 0.7, 1, false), 0);
    assert_int_equal(warmup_of_pair(45, 0.7, 1, false), 0);
    assert_int_equal(warmup_of_pair(6, 0.7, 1, true), 6);
}

TEST(automatic_warmup_does_not_grow_with_the_variants)
{
    struct random random = {13};
    struct series variants[300];
    double values[300][12];
    bool settled = false;

    for (size_t i = 0; i < 300; i++) {
        for (size_t j = 0; j < 12; j++)
            values[i][j] = simulated_time(&random);
        variants[i] = (struct series){values[i], false, i};
    }
    assert_int_equal(lockstep_warmup(&(struct lockstep){variants, 300, 12}, 0.01, &settled), 0);
    assert_true(settled);
    for (size_t i = 0; i < 100; i++)
        values[i][0] = values[i][1] = 5;
    assert_int_equal(lockstep_warmup(&(struct lockstep){variants, 300, 12}, 0.01, &settled), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_shapes_get_their_verdicts),
        cmocka_unit_test(a_slow_start_is_placed_and_sized),
        cmocka_unit_test(a_start_within_the_threshold_is_adequate_and_still_placed),
        cmocka_unit_test(a_start_that_fills_most_of_the_series_is_unsteady),
        cmocka_unit_test(constant_zero_and_negative_series_are_steady),
        cmocka_unit_test(automatic_warmup_waits_for_the_new_level_and_spares_a_steady_series),
        cmocka_unit_test(two_modes_are_told_from_skew_and_from_a_coarse_clock),
        cmocka_unit_test(carry_over_names_the_predecessor),
        cmocka_unit_test(a_step_is_found_where_it_is_even_near_an_end),
        cmocka_unit_test(a_repaired_regression_is_two_steps_and_outliers_are_none),
        cmocka_unit_test(every_step_of_a_long_history_is_found),
        cmocka_unit_test(flat_histories_rarely_have_a_step),
        cmocka_unit_test(pauses_neither_hide_a_slow_start_nor_move_its_end),
        cmocka_unit_test(a_coarse_clock_is_neither_unsteady_nor_two_modes),
        cmocka_unit_test(close_steps_and_those_of_a_short_history_are_found),
        cmocka_unit_test(slow_weeks_and_two_modes_are_rarely_steps),
        cmocka_unit_test(a_wandering_level_has_no_steps_and_hides_no_real_one),
        cmocka_unit_test(sixty_runs_that_wander_rarely_have_a_step),
        cmocka_unit_test(a_step_has_its_own_size_without_the_creep_around_it),
        cmocka_unit_test(samples_many_times_faster_are_told_from_pauses_and_ticks),
        cmocka_unit_test(automatic_warmup_discards_neither_a_faster_start_nor_a_later_shift_of_all),
        cmocka_unit_test(automatic_warmup_does_not_grow_with_the_variants),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
