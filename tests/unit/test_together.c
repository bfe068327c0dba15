/* The guards of --order together, on made-up samples. */
#include <string.h>

#include "auditor/analysis/run/analysis.h"
#include "core/base/random.h"
#include "core/base/units.h"
#include "tests/unit/support/judged.h"
#include "tests/unit/support/unit.h"

/* A variant, as multiples of 100 ms. */
struct behaviour {
    double cpu, wall, together;
};

#define BUSY ((struct behaviour){1, 1, 1.05})

/* Every fifth round is ordinary. The machine's speed varies by `noise` between moments. */
static struct run *race(const struct behaviour *variants, size_t count, double noise)
{
    struct run *run = run_new(KIND_RUN);
    struct random random = {1};
    uint32_t sequence = 0;

    run->order = ORDER_TOGETHER;
    for (size_t i = 0; i < count; i++)
        run_add_variant_of(run, run_add_benchmark(run, "job"));
    for (uint32_t round = 0; round < 25; round++) {
        for (size_t i = round % 5 ? 1 : 0; i < count; i++, sequence++) {
            const double speed = 1e8 * (1 + noise * random_unit(&random));

            for (size_t side = 0; side < (round % 5 ? 2 : 1); side++) {
                struct benchmark *benchmark = run->benchmarks[side ? 0 : i];
                const struct behaviour *behaviour = &variants[side ? 0 : i];
                const uint32_t process = (uint32_t)benchmark->execution_count;

                *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
                    (struct execution){.sequence = sequence, .round = round, .together = round % 5};
                if (round % 5) {
                    metric_add(benchmark_metric(benchmark, METRIC_CPU_TOGETHER, UNIT_NS, false),
                               speed * behaviour->together, process, 0);
                    continue;
                }
                metric_add(benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false),
                           speed * behaviour->wall, process, 0);
                metric_add(benchmark_metric(benchmark, METRIC_CPU, UNIT_NS, false),
                           speed * behaviour->cpu, process, 0);
            }
        }
    }
    run_analyse(run);
    return run;
}

TEST(each_candidate_is_paired_with_the_base_that_ran_beside_it)
{
    SCOPED(run) run = race((struct behaviour[]){BUSY, {1.02, 1.02, 1.071}, BUSY}, 3, 0.1);
    const struct comparison *slower = run->judgement.comparisons.items;

    assert_string_equal(slower->metric, METRIC_CPU_TOGETHER);
    assert_close(slower->ratio.low, 1.02, 1e-9);
    assert_int_equal(slower->verdict, VERDICT_WORSE);
    assert_string_equal(slower[1].metric, METRIC_WALL);
    assert_int_equal(slower[2].verdict, VERDICT_SAME);
    /* The two wall times are widened for all four comparisons. */
    assert_close(slower[1].confidence, 1 - 0.05 / 4, 1e-12);
}

TEST(by_wall_is_by_wall)
{
    SCOPED(run) run = race((struct behaviour[]){BUSY, BUSY}, 2, 0.1);

    assert_string_equal(run->benchmarks[1]->judged_by, METRIC_CPU_TOGETHER);
    run->criteria.by = xstrdup(METRIC_WALL);
    run_analyse(run);
    assert_string_equal(run->judgement.comparisons.items->metric, METRIC_WALL);
    assert_string_equal(run->benchmarks[1]->judged_by, METRIC_WALL);
}

/* The machine has two speeds, 1.7 times apart, and the ordinary rounds happened on the fast one. */
TEST(a_guard_needs_evidence)
{
    SCOPED(run) run = race((struct behaviour[]){BUSY, BUSY}, 2, 0);

    for (size_t i = 0; i < 2; i++) {
        struct metric *shared = benchmark_find_metric(run->benchmarks[i], METRIC_CPU_TOGETHER);

        for (size_t j = 0; j < shared->count; j++)
            shared->samples[j].value *= j % 3 ? 1.7 : 1;
    }
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.items->evidence, EVIDENCE_TOGETHER);
}

TEST(one_long_wait_is_no_obstacle_but_is_not_ruled_out)
{
    SCOPED(run) run = race((struct behaviour[]){BUSY, BUSY}, 2, 0.1);

    run->benchmarks[1]->executions[7].waited_ppm = 5000000;
    run_analyse(run);

    const struct comparison *found = run->judgement.comparisons.items;
    assert_int_equal(found->evidence, EVIDENCE_TOGETHER);
    assert_int_equal(found->verdict, VERDICT_INCONCLUSIVE);
    /* Their mean is 0.2, and so is its standard error; Student's factor for 24 degrees. */
    assert_close(found->loss_bound, 0.2 + 2.0639 * 0.2, 1e-4);
}

TEST(a_wait_is_not_blamed_on_the_digits_that_were_printed)
{
    SCOPED(run) run = race((struct behaviour[]){BUSY, BUSY}, 2, 0);

    for (size_t i = 0; i < 2; i++)
        benchmark_find_metric(run->benchmarks[i], METRIC_CPU_TOGETHER)->resolution = 1e4;
    run->benchmarks[1]->executions[7].waited_ppm = 5000000;
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.items->verdict, VERDICT_INCONCLUSIVE);
    assert_int_not_equal(run->judgement.comparisons.items->remedy.kind, REMEDY_DIGITS);
}

TEST(the_ordinary_rounds_decide_where_cpu_time_could_hide_a_loss)
{
    const struct {
        struct behaviour variants[2];
        double noise;
        const char *cause;
    } cases[] = {
        {{BUSY, {1, 2, 1.05}}, 0.1, "the candidate waits for 50%"},
        {{BUSY, {1, 1.02, 1.05}}, 0.1, "the candidate spends more of its time off the CPU"},
        {{{1, 0.5, 1.05}, BUSY}, 0.1, "the base uses more than one CPU"},
        {{{1, 0.97, 1.05}, BUSY}, 0.1, "the candidate spends more"},
        {{{1, 1, 3}, {1, 1, 3}}, 0.1, "3.0 times slower"},
        {{{1, 1, 1.4}, {1.35, 1.35, 1.4}}, 0.1, "slows one more than the other"},
        {{{1, 1, 1.1}, {1.05, 1.05, 1.1}}, 0.005, "times in turn contradict"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(run) run = race(cases[i].variants, 2, cases[i].noise);

        assert_string_equal(run->judgement.comparisons.items->metric, METRIC_WALL);
        assert_contains(reason_of(run->judgement.comparisons.items).text, cases[i].cause);
        assert_int_not_equal(run->judgement.comparisons.items->verdict, VERDICT_SAME);
    }
}

TEST(an_inconclusive_race_suggests_it_only_for_busy_commands)
{
    for (int wall = 1; wall <= 2; wall++) {
        SCOPED(run) run = race((struct behaviour[]){{1, wall, 1}, {1, wall, 1}}, 2, 0.5);

        run->order = ORDER_INTERLEAVED;
        run_analyse(run);
        assert_int_equal(strstr(reason_of(run->judgement.comparisons.items).text, "together") !=
                             NULL,
                         wall == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_candidate_is_paired_with_the_base_that_ran_beside_it),
        cmocka_unit_test(by_wall_is_by_wall),
        cmocka_unit_test(a_guard_needs_evidence),
        cmocka_unit_test(one_long_wait_is_no_obstacle_but_is_not_ruled_out),
        cmocka_unit_test(a_wait_is_not_blamed_on_the_digits_that_were_printed),
        cmocka_unit_test(the_ordinary_rounds_decide_where_cpu_time_could_hide_a_loss),
        cmocka_unit_test(an_inconclusive_race_suggests_it_only_for_busy_commands),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
