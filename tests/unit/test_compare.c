#include "auditor/analysis/comparison/gate.h"
#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/run/analysis.h"
#include "core/base/clock.h"
#include "core/base/units.h"
#include "db/timeline.h"
#include "tests/unit/support/judged.h"
#include "tests/unit/support/stored.h"

/* Eight processes, within 0.7% of `level`. */
static struct benchmark *add_benchmark(struct run *run, const char *name, double level)
{
    struct benchmark *benchmark = run_benchmark(run, name);
    struct metric *metric = benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false);

    for (uint32_t i = 0; i < 8; i++)
        metric_add(metric, level * (1 + 0.001 * i), i, 0);
    facts_set_text(benchmark->workload, FACT_PROGRAM_COMMAND, name);
    return benchmark;
}

static struct run *timed(double level, const char *turbo)
{
    struct run *run = run_new(KIND_RUN);

    add_benchmark(run, "parse", level);
    run->project = xstrdup("p");
    run->host = xstrdup("box");
    facts_set_text(run->facts, FACT_SYSTEM_HYPERVISOR, "none");
    if (turbo) {
        facts_set_text(run->facts, FACT_CPU_TURBO, turbo);
        facts_set_text(run->facts, FACT_CPU_MODEL, "Z80");
    }
    run_fingerprint(run);
    return run;
}

/* Under a gate. */
static struct judgement compared(struct history *history, struct run *base, struct run *candidate,
                                 const struct criteria *given)
{
    struct criteria criteria = given ? *given : CRITERIA_DEFAULT;
    struct judgement judgement = {0};
    struct error err;

    criteria.gated = true;
    run_analyse(base);
    run_analyse(candidate);
    assert_ok(judge_runs(history, &(struct runs){&base, 1}, &(struct runs){&candidate, 1},
                         &criteria, &judgement, &err));
    return judgement;
}

static enum gate_outcome outcome_of(const struct judgement *judgement)
{
    return gate_outcome(&judgement->gate);
}

static void assert_gate_says(const struct judgement *judgement, const char *words)
{
    assert_contains(gate_reason_of(judgement).text, words);
}

static enum gate_outcome gated(struct run *base, struct run *candidate)
{
    AUTO(judgement) struct judgement comparison = compared(NULL, base, candidate, NULL);

    return outcome_of(&comparison);
}

TEST(differing_conditions_keep_their_numbers_and_stop_the_gate)
{
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(1300, "on");
    AUTO(judgement) struct judgement plain = compared(NULL, base, candidate, NULL);

    assert_int_equal(plain.comparable, TRISTATE_NO);
    assert_string_equal(plain.environment.items[0].key, "cpu.turbo");
    assert_int_equal(plain.comparisons.items[0].verdict, VERDICT_WORSE);
    assert_int_equal(outcome_of(&plain), GATE_UNDECIDED);
    assert_gate_says(&plain, "`--allow cpu.turbo`");
}

TEST(a_difference_is_allowed_by_key_family_or_label)
{
    static const char *const words[] = {"cpu.turbo", "cpu", "turbo", "cpu.tur"};
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(1300, "on");

    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        struct criteria criteria = CRITERIA_DEFAULT;

        strlist_add(&criteria.allow, words[i]);
        AUTO(judgement) struct judgement comparison = compared(NULL, base, candidate, &criteria);

        assert_int_equal(outcome_of(&comparison), i < 3 ? GATE_FAIL : GATE_UNDECIDED);
        strlist_clear(&criteria.allow);
    }
}

TEST(a_workload_difference_is_listed_apart_and_stops_nothing)
{
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(1001, "off");

    facts_set_text(candidate->benchmarks[0]->workload, FACT_PROGRAM_COMMAND, "parse --fast");
    AUTO(judgement) struct judgement comparison = compared(NULL, base, candidate, NULL);

    assert_int_equal(comparison.comparable, TRISTATE_YES);
    assert_int_equal(comparison.workload.count, 1);
    assert_int_equal(outcome_of(&comparison), GATE_PASS);
    comparison.comparisons.items[0].tolerance = 0.001;
    gate_decide(&comparison, &(struct runs){&candidate, 1});
    assert_int_equal(outcome_of(&comparison), GATE_UNDECIDED);
}

