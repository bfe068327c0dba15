/* What is said about runs and comparisons. */
#include "tests/unit/support/unit.h"

#include <locale.h>

#include "auditor/analysis/run/analysis.h"
#include "core/base/text.h"
#include "reports/documents/result/result.h"
#include "reports/documents/wording.h"
#include "reports/export/hyperfine_export.h"
#include "reports/export/json.h"
#include "reports/render/render.h"
#include "reports/render/terminal.h"

#define assert_lacks(text, part) assert_null(strstr((text), (part)))

/* 100 runs that lie within 1% above `lowest`. */
static struct benchmark *add_timed(struct run *run, const char *name, double lowest)
{
    struct benchmark *benchmark = run_benchmark(run, name);
    struct metric *wall = benchmark_metric(benchmark, METRIC_WALL, UNIT_NS, false);

    for (uint32_t i = 0; i < 100; i++)
        metric_add(wall, lowest * (1 + (i * 37 % 100) / 1e4), i, 0);
    return benchmark;
}

static void add_single(struct benchmark *benchmark, const char *name, const char *unit,
                       double value)
{
    metric_add(benchmark_metric(benchmark, name, unit, false), value, 0, 0);
}

static struct run *race(void)
{
    struct run *run = run_new(KIND_RUN);

    run->order = ORDER_INTERLEAVED;
    run_add_variant_of(run, add_timed(run, "slow", 20e6));
    run_add_variant_of(run, add_timed(run, "fast", 10e6));
    return run;
}

static char *rendered(const struct document *document)
{
    struct strbuf out = {0};

    render_text(document, &(struct text_style){.width = 80, .unicode = true}, &out);

    AUTO_FREE char *copy = xstrdup(strbuf_text(&out));
    for (char *rest = copy; rest;)
        assert_true(terminal_width(strsep(&rest, "\n")) <= 80);
    return strbuf_take(&out);
}

/* Also checks that it fits 80 columns. */
static char *view(struct run *run, enum view_kind kind)
{
    SCOPED(document) document = document_new();

    run_analyse(run);
    result_view(document, &(struct result){.run = run}, kind);
    return rendered(document);
}

TEST(a_race_has_its_figures_and_a_verdict_in_words)
{
    SCOPED(run) run = race();
    AUTO_FREE char *text = view(run, VIEW_BRIEF);

    assert_contains(text, "slow  (100 runs)\n  median  20.10 ms  95% interval 20.");
    assert_contains(text, "  mean    20.10 ms  ± 0.06 ms (0.3%)   p95 20.19 ms   p99 20.20 ms\n");
    assert_contains(text, "  range   20.00 ms  █");
    assert_contains(text, "█  20.20 ms\n");
    assert_contains(text, "\nfast is 2.00× faster than slow\n");
}

TEST(the_unit_and_the_order_can_be_forced)
{
    SCOPED(run) run = race();
    SCOPED(document) document = document_new();

    run_analyse(run);
    result_view(document, &(struct result){.run = run, .time_unit_ns = 1e3, .best_first = true},
                VIEW_BRIEF);

    AUTO_FREE char *text = rendered(document);
    assert_true(text_starts(text, "fast  (100 runs)\n  median  100"));
    assert_lacks(text, " ms");
    assert_contains(text, "compared with slow");
}

TEST(a_failure_is_shown_and_never_ranked)
{
    SCOPED(run) run = race();

    run->benchmarks[1]->failed = 2;
    text_set(&run->benchmarks[1]->failure, "killed by SIGSEGV\nlast words");

    AUTO_FREE char *text = view(run, VIEW_BRIEF);
    assert_contains(text, "killed by SIGSEGV, 2 times\n    last words\n");
    assert_contains(text, "fast against slow: no verdict");
    assert_lacks(text, "faster");
}

