#include <stdio.h>

#include "auditor/analysis/run/analysis.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "tests/unit/support/judged.h"
#include "tests/unit/support/simulated.h"
#include "tests/unit/support/unit.h"

/* Within 0.5% of `level` times the shape. */
static void add_samples(struct metric *metric, size_t processes, size_t iterations, double level,
                        simulated_shape *shape)
{
    struct random random = {(uint64_t)level};

    for (uint32_t process = 0; process < processes; process++) {
        for (size_t i = 0; i < iterations; i++) {
            double factor = iterations > 1 ? shape(i, iterations) : shape(process, processes);

            metric_add(metric, level * factor * (0.995 + 0.01 * random_unit(&random)), process, 0);
        }
    }
}

static struct benchmark *add_timed(struct run *run, const char *name, size_t processes,
                                   size_t iterations, double level, simulated_shape *shape)
{
    struct benchmark *benchmark = run_benchmark(run, name);

    add_samples(benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false), processes, iterations,
                level, shape);
    return benchmark;
}

static struct run *race(enum run_order order, size_t rounds, double candidate_level)
{
    struct run *run = run_new(KIND_RUN);

    run->order = order;
    run_add_variant_of(run, add_timed(run, "old", rounds, 1, 10000, shape_flat));
    run_add_variant_of(run, add_timed(run, "new", rounds, 1, candidate_level, shape_flat));
    return run;
}

/* Leaves the answer in the run. */
static enum gate_outcome gate_run(struct run *run)
{
    run->criteria.gated = true;
    run_analyse(run);
    return gate_outcome(&run->judgement.gate);
}

static void analyse_by(struct run *run, const char *by)
{
    text_set(&run->criteria.by, by);
    run_analyse(run);
}

static const struct finding *warning(const struct run *run, const char *id)
{
    const struct finding *finding = findings_find(&run->findings, id);

    assert_non_null(finding);
    assert_int_equal(finding->status, FINDING_WARN);
    return finding;
}

TEST(the_order_decides_the_evidence)
{
    SCOPED(run) interleaved = race(ORDER_INTERLEAVED, 20, 11000);
    SCOPED(run) sequential = race(ORDER_SEQUENTIAL, 20, 11000);
    SCOPED(run) unrelated = run_new(KIND_IMPORT);
    SCOPED(run) blocks = race(ORDER_BLOCKS, 20, 11000);

    for (size_t i = 0; i < 2; i++)
        for (uint32_t j = 0; j < 20; j++)
            *ARRAY_PUSH(blocks->benchmarks[i]->executions, blocks->benchmarks[i]->execution_count) =
                (struct execution){.block = j / 4};
    run_analyse(interleaved);
    facts_set_text(sequential->facts, FACT_SYSTEM_HYPERVISOR, "none");
    run_analyse(sequential);
    add_timed(unrelated, "parse", 20, 1, 10000, shape_flat);
    add_timed(unrelated, "emit", 20, 1, 11000, shape_flat);
    run_analyse(unrelated);
    run_analyse(blocks);
    assert_string_equal(reason_of(&interleaved->judgement.comparisons.items[0]).text,
                        "20 interleaved rounds");
    assert_string_equal(reason_of(&sequential->judgement.comparisons.items[0]).text,
                        "20 processes a side (the values are geometric means)");
    assert_string_equal(reason_of(&blocks->judgement.comparisons.items[0]).text,
                        "5 shuffled blocks");
    assert_int_equal(blocks->judgement.comparisons.items[0].verdict, VERDICT_WORSE);
    assert_int_equal(unrelated->judgement.comparisons.count, 0);
    assert_int_equal(gate_run(unrelated), GATE_UNDECIDED);
    assert_int_equal(gate_run(interleaved), GATE_FAIL);
}

TEST(more_variants_widen_each_interval)
{
    SCOPED(run) run = race(ORDER_INTERLEAVED, 8, 11000);

    run_analyse(run);
    double alone = run->judgement.comparisons.items[0].ratio.high;

    run_add_variant_of(run, add_timed(run, "third", 8, 1, 12000, shape_flat));
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.count, 2);
    assert_true(run->judgement.comparisons.items[0].ratio.high > alone);
}

