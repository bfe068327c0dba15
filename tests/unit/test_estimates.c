/* The expected values come from SciPy and NumPy. */
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/ranks.h"
#include "auditor/stats/summary.h"
#include "tests/unit/support/simulated.h"
#include "tests/unit/support/unit.h"

static const double twelve[] = {12.1, 9.8,  11.4, 10.3, 15.9, 10.9,
                                9.1,  10.1, 11.8, 10.6, 13.2, 9.9};
static const double five[] = {11.9, 13.4, 12.2, 14.8, 12.9};

TEST(normal_and_student_match_scipy)
{
    assert_close(normal_critical(0.05), 1.9599639845400545, 1e-10);
    assert_close(normal_critical(1e-6), 4.891638475698591, 1e-10);
    assert_close(normal_p(-3), 0.0026997960632601866, 1e-15);
    assert_close(student_critical(0.05, 1), 12.706204736432102, 1e-8);
    assert_close(student_critical(0.05, 4), 2.7764451051977996, 1e-8);
    assert_close(student_critical(0.01, 2.5), 7.163728134021242, 1e-7);
    assert_close(student_critical(0.0001, 9), 6.593682585486502, 1e-7);
    assert_close(student_critical(0.05, 1000), 1.9623390808264078, 1e-8);
    assert_close(student_critical(0.05, 999999), 1.9599663568164793, 1e-7);
    assert_close(student_p(2.1, 7.3), 0.07224671342485328, 1e-12);
}

TEST(discrete_distributions_match_scipy)
{
    assert_close(binomial_cdf(3, 20, 0.5), 0.0012884140014648438, 1e-14);
    assert_close(binomial_cdf(985, 1000, 0.99), 0.0824123195160892, 1e-10);
    assert_close(binomial_cdf(499000, 1000000, 0.5), 0.022804149932694757, 1e-8);
    assert_int_equal(signed_rank_critical(0.05, 5), 0);
    assert_int_equal(signed_rank_critical(0.05, 6), 1);
    assert_int_equal(signed_rank_critical(0.05, 10), 9);
    assert_int_equal(signed_rank_critical(0.01, 30), 110);
    assert_in_range(signed_rank_critical(0.05, 100), 1955, 1956);
}

TEST(summary_matches_numpy)
{
    struct summary summary = values_summary(twelve, 12);

    assert_close(summary.median, 10.75, 1e-12);
    assert_close(summary.median_low, 9.9, 0);
    assert_close(summary.median_high, 12.1, 0);
    assert_close(summary.mean, 11.258333333333333, 1e-12);
    assert_close(summary.stddev, 1.8534774851286397, 1e-12);
    assert_close(summary.mad, 0.9, 1e-12);
    assert_close(summary.min, 9.1, 0);
    assert_close(summary.max, 15.9, 0);
    assert_close(values_quantile(twelve, 12, 0.9), 13.09, 1e-12);
}

TEST(what_too_few_samples_cannot_tell_is_unknown)
{
    assert_true(isnan(values_summary(twelve, 12).p95));
    assert_true(isnan(values_summary(five, 5).median_low));
    assert_true(isnan(values_summary(five, 1).stddev));
    assert_true(isnan(values_summary(five, 0).median));
    assert_true(quantile_is_reached(0.99, 100) && !quantile_is_reached(0.99, 99));
    assert_false(interval_is_bounded(statistic_interval(STATISTIC_MEDIAN, five, 5)));

    const struct interval median = statistic_interval(STATISTIC_MEDIAN, twelve, 12);
    assert_close(median.center, 10.75, 1e-12);
    assert_close(median.high - median.low, 2.2, 1e-12);
}