TEST(counters_are_rates_and_what_was_not_counted_is_no_zero)
{
    SCOPED(run) run = run_new(KIND_RUN);
    struct benchmark *benchmark = add_timed(run, "job", 1e6);

    add_single(benchmark, "ipc", UNIT_RATIO, 2.5);
    add_single(benchmark, "mispredict_rate", UNIT_RATIO, 0.012);
    text_set(&benchmark_find_metric(benchmark, "mispredict_rate")->note, "of user space");
    text_set(&benchmark_metric(benchmark, "cycles", UNIT_COUNT, false)->note, "no access");
    text_set(&benchmark_metric(benchmark, "allocations", UNIT_COUNT, false)->note,
             "not measurable: static");

    AUTO_FREE char *text = view(run, VIEW_BRIEF), *more = view(run, VIEW_FULL);
    assert_contains(text, "IPC 2.500, mispredict rate 1.2%");
    assert_contains(text, "mispredict rate: of user space");
    assert_lacks(text, "cycles");
    assert_contains(text, "allocations not measurable: static");
    assert_contains(more, "cycles: no access");
}

TEST(a_change_from_nothing_shows_its_values)
{
    SCOPED(run) run = race();

    add_single(run->benchmarks[0], METRIC_ALLOCATIONS, UNIT_COUNT, 0);
    add_single(run->benchmarks[1], METRIC_ALLOCATIONS, UNIT_COUNT, 1000);

    AUTO_FREE char *text = view(run, VIEW_BRIEF);
    assert_contains(text, "0 → 1000");
}

TEST(allocators_are_ranked_for_each_benchmark)
{
    static const char *const names[] = {"a [glibc]", "a [jemalloc]", "b [glibc]", "b [jemalloc]"};
    SCOPED(run) run = run_new(KIND_RUN);

    run->order = ORDER_INTERLEAVED;
    text_set(&run->criteria.across, AXIS_ALLOCATOR);
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        struct variant *variant =
            run_add_variant_of(run, add_timed(run, names[i], i % 2 ? 1e6 : 2e6));

        text_set(&variant->command_name, i < 2 ? "a" : "b");
        pairs_set(&variant->parameters, AXIS_ALLOCATOR, i % 2 ? "jemalloc" : "glibc");
    }
    run->benchmarks[3]->failed = 1;

    AUTO_FREE char *text = view(run, VIEW_BRIEF);
    assert_contains(text, "  a        1  jemalloc   1.005 ms                           best\n"
                          "           2  glibc      2.010 ms    2.00×  2.00× to 2.00×  worse\n"
                          "  b        1  glibc      2.010 ms                           unopposed\n"
                          "              jemalloc                                      failed\n");
}

TEST(standing_warnings_take_one_line_and_incidents_are_spelt_out)
{
    SCOPED(run) run = race();

    findings_add(&run->findings, "cpu.turbo", FINDING_WARN, "turbo is on", NULL, "sudo x");
    findings_add(&run->findings, "cpu.governor", FINDING_FAIL, "held low", NULL, "sudo x");
    findings_add(&run->findings, "noise.steal", FINDING_WARN, "9% was stolen", NULL, "wait");

    AUTO_FREE char *text = view(run, VIEW_BRIEF), *more = view(run, VIEW_FULL);
    assert_contains(text, "machine  fail: cpu.governor; warn: cpu.turbo; see `benchvet check`\n");
    assert_contains(text, "warn  9% was stolen [noise.steal]\n      fix: wait\n");
    assert_lacks(text, "turbo is on");
    assert_contains(more, "turbo is on");
}

TEST(hundreds_of_benchmarks_take_a_line_each)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    size_t lines = 0;

    for (int i = 0; i < 200; i++) {
        AUTO_FREE char *name =
            xasprintf("a/name/that/is/much/too/long/to/fit/beside/figures/%d", i);

        add_timed(run, name, 1e3 * (i + 1));
        findings_add(&run->findings, "noise.steal", FINDING_WARN, name, NULL, NULL);
    }

    AUTO_FREE char *text = view(run, VIEW_BRIEF);
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    assert_true(lines > 200 && lines < 215);
    assert_contains(text, "figures/199  ");
    assert_contains(text, "and 198 more like these");
}