TEST(a_missing_failed_or_interrupted_candidate_never_passes)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(700, "on");

    assert_int_equal(gated(base, candidate), GATE_PASS);
    candidate->status = RUN_INTERRUPTED;
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
    candidate->status = RUN_COMPLETE;
    candidate->benchmarks[0]->failed = 1;
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
    candidate->benchmarks[0]->failed = 0;
    add_benchmark(candidate, "new", 5);
    assert_int_equal(gated(base, candidate), GATE_PASS);
    add_benchmark(base, "dropped", 5);
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
    assert_int_equal(gated(candidate, base), GATE_FAIL);
}

TEST(the_geometric_mean_respects_each_direction)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(2000, NULL);

    add_benchmark(base, "serve", 800)->metrics[0]->higher_is_better = true;
    add_benchmark(candidate, "serve", 100)->metrics[0]->higher_is_better = true;
    AUTO(judgement) struct judgement comparison = compared(NULL, base, candidate, NULL);

    assert_int_equal(comparison.comparisons.items[1].verdict, VERDICT_WORSE);
    assert_close(comparison.geomean.ratio.center, 4, 1e-9);
    assert_true(comparison.geomean.ratio.low < 4 && comparison.geomean.ratio.high > 4);
    assert_int_equal(comparison.geomean.verdict, VERDICT_WORSE);
}

TEST(main_figures_match_across_tools_but_not_across_units)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(2000, NULL);
    struct metric *metric = candidate->benchmarks[0]->metrics[0];

    metric->name[0] = 'W';
    assert_int_equal(gated(base, candidate), GATE_FAIL);
    metric->unit[0] = 'm';
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
}

TEST(earlier_runs_like_the_base_become_the_evidence)
{
    static const double levels[] = {900, 1100, 1050};
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(964, "off");
    struct error err;

    run_analyse(candidate);
    assert_ok(history_store(history, candidate, &err));
    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        AUTO(judgement) struct judgement early = compared(history, base, candidate, NULL);
        SCOPED(run) earlier = timed(levels[i], "off");

        assert_int_equal(early.comparisons.items[0].evidence, EVIDENCE_PROCESSES);
        run_analyse(earlier);
        assert_ok(history_store(history, earlier, &err));
    }
    AUTO(judgement) struct judgement informed = compared(history, base, candidate, NULL);

    assert_int_equal(informed.comparisons.items[0].evidence, EVIDENCE_PEERS);
    assert_int_equal(informed.comparisons.items[0].verdict, VERDICT_INCONCLUSIVE);
}

TEST(repeats_of_a_regression_do_not_pass_for_noise)
{
    static const double levels[] = {1010, 990, 1005, 2010};
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(2000, "off");

    base->started_ns = 1;
    for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
        struct run *later = timed(levels[i], "off");

        run_analyse(later);
        free(stored_add(history, later));
    }
    AUTO(judgement) struct judgement comparison = compared(history, base, candidate, NULL);

    assert_int_equal(comparison.comparisons.items[0].verdict, VERDICT_WORSE);
    assert_contains(reason_of(&comparison.comparisons.items[0]).text, "3 other runs");
}

TEST(the_timeline_dates_a_differing_fact)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(900, "on");
    AUTO(events) struct events events = {0};
    struct error err;

    base->started_ns = 100;
    candidate->started_ns = 200;
    for (int64_t time_ns = 50; time_ns < 300; time_ns += 100)
        *ARRAY_PUSH(events.items, events.count) = (struct event){
            .time_ns = time_ns, .host = xstrdup("box"), .fact = xstrdup("cpu.turbo")};
    assert_ok(
        timeline_append(history, &(struct timeline_batch){.host = "box", .events = &events}, &err));
    AUTO(judgement) struct judgement comparison = compared(history, base, candidate, NULL);

    assert_int_equal(comparison.environment.items[0].changed_at_ns, 150);
}

struct reproduction {
    enum gate_outcome outcome;
    double resolution;
    struct words reason;
};

static struct reproduction reproduced(struct run *then, struct run *now)
{
    const struct criteria criteria = {.threshold = 0.05, .error_share = 1};
    AUTO(judgement) struct judgement judgement = {0};
    struct error err;

    run_analyse(then);
    run_analyse(now);
    assert_ok(judge_reproduction(NULL, then, now, &criteria, false, &judgement, &err));
    return (struct reproduction){outcome_of(&judgement), judgement_resolution(&judgement),
                                 gate_reason_of(&judgement)};
}