TEST(a_harness_s_benchmarks_match_by_their_own_names)
{
    SCOPED(run) run = run_new(KIND_WRAP);
    const char *names[] = {"parse 1", "emit 1", "parse 2", "emit 2"};

    run->order = ORDER_INTERLEAVED;
    run_add_variant(run, "1");
    run_add_variant(run, "2");
    for (size_t i = 0; i < 4; i++) {
        struct benchmark *benchmark = add_timed(run, names[i], 5, 3, 5000, shape_flat);

        benchmark->own_name = xstrdup(i % 2 ? "emit" : "parse");
        benchmark->variant = run->variants[i / 2];
    }
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.count, 2);
    assert_string_equal(run->judgement.comparisons.items[0].benchmark, "parse");
    assert_string_equal(run->judgement.comparisons.items[1].base, "emit 1");
    assert_string_equal(run->judgement.comparisons.items[1].candidate, "emit 2");
}

/* Two benchmarks in each variant, over five rounds. */
static struct run *wrapped(size_t variants)
{
    struct run *run = run_new(KIND_WRAP);

    run->order = variants > 1 ? ORDER_INTERLEAVED : ORDER_NONE;
    for (size_t i = 0; i < variants; i++)
        run_add_variant(run, label_printf("%zu", i).text);
    for (size_t i = 0; i < 2 * variants; i++) {
        struct benchmark *benchmark =
            add_timed(run, label_printf("b%zu", i).text, 5, 1, 5000, shape_flat);

        benchmark->own_name = xstrdup(i % 2 ? "emit" : "parse");
        benchmark->variant = run->variants[i / 2];
        for (uint32_t round = 0; round < 5; round++)
            *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
                (struct execution){.round = round};
    }
    return run;
}

TEST(two_copies_of_a_run_keep_the_rounds_of_its_harness)
{
    SCOPED(run) base = wrapped(1);
    SCOPED(run) candidate = wrapped(1);
    AUTO(judgement) struct judgement judgement = {0};

    snprintf(candidate->id, sizeof candidate->id, "%s", base->id);
    run_remove_benchmark(base, 1);
    run_remove_benchmark(candidate, 0);
    assert_int_equal(judge_runs(NULL, &(struct runs){&base, 1}, &(struct runs){&candidate, 1},
                                &CRITERIA_DEFAULT, &judgement, NULL),
                     0);
    assert_int_equal(judgement.comparisons.items[0].evidence, EVIDENCE_ROUNDS);
}

TEST(too_few_digits_leave_the_geometric_mean_open)
{
    SCOPED(run) run = wrapped(2);

    run_analyse(run);
    assert_int_equal(run->judgement.geomean.verdict, VERDICT_SAME);
    for (size_t i = 0; i < run->benchmark_count; i++)
        run->benchmarks[i]->metrics[0]->resolution = 1000;
    run_analyse(run);
    assert_int_equal(run->judgement.geomean.verdict, VERDICT_INCONCLUSIVE);
}

TEST(unread_figures_stop_a_gate_at_a_stricter_level_too)
{
    SCOPED(run) run = race(ORDER_INTERLEAVED, 20, 10000);

    assert_int_equal(gate_run(run), GATE_PASS);
    findings_add(&run->findings, "run.unrecognised", FINDING_FAIL, "unread", NULL, NULL);
    assert_int_equal(gate_run(run), GATE_UNDECIDED);
}

TEST(a_failure_is_never_ranked)
{
    SCOPED(run) run = race(ORDER_INTERLEAVED, 20, 100);

    run->benchmarks[1]->failed = 1;
    run_benchmark(run, "never started")->failed = 1;
    run_add_variant_of(run, run->benchmarks[2]);
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(run->judgement.comparisons.items[i].verdict, VERDICT_INCONCLUSIVE);
        assert_true(isnan(run->judgement.comparisons.items[i].ratio.center));
    }
    assert_int_equal(gate_run(run), GATE_UNDECIDED);
}