TEST(a_comparison_warns_of_differing_facts_with_the_likeliest_cause_first)
{
    AUTO(runs) struct runs base = {0}, candidate = {0};
    const struct criteria criteria = CRITERIA_DEFAULT;
    AUTO(judgement) struct judgement comparison = {0};
    SCOPED(document) document = document_new();

    for (int side = 0; side < 2; side++) {
        struct run *run = run_new(KIND_RUN);

        add_timed(run, "parse", side ? 2e6 : 1e6);
        add_timed(run, side ? "added" : "removed", 1e6);
        facts_set_text(run->facts, FACT_KERNEL_RELEASE, side ? "6.2" : "6.1");
        facts_set_text(run->facts, FACT_CPU_TURBO, side ? "off" : "on");
        run_analyse(run);
        runs_add(side ? &candidate : &base, run);
    }
    assert_int_equal(judge_runs(NULL, &base, &candidate, &criteria, &comparison, NULL), 0);
    result_view(document,
                &(struct result){.runs = candidate, .base = base, .judgement = &comparison},
                VIEW_COMPARISON);

    AUTO_FREE char *text = rendered(document);
    assert_contains(text, "1.005 → 2.010 ms");
    assert_contains(text, "  turbo   on → off\n  kernel  6.1 → 6.2\n");
    assert_contains(text, "only in the candidate  added");
    assert_contains(text, "parse is 2.00× slower\nwarning: the conditions differ (turbo: on → off");
}

TEST(a_comment_on_two_runs_borrows_nothing_from_a_race_within_one)
{
    AUTO(runs) struct runs base = {0}, candidate = {0};
    const struct criteria criteria = CRITERIA_DEFAULT;
    AUTO(judgement) struct judgement comparison = {0};
    SCOPED(document) document = document_new();

    runs_add(&base, race());
    runs_add(&candidate, race());
    run_analyse(base.items[0]);
    run_analyse(candidate.items[0]);
    findings_add(&candidate.items[0]->findings, "cpu.governor", FINDING_FAIL, "low", NULL, NULL);

    struct profile *profile = profiles_add(&candidate.items[0]->profiles, "fast", "slow");
    profile->change = 1;
    *ARRAY_PUSH(profile->functions.items, profile->functions.count) = (struct function_change){
        .function = xstrdup("spin"), .change = {1, 0.9, 1.1}, .verdict = VERDICT_WORSE};
    assert_int_equal(judge_runs(NULL, &base, &candidate, &criteria, &comparison, NULL), 0);
    result_view(document,
                &(struct result){.runs = candidate, .base = base, .judgement = &comparison},
                VIEW_COMMENT);

    AUTO_FREE char *text = rendered(document);
    assert_contains(text, "the audit failed  cpu.governor");
    assert_lacks(text, "both sides");
    assert_lacks(text, "spin");
    assert_lacks(text, "the functions that account");
}

TEST(a_failure_that_no_gate_judges_is_not_counted_as_unchanged)
{
    SCOPED(run) run = race();
    SCOPED(document) document = document_new();

    run->benchmarks[1]->failed = 1;
    run_analyse(run);
    run->judgement.comparisons.items[0].ignored = true;
    result_view(document, &(struct result){.run = run}, VIEW_COMMENT);

    AUTO_FREE char *text = rendered(document);
    assert_contains(text, "1 compared: 1 with no verdict");
}

TEST(an_export_pairs_each_time_with_the_exit_code_of_its_own_process)
{
    SCOPED(run) run = run_new(KIND_RUN);
    struct benchmark *benchmark = run_benchmark(run, "job");
    AUTO(strlist) struct strlist names = {0};
    AUTO(strbuf) struct strbuf out = {0};

    /* The first process shared its CPU, and so has no wall time. */
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
        (struct execution){.exit_code = 3, .together = true};
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
        (struct execution){.exit_code = 7, .round = 1};
    strlist_split(&names, "wall user system max_rss", " ");
    for (size_t i = 0; i < names.count; i++)
        metric_add(benchmark_metric(benchmark, names.items[i], UNIT_NS, false), 1e6, 1, 0);
    run_analyse(run);
    assert_true(hyperfine_export(EXPORT_JSON, run, &names, &(struct export_options){0}, &out));
    assert_contains(out.data, "\"exit_codes\": [\n        7\n");
}

TEST(differences_are_worded_in_the_metrics_own_terms)
{
    assert_string_equal(wording_difference(1.042, UNIT_NS, false).text, "4.2% slower");
    assert_string_equal(wording_difference(0.001, UNIT_NS, false).text, "1000× faster");
    assert_string_equal(wording_difference(3, "req/s", true).text, "3.00× higher");
    assert_string_equal(wording_difference(0, UNIT_COUNT, false).text, "100% lower");
    assert_string_equal(wording_change(NAN).text, "n/a");
}