static struct reproduction rerun(double level, double spike)
{
    SCOPED(run) base = timed(1000, "off");
    SCOPED(run) candidate = timed(level, "off");

    candidate->benchmarks[0]->metrics[0]->samples[3].value *= spike;
    return reproduced(base, candidate);
}

TEST(a_rerun_is_answered_with_the_smallest_change_it_could_see)
{
    assert_int_equal(rerun(1030, 1).outcome, GATE_PASS);
    assert_close(rerun(1030, 1).resolution, 0.05, 0);
    assert_int_equal(rerun(1060, 1).outcome, GATE_FAIL);
    assert_int_equal(rerun(900, 1).outcome, GATE_FAIL);
    assert_int_equal(rerun(1000, 2).outcome, GATE_UNDECIDED);
    assert_close(rerun(1000, 2).resolution, 0.355, 0.01);
    assert_contains(rerun(1030, 1).reason.text, "could have seen is 5%");
}

TEST(a_base_that_is_only_an_upper_bound_rules_out_no_loss)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(1005, NULL);

    assert_int_equal(gated(base, candidate), GATE_PASS);
    benchmark_flag_rounds(base->benchmarks[0], 0, UINT32_MAX, SAMPLE_UPPER_BOUND);
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
}

TEST(sides_that_disagree_on_the_direction_get_no_verdict)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(2000, NULL);

    candidate->benchmarks[0]->metrics[0]->higher_is_better = true;
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
    assert_int_equal(gated(candidate, base), GATE_UNDECIDED);
}

TEST(a_new_benchmark_that_fails_stops_the_gate)
{
    SCOPED(run) base = timed(1000, NULL);
    SCOPED(run) candidate = timed(1000, NULL);

    add_benchmark(candidate, "new", 5)->failed = 1;
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
}

TEST(noise_that_spoilt_a_run_voids_only_the_floor)
{
    SCOPED(run) base = timed(2150, NULL);
    SCOPED(run) candidate = timed(1000, NULL);

    findings_add(&base->findings, "noise.processes", FINDING_FAIL, "busy", NULL, NULL);
    assert_int_equal(gated(base, candidate), GATE_PASS);
    for (size_t i = 0; i < base->benchmarks[0]->metrics[0]->count; i++)
        base->benchmarks[0]->metrics[0]->samples[i].process = 0;
    AUTO(judgement) struct judgement comparison = compared(NULL, base, candidate, NULL);
    const struct comparison *found = comparison.comparisons.items;

    assert_int_equal(found->verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(found->evidence, EVIDENCE_SPOILT);
    assert_close(found->ratio.center, 1 / 2.15, 0.01);
    assert_gate_says(&comparison, "noise spoilt a run");
    assert_int_equal(reproduced(base, candidate).outcome, GATE_UNDECIDED);
    assert_int_equal(gated(candidate, base), GATE_UNDECIDED);

    base->benchmarks[0]->metrics[0]->count = 1;
    AUTO(judgement) struct judgement single = compared(NULL, base, candidate, NULL);

    assert_int_equal(single.comparisons.items->remedy.kind, REMEDY_PROCESSES);
    base->findings.items[0].status = FINDING_WARN;
    assert_int_equal(gated(candidate, base), GATE_UNDECIDED);
    base->benchmarks[0]->metrics[0]->summary_only = true;
    assert_int_equal(gated(candidate, base), GATE_FAIL);
}

static struct run *on_guest(const char *name, double level, int64_t started_s)
{
    struct run *run = run_new(KIND_RUN);

    add_benchmark(run, name, level);
    run->project = xstrdup("p");
    run->started_ns = started_s * NS_PER_S;
    facts_set_text(run->facts, FACT_CPU_TURBO, "off");
    facts_set_text(run->facts, FACT_SYSTEM_HYPERVISOR, "kvm");
    run_fingerprint(run);
    run_analyse(run);
    return run;
}

/* The reason for the verdict on 15% an hour later, after six runs of a benchmark. */
static char *reason_after(const char *name, int64_t spacing_s, bool sleeps, enum verdict expected)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) base = on_guest("parse", 1000, 10000);
    SCOPED(run) candidate = on_guest("parse", 1150, 13600);

    for (int i = 0; i < 6; i++) {
        struct run *earlier = on_guest(name, i % 2 ? 1010 : 990, 1 + i * spacing_s);

        metric_add(benchmark_metric(earlier->benchmarks[0], METRIC_USER, UNIT_NS, false),
                   sleeps ? 10 : 950, 0, 0);
        run_analyse(earlier);
        free(stored_add(history, earlier));
    }
    AUTO(judgement) struct judgement comparison = compared(history, base, candidate, NULL);

    assert_int_equal(comparison.comparisons.items[0].verdict, expected);
    return xstrdup(reason_of(&comparison.comparisons.items[0]).text);
}

