/* How often rankings and exponents are wrong. */
#include "tests/unit/support/unit.h"

#include <math.h>

#include "auditor/analysis/ranking/scaling.h"
#include "auditor/analysis/run/analysis.h"
#include "auditor/stats/interval.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/unit/support/simulated.h"

enum {
    TRIALS = 200,
    COMMANDS = 3,
    SIZES = 4,
    ROUNDS = 12,
};

/* Every command takes n^1.5, and the last `factor` times that. */
static struct run *scan(struct random *random, double factor)
{
    struct run *run = run_new(KIND_RUN);

    run->order = ORDER_INTERLEAVED;
    for (int size = 0, n = 10; size < SIZES; size++, n *= 10) {
        for (int command = 0; command < COMMANDS; command++) {
            struct benchmark *benchmark =
                run_benchmark(run, label_printf("%d %d", command, n).text);
            struct metric *wall = benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false);
            const double level = pow(n, 1.5) * (command == COMMANDS - 1 ? factor : 1);

            pairs_set(&benchmark->parameters, "n", label_printf("%d", n).text);
            text_set(&run_add_variant_of(run, benchmark)->command_name,
                     label_printf("%d {n}", command).text);
            for (uint32_t round = 0; round < ROUNDS; round++)
                metric_add(wall, level * exp(0.05 * simulated_normal(random)), round, 0);
        }
    }
    run_analyse(run);
    return run;
}

TEST(equal_commands_tie_and_their_exponent_is_covered)
{
    struct random random = {1};
    size_t parted = 0, crossed = 0, missed = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        SCOPED(run) run = scan(&random, 1);
        AUTO(grid) struct grid grid = grid_of(run);
        AUTO(scalings) struct scalings scalings = scalings_of(&grid);
        bool any = false;

        assert_int_equal(run->judgement.ranking_count, SIZES);
        assert_int_equal(scalings.count, COMMANDS);
        for (size_t i = 0; i < SIZES; i++)
            any |= run->judgement.rankings[i].order[COMMANDS - 1].place > 1;
        parted += any;
        crossed += run->judgement.crossing_count > 0;
        missed += fabs(scalings.items[0].exponent.center - 1.5) >
                  scalings.items[0].exponent.high - scalings.items[0].exponent.center;
    }
    print_message("of %d: %zu parted, %zu crossed, %zu missed\n", TRIALS, parted, crossed, missed);
    assert_in_range(parted, 0, TRIALS * 8 / 100);
    assert_in_range(crossed, 0, TRIALS / 100);
    assert_in_range(missed, 0, TRIALS * 5 / 100);
}

TEST(a_faster_command_wins_at_every_size)
{
    struct random random = {2};
    SCOPED(run) run = scan(&random, 0.8);

    assert_int_equal(run->judgement.ranking_count, SIZES);
    for (size_t i = 0; i < SIZES; i++) {
        assert_true(ranking_has_winner(&run->judgement.rankings[i]));
        assert_int_equal(run->judgement.rankings[i].order[0].position, (i + 1) * COMMANDS - 1);
    }
}

/* The residuals' squares sum to 0.7, x's to 5, and t is 4.30265 for 2 degrees. */
TEST(a_slope_s_interval_is_the_wider_of_scatter_and_error)
{
    const double x[] = {0, 1, 2, 3};
    const struct estimate scattered[] = {{0, 0, 0}, {1, 0, 0}, {1, 0, 0}, {3, 0, 0}};
    const struct estimate unsure[] = {
        {0, 5, INFINITY}, {1, 5, INFINITY}, {2, 5, INFINITY}, {3, 5, INFINITY}};
    const struct interval first = slope_of(x, scattered, 4, 0.05);
    const struct interval second = slope_of(x, unsure, 4, 0.05);

    assert_true(fabs(first.center - 0.9) < 1e-12);
    assert_true(fabs(first.high - 0.9 - 4.30265 * sqrt(0.7 / 2 / 5)) < 1e-4);
    assert_true(fabs(second.high - 1 - 1.95996) < 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_commands_tie_and_their_exponent_is_covered),
        cmocka_unit_test(a_faster_command_wins_at_every_size),
        cmocka_unit_test(a_slope_s_interval_is_the_wider_of_scatter_and_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