TEST(a_change_and_its_interval_are_in_one_unit)
{
    const struct change_words near_ten = wording_estimate((struct interval){9.8, 9.5, 10.2});

    assert_string_equal(near_ten.change.text, "9.80×");
    assert_string_equal(near_ten.interval.text, "9.50× to 10.2×");
    assert_string_equal(wording_difference_interval((struct interval){0.5, 0.4, 0.625}).text,
                        "1.60× to 2.50×");
    assert_string_equal(wording_difference_interval((struct interval){0.96, 0.95, 0.97}).text,
                        "3% to 5%");
}

TEST(a_changed_binary_is_named_by_the_start_of_its_hashes)
{
    struct digest old = digest_bytes("a", 1), new = digest_bytes("b", 1);
    char key[] = "binary";
    AUTO_FREE char *words = fact_change_describe(
        &(struct fact_change){.key = key, .base = old.hex, .candidate = new.hex});

    assert_string_equal(words, "binary: ca978112ca1b → 3e23e8160039");
}

TEST(a_small_figure_is_never_rounded_to_zero)
{
    const struct scale scale = scale_for(20e6, UNIT_NS);

    assert_string_equal(wording_quantity(1200, 20e6, &scale).text, "0.0012 ms");
    assert_string_equal(wording_quantity(NAN, 20e6, &scale).text, "n/a");
}

TEST(json_has_null_with_a_reason_for_what_is_unknown)
{
    SCOPED(run) run = run_new(KIND_IMPORT);
    struct metric *metric = benchmark_metric(run_benchmark(run, "bad\xff"), "time", UNIT_NS, false);
    const char *reason, *name;
    int count;
    double warmup, sample;

    facts_mark(run->facts, FACT_CPU_TURBO, FACT_DENIED, "needs root");
    facts_set_integer(run->facts, FACT_CPU_ONLINE_COUNT, 8);
    metric_add(metric, 9, 0, SAMPLE_WARMUP);
    metric_add(metric, 1.5, 0, 0);
    run_analyse(run);

    json_t *json = json_from_run(run, true);
    assert_int_equal(json_unpack(json, "{s{snsi}s{ss}s{sn}s[{sssns[{snsns[F!]s[F!]}]}]}", "facts",
                                 "cpu.turbo", "cpu.online_count", &count, "unknown", "cpu.turbo",
                                 &reason, "fingerprint", "hardware", "benchmarks", "name", &name,
                                 "allocator", "metrics", "stddev", "median_ci", "samples", &sample,
                                 "warmup_samples", &warmup),
                     0);
    assert_int_equal(count, 8);
    assert_string_equal(reason, "needs root");
    assert_string_equal(name, "bad\xef\xbf\xbd");
    assert_close(sample, 1.5, 0);
    assert_close(warmup, 9, 0);
    json_decref(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_has_its_figures_and_a_verdict_in_words),
        cmocka_unit_test(the_unit_and_the_order_can_be_forced),
        cmocka_unit_test(a_failure_is_shown_and_never_ranked),
        cmocka_unit_test(counters_are_rates_and_what_was_not_counted_is_no_zero),
        cmocka_unit_test(a_change_from_nothing_shows_its_values),
        cmocka_unit_test(allocators_are_ranked_for_each_benchmark),
        cmocka_unit_test(standing_warnings_take_one_line_and_incidents_are_spelt_out),
        cmocka_unit_test(hundreds_of_benchmarks_take_a_line_each),
        cmocka_unit_test(a_comparison_warns_of_differing_facts_with_the_likeliest_cause_first),
        cmocka_unit_test(a_comment_on_two_runs_borrows_nothing_from_a_race_within_one),
        cmocka_unit_test(a_failure_that_no_gate_judges_is_not_counted_as_unchanged),
        cmocka_unit_test(an_export_pairs_each_time_with_the_exit_code_of_its_own_process),
        cmocka_unit_test(differences_are_worded_in_the_metrics_own_terms),
        cmocka_unit_test(a_change_and_its_interval_are_in_one_unit),
        cmocka_unit_test(a_changed_binary_is_named_by_the_start_of_its_hashes),
        cmocka_unit_test(a_small_figure_is_never_rounded_to_zero),
        cmocka_unit_test(json_has_null_with_a_reason_for_what_is_unknown),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