TEST(only_the_primary_or_chosen_metric_gates)
{
    SCOPED(run) run = race(ORDER_INTERLEAVED, 20, 10001);

    for (size_t i = 0; i < 2; i++) {
        add_samples(benchmark_metric(run->benchmarks[i], METRIC_USER, UNIT_NS, false), 20, 1, 900,
                    shape_flat);
        add_samples(benchmark_metric(run->benchmarks[i], METRIC_MAX_RSS, UNIT_BYTE, false), 20, 1,
                    i ? 2e6 : 1e6, shape_flat);
    }
    run_analyse(run);
    assert_int_equal(run->judgement.comparisons.count, 2);
    assert_int_equal(run->judgement.comparisons.items[0].verdict, VERDICT_SAME);
    assert_string_equal(run->judgement.comparisons.items[1].metric, METRIC_MAX_RSS);
    assert_int_equal(run->judgement.comparisons.items[1].verdict, VERDICT_WORSE);
    assert_int_equal(gate_run(run), GATE_PASS);
    analyse_by(run, "max_rss:mean");
    assert_int_equal(run->judgement.comparisons.count, 1);
    assert_contains(gate_reason_of(&run->judgement).text, "max_rss:mean +100%");
    analyse_by(run, "joules");
    assert_int_equal(gate_run(run), GATE_UNDECIDED);
}

TEST(too_little_warmup_says_how_much_is_needed)
{
    SCOPED(run) run = run_new(KIND_RUN);
    struct benchmark *job = add_timed(run, "job", 48, 1, 1e6, shape_cold);

    findings_add(&run->findings, "cpu.turbo", FINDING_WARN, "on", NULL, NULL);
    for (size_t i = 0; i < 3; i++)
        job->metrics[0]->samples[i].flags = SAMPLE_WARMUP;
    run_analyse(run);
    run_analyse(run);
    assert_int_equal(job->metrics[0]->summary.n, 45);
    assert_int_equal(job->warmup.verdict, WARMUP_INADEQUATE);
    assert_int_equal(job->warmup.steady_from, 5);
    assert_int_equal(job->warmup.needed, 8);
    assert_contains(warning(run, "run.warmup")->fix, "`-w 8`");
    assert_int_equal(run->findings.count, 2);
}

TEST(processes_are_judged_one_by_one)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct benchmark *forks = add_timed(run, "forks", 3, 60, 1e6, shape_cold);
    struct benchmark *brief = add_timed(run, "brief", 5, 5, 1e6, shape_flat);

    for (size_t i = 0; i < 60; i++)
        metric_add(forks->metrics[0], 1e6, 3, 0);
    run_analyse(run);
    assert_int_equal(forks->warmup.verdict, WARMUP_INADEQUATE);
    assert_int_equal(forks->warmup.steady_from, 10);
    assert_contains(warning(run, "run.warmup")->summary, "3 such processes, out of 4");
    assert_int_equal(brief->warmup.verdict, WARMUP_UNKNOWN);
}

TEST(a_fast_benchmark_needs_a_thousand_declared_iterations)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct benchmark *fast = add_timed(run, "fast", 1, 20, 50, shape_flat);

    add_timed(run, "slow", 1, 20, 5000, shape_flat)->warmup.declared_iterations = 5;
    fast->warmup.declared_iterations = 1000;
    run_analyse(run);
    assert_int_equal(findings_worst(&run->findings), FINDING_PASS);
    fast->warmup.declared_iterations = 999;
    run_analyse(run);
    assert_string_equal(warning(run, "run.warmup")->benchmark, "fast");
}

TEST(drift_between_processes_and_two_modes_are_flagged)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct metric *heating = add_timed(run, "heating", 8, 20, 1e6, shape_flat)->metrics[0];
    struct metric *split = add_timed(run, "split", 60, 1, 1e6, shape_flat)->metrics[0];

    for (size_t i = 0; i < heating->count; i++)
        heating->samples[i].value *= 1 + 0.02 * heating->samples[i].process;
    for (size_t i = 1; i < split->count; i += 3)
        split->samples[i].value *= 1.5;
    run_analyse(run);
    assert_string_equal(warning(run, "run.drift")->benchmark, "heating");
    assert_contains(warning(run, "run.two_modes")->summary, "33% near 1.5");
}