TEST(a_guest_is_held_to_the_floor_until_its_history_shows_its_drift)
{
    AUTO_FREE char *learnt = reason_after("other", 600, false, VERDICT_WORSE);
    AUTO_FREE char *peers = reason_after("parse", 600, false, VERDICT_WORSE);
    AUTO_FREE char *asleep = reason_after("other", 600, true, VERDICT_INCONCLUSIVE);
    AUTO_FREE char *bunched = reason_after("other", 1, false, VERDICT_INCONCLUSIVE);
    AUTO_FREE char *bunched_peers = reason_after("parse", 1, false, VERDICT_INCONCLUSIVE);

    assert_contains(learnt, "the drift of 1.1% in the machine's history");
    assert_null(strstr(peers, "drift"));
    assert_contains(asleep, "unknown drift");
    assert_contains(bunched, "counts from 25%");
    assert_contains(bunched_peers, "interleave");
}

TEST(runs_made_in_turns_have_seen_the_drift)
{
    const struct criteria standard = CRITERIA_DEFAULT;

    for (int in_turns = 0; in_turns <= 1; in_turns++) {
        AUTO(runs) struct runs base = {0}, candidate = {0};
        AUTO(judgement) struct judgement comparison = {0};
        struct error err;

        for (int i = 0; i < 3; i++) {
            runs_add(&base, on_guest("parse", 1000 + i, in_turns ? 2 * i : i));
            runs_add(&candidate, on_guest("parse", 1100 + i, in_turns ? 2 * i + 1 : 3 + i));
        }
        assert_ok(judge_runs(NULL, &base, &candidate, &standard, &comparison, &err));
        assert_int_equal(comparison.comparisons.items[0].verdict,
                         in_turns ? VERDICT_WORSE : VERDICT_INCONCLUSIVE);
    }
}

TEST(waiting_for_a_cpu_is_no_regression)
{
    SCOPED(run) base = on_guest("parse", 1000, 1);
    SCOPED(run) candidate = on_guest("parse", 2000, 2);

    assert_int_equal(gated(base, candidate), GATE_FAIL);
    metric_add(benchmark_metric(candidate->benchmarks[0], METRIC_RUNQUEUE_WAIT, UNIT_NS, false),
               950, 0, 0);
    assert_int_equal(gated(base, candidate), GATE_UNDECIDED);
    assert_int_equal(gated(candidate, base), GATE_UNDECIDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(differing_conditions_keep_their_numbers_and_stop_the_gate),
        cmocka_unit_test(a_difference_is_allowed_by_key_family_or_label),
        cmocka_unit_test(a_workload_difference_is_listed_apart_and_stops_nothing),
        cmocka_unit_test(a_missing_failed_or_interrupted_candidate_never_passes),
        cmocka_unit_test(the_geometric_mean_respects_each_direction),
        cmocka_unit_test(main_figures_match_across_tools_but_not_across_units),
        cmocka_unit_test(earlier_runs_like_the_base_become_the_evidence),
        cmocka_unit_test(repeats_of_a_regression_do_not_pass_for_noise),
        cmocka_unit_test(the_timeline_dates_a_differing_fact),
        cmocka_unit_test(a_rerun_is_answered_with_the_smallest_change_it_could_see),
        cmocka_unit_test(a_base_that_is_only_an_upper_bound_rules_out_no_loss),
        cmocka_unit_test(sides_that_disagree_on_the_direction_get_no_verdict),
        cmocka_unit_test(a_new_benchmark_that_fails_stops_the_gate),
        cmocka_unit_test(noise_that_spoilt_a_run_voids_only_the_floor),
        cmocka_unit_test(a_guest_is_held_to_the_floor_until_its_history_shows_its_drift),
        cmocka_unit_test(runs_made_in_turns_have_seen_the_drift),
        cmocka_unit_test(waiting_for_a_cpu_is_no_regression),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