TEST(percentile_bounds_are_the_binomial_order_statistics)
{
    double sorted[1000], low, high;

    for (int i = 0; i < 1000; i++)
        sorted[i] = i + 1;
    assert_true(sorted_quantile_bounds(sorted, 1000, 0.99, ALPHA, &low, &high));
    assert_close(low, 983, 0);
    assert_close(high, 997, 0);
    assert_false(sorted_quantile_bounds(sorted, 100, 0.99, ALPHA, &low, &high));
    assert_close(high, 100, 0);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(sorting_and_selection_agree_with_qsort)
{
    struct random random = {1};

    for (size_t count = 1; count < 5000; count = 2 * count + count % 3) {
        AUTO_FREE double *values = xcalloc(count, sizeof *values);

        for (size_t i = 0; i < count; i++)
            values[i] =
                i % 2 ? round(3 * simulated_normal(&random)) : tan(3 * random_unit(&random));
        AUTO_FREE double *sorted = values_sorted(values, count);
        double median = values_median(values, count), p90 = values_quantile(values, count, 0.9);

        qsort(values, count, sizeof *values, ascending);
        for (size_t i = 0; i < count; i++)
            assert_close(sorted[i], values[i], 0);
        assert_close(median, sorted_quantile(values, count, 0.5), 0);
        assert_close(p90, sorted_quantile(values, count, 0.9), 0);
    }
}

TEST(student_and_welch_intervals_match_scipy)
{
    struct estimate first = estimate_mean(twelve, 12), second = estimate_mean(five, 5);
    struct estimate change = estimate_difference(&first, &second);

    assert_close(interval_student(&first, ALPHA).low, 10.080689923137419, 1e-8);
    assert_close(interval_student(&first, ALPHA).high, 12.435976743529247, 1e-8);
    assert_close(change.freedom, 12.201978180128084, 1e-9);
    assert_close(interval_student(&change, ALPHA).high, 1.781666666666668 + 1.6112485738391495,
                 1e-8);
}

TEST(signed_rank_interval_inverts_wilcoxons_test)
{
    struct interval found = interval_paired(twelve, 12, ALPHA);

    assert_close(found.center, 10.975, 1e-12);
    assert_close(found.low, 10.1, 1e-12);
    assert_close(found.high, 12.5, 1e-12);
    assert_false(interval_signed_rank(twelve, 12, 1e-4, &found));
    assert_true(interval_paired(twelve, 12, 1e-4).low < 9.1);
}

TEST(hodges_lehmann_equals_listing_every_pair)
{
    struct random random = {2};

    for (size_t count = 6; count < 130; count += 7) {
        double values[130], means[130 * 131 / 2];
        size_t pairs = 0, outside = signed_rank_critical(ALPHA, count);
        struct interval found;

        for (size_t i = 0; i < count; i++) {
            values[i] = simulated_normal(&random);
            values[i] = count % 2 ? round(2 * values[i]) : values[i];
            for (size_t j = 0; j <= i; j++)
                means[pairs++] = (values[i] + values[j]) / 2;
        }
        qsort(means, pairs, sizeof *means, ascending);
        assert_true(interval_signed_rank(values, count, ALPHA, &found));
        assert_close(found.center, sorted_quantile(means, pairs, 0.5), 1e-15);
        assert_close(found.low, means[outside - 1], 0);
        assert_close(found.high, means[pairs - outside], 0);
    }
}

TEST(hodges_lehmann_handles_more_pairs_than_memory_could_hold)
{
    const size_t count = 200000;
    AUTO_FREE double *values = xcalloc(count, sizeof *values);

    for (size_t i = 0; i < count; i++)
        values[i] = (double)(i * 7919 % count);
    assert_close(interval_paired(values, count, ALPHA).center, (double)(count - 1) / 2, 0);
}

TEST(rank_sum_matches_scipy_with_ties_and_is_exact_at_the_extreme)
{
    const double tied[] = {1, 2, 2, 3, 5, 5, 7, 4, 3, 5, 6, 6, 8, 9, 2, 7, 7};
    AUTO(ranks) struct ranks ranks = ranks_of(tied, ARRAY_LEN(tied));
    AUTO(ranks) struct ranks distinct = ranks_of(twelve, 12);

    assert_close(normal_p(ranks_sum_z(&ranks, 8 * values_mean(ranks.items, 8), 8)),
                 0.046617792466477015, 1e-12);
    assert_close(exp(ranks_sum_log_p(&distinct, 10 + 11 + 12, 3)), 2.0 / 220, 1e-12);
}

TEST(median_intervals_cover_a_skewed_distribution)
{
    struct random random = {3};
    unsigned covered = 0;

    for (int trial = 0; trial < 1000; trial++) {
        double values[40];

        for (size_t i = 0; i < ARRAY_LEN(values); i++)
            values[i] = -log(random_unit(&random));
        struct summary summary = values_summary(values, ARRAY_LEN(values));

        covered += summary.median_low <= M_LN2 && M_LN2 <= summary.median_high;
    }
    assert_in_range(covered, 945, 980);
}

/* The pooled variance within the strata is 20 / 4, and each stratum weighs a quarter. */
TEST(differences_between_strata_add_nothing_to_the_error)
{
    const double values[] = {1, 3, 10, 14, 100, 102, 1000, 1004};
    const size_t strata[] = {0, 0, 1, 1, 2, 2, 3, 3};
    const struct estimate found = estimate_stratified(values, strata, 8, 4);

    assert_close(found.center, (2 + 12 + 101 + 1002) / 4.0, 1e-12);
    assert_close(found.variance, 20.0 / 4 / 8, 1e-12);
    assert_close(found.freedom, 4, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differences_between_strata_add_nothing_to_the_error),
        cmocka_unit_test(normal_and_student_match_scipy),
        cmocka_unit_test(discrete_distributions_match_scipy),
        cmocka_unit_test(summary_matches_numpy),
        cmocka_unit_test(what_too_few_samples_cannot_tell_is_unknown),
        cmocka_unit_test(percentile_bounds_are_the_binomial_order_statistics),
        cmocka_unit_test(sorting_and_selection_agree_with_qsort),
        cmocka_unit_test(student_and_welch_intervals_match_scipy),
        cmocka_unit_test(signed_rank_interval_inverts_wilcoxons_test),
        cmocka_unit_test(hodges_lehmann_equals_listing_every_pair),
        cmocka_unit_test(hodges_lehmann_handles_more_pairs_than_memory_could_hold),
        cmocka_unit_test(rank_sum_matches_scipy_with_ties_and_is_exact_at_the_extreme),
        cmocka_unit_test(median_intervals_cover_a_skewed_distribution),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