TEST(an_effect_of_the_predecessor_is_flagged)
{
    SCOPED(run) run = race(ORDER_INTERLEAVED, 60, 20000);
    struct random random = {1};
    size_t previous = 0;

    for (uint32_t round = 0; round < 60; round++) {
        size_t first = random_below(&random, 2);

        for (uint32_t turn = 0; turn < 2; turn++) {
            struct benchmark *now = run->benchmarks[first ^ turn];

            *ARRAY_PUSH(now->executions, now->execution_count) =
                (struct execution){.sequence = 2 * round + turn, .round = round};
            if (previous == 1 && now == run->benchmarks[0])
                now->metrics[0]->samples[round].value *= 1.03;
            previous = first ^ turn;
        }
    }
    run_analyse(run);
    assert_string_equal(warning(run, "run.carry_over")->benchmark, "old");
    assert_contains(warning(run, "run.carry_over")->summary, "after a run of `new`");
}

static void add_odd_samples(struct random *random, struct benchmark *benchmark)
{
    static const double pool[] = {1, 2, 0, 1.5, -1, 5e-324, 1e-300, 1.7e308, -1.7e308};
    struct metric *metric = benchmark_metric(benchmark, METRIC_WALL, UNIT_COUNT, false);
    size_t kinds = 1 + random_below(random, ARRAY_LEN(pool)), count = random_below(random, 60);
    size_t per_process = random_below(random, 2) ? 1 : 1 + random_below(random, 30);

    for (size_t i = 0; i < count; i++)
        metric_add(metric, pool[random_below(random, kinds)], (uint32_t)(i / per_process),
                   random_below(random, 9) ? 0 : SAMPLE_WARMUP);
}

TEST(any_finite_samples_give_an_ordered_interval_or_none)
{
    static const char *const measures[] = {NULL, "mean", "p90"};
    struct random random = {2};

    for (size_t trial = 0; trial < 600; trial++) {
        SCOPED(run) run = run_new(KIND_RUN);

        run->order = (enum run_order)(ORDER_INTERLEAVED + random_below(&random, 3));
        add_odd_samples(&random, run_benchmark(run, "a"));
        add_odd_samples(&random, run_benchmark(run, "b"));
        run_add_variant_of(run, run->benchmarks[0]);
        run_add_variant_of(run, run->benchmarks[1]);
        analyse_by(run, measures[trial % 3]);
        const struct comparison *found = run->judgement.comparisons.items;

        assert_non_null(reason_of(found).text);
        assert_false(isinf(found->ratio.center) || isinf(found->ratio.low) ||
                     isinf(found->ratio.high));
        assert_false(found->ratio.low > found->ratio.center ||
                     found->ratio.center > found->ratio.high);
    }
}

TEST(a_benchmark_that_mostly_never_settles_has_no_settling_point)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct benchmark *benchmark = add_timed(run, "job", 2, 50, 1000, shape_drifting);

    for (int i = 0; i < 50; i++)
        metric_add(benchmark->metrics[0], 1000, 2, 0);
    run_analyse(run);
    assert_int_equal(benchmark->warmup.verdict, WARMUP_UNSTEADY);
    assert_int_equal(benchmark->warmup.steady_from, -1);
}

TEST(a_start_above_a_level_of_zero_is_told_without_percentages)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct metric *faults = benchmark_metric(run_benchmark(run, "job"), "n", UNIT_COUNT, false);

    for (int i = 0; i < 50; i++)
        metric_add(faults, i < 6 ? 40 : 0, 0, 0);
    run_analyse(run);
    assert_contains(warning(run, "run.warmup")->summary, "6 of 50 iterations differ from the rest");
}

TEST(the_interval_of_a_median_counts_processes)
{
    static const double levels[] = {100, 120, 121, 122, 160, 121.5};
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct metric *metric = benchmark_metric(run_benchmark(run, "job"), "t", UNIT_NS, false);

    for (uint32_t process = 0; process < ARRAY_LEN(levels); process++) {
        for (int i = -25; i <= 25; i++)
            metric_add(metric, levels[process] + i / 100.0, process, 0);
        run_analyse(run);
        if (process == 4) {
            assert_close(metric->summary.median_low, 100.0, 0.1);
            assert_close(metric->summary.median_high, 151.7, 0.1);
        }
    }
    assert_close(metric->summary.median_low, 100, 0);
    assert_close(metric->summary.median_high, 160, 0);
}

static double shape_fast_start(size_t i, size_t count)
{
    return 1 / shape_cold(i, count);
}

TEST(a_faster_start_is_a_shift_and_no_lack_of_warmup)
{
    SCOPED(run) run = run_new(KIND_RUN);
    struct benchmark *job = add_timed(run, "job", 48, 1, 1e6, shape_fast_start);

    run_analyse(run);
    assert_int_equal(job->warmup.verdict, WARMUP_ADEQUATE);
    assert_contains(warning(run, "run.drift")->summary, "the first 8 of 48 samples read -1");
    assert_int_equal(findings_count(&run->findings, FINDING_WARN), 1);
    job->metrics[0]->higher_is_better = true;
    run_analyse(run);
    assert_int_equal(job->warmup.verdict, WARMUP_INADEQUATE);
}

TEST(a_shift_of_all_variants_is_no_lack_of_warmup)
{
    SCOPED(run) run = run_new(KIND_RUN);
    struct benchmark *old = add_timed(run, "old", 60, 1, 1e6, shape_cold);

    run->order = ORDER_INTERLEAVED;
    add_timed(run, "new", 60, 1, 2e6, shape_cold);
    run_analyse(run);
    assert_int_equal(old->warmup.verdict, WARMUP_ADEQUATE);
    assert_int_equal(findings_count(&run->findings, FINDING_WARN), 0);
    assert_contains(findings_find(&run->findings, "run.drift")->summary, "the other variants");
    add_timed(run, "steady", 60, 1, 3e6, shape_flat);
    run_analyse(run);
    assert_int_equal(old->warmup.verdict, WARMUP_INADEQUATE);
}

TEST(one_sample_in_ten_that_skipped_the_work_is_flagged)
{
    SCOPED(run) run = run_new(KIND_RUN);

    add_timed(run, "job", 10, 1, 750e6, shape_flat)->metrics[0]->samples[6].value = 11e6;
    run_analyse(run);
    assert_contains(warning(run, "run.fast_samples")->summary, "1 of 10 samples");
    add_samples(benchmark_metric(run->benchmarks[0], METRIC_RUNQUEUE_WAIT, UNIT_NS, false), 10, 1,
                660e6, shape_flat);
    run->benchmarks[0]->metrics[0]->samples[6].value = 90e6;
    run_analyse(run);
    assert_null(findings_find(&run->findings, "run.fast_samples"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_decides_the_evidence),
        cmocka_unit_test(more_variants_widen_each_interval),
        cmocka_unit_test(a_harness_s_benchmarks_match_by_their_own_names),
        cmocka_unit_test(two_copies_of_a_run_keep_the_rounds_of_its_harness),
        cmocka_unit_test(too_few_digits_leave_the_geometric_mean_open),
        cmocka_unit_test(unread_figures_stop_a_gate_at_a_stricter_level_too),
        cmocka_unit_test(a_failure_is_never_ranked),
        cmocka_unit_test(only_the_primary_or_chosen_metric_gates),
        cmocka_unit_test(too_little_warmup_says_how_much_is_needed),
        cmocka_unit_test(processes_are_judged_one_by_one),
        cmocka_unit_test(a_fast_benchmark_needs_a_thousand_declared_iterations),
        cmocka_unit_test(drift_between_processes_and_two_modes_are_flagged),
        cmocka_unit_test(an_effect_of_the_predecessor_is_flagged),
        cmocka_unit_test(any_finite_samples_give_an_ordered_interval_or_none),
        cmocka_unit_test(a_benchmark_that_mostly_never_settles_has_no_settling_point),
        cmocka_unit_test(a_start_above_a_level_of_zero_is_told_without_percentages),
        cmocka_unit_test(the_interval_of_a_median_counts_processes),
        cmocka_unit_test(a_faster_start_is_a_shift_and_no_lack_of_warmup),
        cmocka_unit_test(a_shift_of_all_variants_is_no_lack_of_warmup),
        cmocka_unit_test(one_sample_in_ten_that_skipped_the_work_is_flagged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
