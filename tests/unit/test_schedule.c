/* The experiment loop, on a scripted executor with a clock of its own. */
#include "auditor/analysis/run/analysis.h"
#include "auditor/experiment/loop/schedule.h"
#include "auditor/stats/verdict.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "tests/unit/support/simulated.h"
#include "tests/unit/support/unit.h"

enum {
    VARIANTS = 3,
    LOOKS_MAX = 8,
    TRIALS = 400,
};

struct script {
    double time_ns, noise;
    double (*draw)(struct random *); /* in place of that noise; may be NULL */
    double loss;                     /* of the last variant */
    double sleeps;                   /* its chance of waiting for as long as it works */
    uint32_t slow_runs;              /* its first runs take twice as long */
    uint32_t fail_at, stop_at;       /* 1 + the process of variant b; 1 + the sequence; 0: never */
    uint32_t sets_max, sets;         /* of layouts; with none, only the build as it is */
    double placement;                /* the spread that the offset in a cache line makes */
    bool untimed, higher_is_better;
    struct random random;

    struct run *run;
    int64_t now_ns;
    struct strbuf log; /* "(" setup, ")" cleanup, a measured, A warmup, <ab> together, + untimed */
    uint32_t measured[VARIANTS], discarded[VARIANTS]; /* set at the end */
    uint32_t executions;
    double last_fraction;
    uint32_t reviews[LOOKS_MAX]; /* the rounds at which the samples were read */
    size_t review_count;
};

/* What a test says of a schedule and its run. */
struct design {
    size_t variants;
    enum run_order order;
    struct limits limits;
    uint64_t seed;
};

static void script_clear(struct script *script)
{
    strbuf_clear(&script->log);
    run_free(script->run);
}

static enum step set_up(void *context, size_t first, size_t count)
{
    (void)first, (void)count;
    strbuf_add(&((struct script *)context)->log, "(");
    return STEP_DONE;
}

static void clean_up(void *context, size_t first)
{
    (void)first;
    strbuf_add(&((struct script *)context)->log, ")");
}

/* The rest of the address adds half as much. Both differ by trial and variant. */
static double luck_of(const struct script *script, size_t variant, uint32_t layout)
{
    const uint64_t build = (script->run->seed * VARIANTS + variant) << 32;
    double offsets[LAYOUT_SET], mean = 0;
    struct random random = {build};

    for (size_t i = 0; i < LAYOUT_SET; i++)
        mean += (offsets[i] = simulated_normal(&random)) / LAYOUT_SET;
    random = (struct random){build + 1 + layout};
    return exp(script->placement *
               (offsets[layout % LAYOUT_SET] - mean + simulated_normal(&random) / 2));
}

static uint32_t add_layouts(void *context)
{
    struct script *script = context;

    return script->sets += script->sets < script->sets_max;
}

static uint32_t place_layout(void *context, uint32_t layout)
{
    assert_true(layout <= ((struct script *)context)->sets * LAYOUT_SET);
    return layout;
}

static void add_execution(struct script *script, size_t variant, const struct round *round,
                          bool together)
{
    struct benchmark *benchmark = script->run->benchmarks[variant];
    const bool last = variant == script->run->variant_count - 1;
    const double noise = script->draw ? script->draw(&script->random)
                                      : 1 + script->noise * random_unit(&script->random);
    const double cpu_ns = script->time_ns * noise * luck_of(script, variant, round->layout) *
                          (last ? 1 + script->loss : 1) *
                          (last && round->number < script->slow_runs ? 2 : 1);
    const bool sleeps = last && script->sleeps && random_unit(&script->random) < script->sleeps;
    const uint32_t process = (uint32_t)benchmark->execution_count;
    const uint32_t flags = round->warmup ? SAMPLE_WARMUP : 0;

    strbuf_add_char(&script->log, (char)((round->warmup ? 'A' : 'a') + variant));
    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) =
        (struct execution){.sequence = script->executions,
                           .block = round->block,
                           .round = round->number,
                           .together = together,
                           .layout = round->layout,
                           .waited_ppm = sleeps ? 1000000 : 0};
    if (!together)
        metric_add(benchmark->metrics[0], cpu_ns * (1 + sleeps), process, flags);
    metric_add(
        benchmark_metric(benchmark, together ? METRIC_CPU_TOGETHER : METRIC_CPU, UNIT_NS, false),
        cpu_ns, process, flags);
    script->now_ns += (int64_t)cpu_ns;
    benchmark->failed = variant == 1 && round->number + 1 == script->fail_at;
}

static enum step execute(void *context, const size_t *variants, size_t count,
                         const struct round *round)
{
    struct script *script = context;

    if (++script->executions == script->stop_at)
        return STEP_STOP;
    strbuf_repeat(&script->log, "<", count - 1);
    for (size_t i = 0; i < count; i++)
        add_execution(script, variants[i], round, count > 1);
    strbuf_repeat(&script->log, ">", count - 1);
    return STEP_DONE;
}

static enum step collect_untimed(void *context, size_t first, size_t count, uint32_t iteration)
{
    struct script *script = context;

    (void)first, (void)iteration;
    strbuf_repeat(&script->log, "+", script->untimed ? count : 0);
    return STEP_DONE;
}

static void settle(void *context)
{
    struct script *script = context;

    if (script->review_count < LOOKS_MAX)
        script->reviews[script->review_count++] =
            (uint32_t)script->run->benchmarks[0]->execution_count;
}

static void notice(void *context, const char *text)
{
    strbuf_printf(&((struct script *)context)->log, "[%s]", text);
}

static void note_progress(void *context, const struct progress *progress)
{
    assert_true(progress->fraction > 0 && progress->fraction <= 1 && progress->remaining_ns >= 0);
    ((struct script *)context)->last_fraction = progress->fraction;
}

static int64_t now_ns(void *context)
{
    return ((struct script *)context)->now_ns;
}

static struct design fixed(size_t variants, int64_t warmups, int64_t runs)
{
    return (struct design){
        .variants = variants,
        .order = ORDER_INTERLEAVED,
        .limits = {warmups, INT32_MAX, runs, runs, 10 * NS_PER_S, .precision = PRECISION_DEFAULT}};
}

static struct design open_ended(size_t variants, int64_t warmups)
{
    struct design design = fixed(variants, warmups, MIN_RUNS_DEFAULT);

    design.limits.max_runs = INT32_MAX;
    return design;
}

static struct design gated(enum run_order order)
{
    struct design design = open_ended(2, order == ORDER_TOGETHER ? 1 : WARMUPS_AUTOMATIC);

    design.order = order;
    design.limits.looks = true;
    return design;
}

static const char *follow(struct design design, struct script *script)
{
    struct run *run = script->run = run_new(KIND_RUN);

    run->order = design.order;
    run->seed = design.seed;
    run->criteria.gated = design.limits.looks;
    run->criteria.error_share =
        (design.limits.looks ? LOOK_LAST_SHARE : 1) / (1 + design.limits.extends);
    for (size_t i = 0; i < design.variants; i++) {
        run_add_variant_of(run, run_benchmark(run, label_printf("%zu", i).text));
        benchmark_metric(run->benchmarks[i], METRIC_WALL, UNIT_NS, script->higher_is_better);
    }
    script->time_ns = script->time_ns ? script->time_ns : 10 * NS_PER_MS;
    schedule_follow(&(struct schedule){run, design.limits, .relinks = script->sets_max > 0},
                    &(struct executor){script, set_up, clean_up, NULL, NULL, execute, add_layouts,
                                       place_layout, settle, collect_untimed, note_progress, notice,
                                       now_ns});
    for (size_t i = 0; i < design.variants; i++) {
        const struct sample_counts counts = sample_counts_of(run->benchmarks[i]->metrics[0]);

        script->measured[i] = (uint32_t)counts.measured;
        script->discarded[i] = (uint32_t)(counts.warmup - (size_t)fmax(design.limits.warmups, 0));
    }
    return script->log.data;
}

/* How the gates of TRIALS runs of 4 s end, in percent. */
static void count_gates(enum run_order order, struct script like,
                        double out[static GATE_OUTCOME_COUNT])
{
    struct design design = gated(order);

    design.limits.budget_ns = 4 * NS_PER_S;
    for (design.seed = 1; design.seed <= TRIALS; design.seed++) {
        AUTO(script) struct script script = like;

        script.random = (struct random){design.seed};
        follow(design, &script);
        run_analyse(script.run);
        out[gate_outcome(&script.run->judgement.gate)] += 100.0 / TRIALS;
    }
    print_message("%s: %.1f%% pass, %.1f%% fail, %.1f%% undecided\n", run_order_names[order],
                  out[GATE_PASS], out[GATE_FAIL], out[GATE_UNDECIDED]);
}

static size_t occurrences(const char *text, char c)
{
    size_t count = 0;

    for (; *text; text++)
        count += *text == c;
    return count;
}

TEST(each_round_holds_every_variant_once_in_a_seeded_order)
{
    AUTO(script) struct script first = {0};
    AUTO(script) struct script again = {0};
    AUTO(script) struct script other = {0};
    struct design design = fixed(3, 0, 60);
    const char *log = follow(design, &first);
    size_t led_by_a = 0;

    assert_int_equal(strlen(log), 182);
    for (const char *round = log + 1; *round != ')'; round += 3) {
        assert_true(memchr(round, 'a', 3) && memchr(round, 'b', 3) && memchr(round, 'c', 3));
        led_by_a += *round == 'a';
    }
    assert_in_range(led_by_a, 10, 30);
    assert_close(first.last_fraction, 1, 0);
    assert_string_equal(follow(design, &again), log);
    design.seed = 1;
    assert_string_not_equal(follow(design, &other), log);
}

TEST(a_gate_looks_at_doubling_rounds_within_its_error_rate)
{
    AUTO(script) struct script open = {.noise = 1, .loss = 0.01};
    AUTO(script) struct script decided = {.noise = 0.1, .loss = 0.5};
    struct design design = gated(ORDER_INTERLEAVED);
    double spent = LOOK_LAST_SHARE;

    design.limits.warmups = 0;
    design.limits.precision = PRECISION_NONE;
    follow(design, &open);
    assert_int_equal(open.review_count, 6 + 1);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(open.reviews[i], 10 << i);
    for (unsigned look = 1; look < 1000; look++)
        spent += look_share(look);
    assert_close(spent, 1 - 0.0005, 1e-9);
    follow(design, &decided);
    assert_int_equal(decided.measured[0], 10);
}

TEST(only_a_gate_that_is_still_open_gets_more_than_its_budget)
{
    AUTO(script) struct script open = {.noise = 2, .loss = 0.01};
    AUTO(script) struct script within_tolerance = {.noise = 0.2, .loss = 0.005};
    struct design design = gated(ORDER_INTERLEAVED);

    design.limits.warmups = 0;
    design.limits.precision = PRECISION_NONE;
    design.limits.budget_ns = NS_PER_S;
    design.limits.extends = true;
    follow(design, &open);
    assert_in_range(open.now_ns, 3 * NS_PER_S, 32 * NS_PER_S / 10);
    follow(design, &within_tolerance);
    assert_in_range(within_tolerance.now_ns, NS_PER_S, 11 * NS_PER_S / 10);
}

/* Warmup, looks, the stop on precision and the guards all see the same samples as the verdict. */
TEST(the_whole_loop_keeps_the_error_rate_and_finds_a_loss)
{
    for (int together = 0; together < 2; together++) {
        const enum run_order order = together ? ORDER_TOGETHER : ORDER_INTERLEAVED;
        double same[GATE_OUTCOME_COUNT] = {0}, slower[GATE_OUTCOME_COUNT] = {0};

        count_gates(order, (struct script){.time_ns = 5e7, .draw = simulated_time}, same);
        count_gates(order, (struct script){.time_ns = 5e7, .draw = simulated_time, .loss = 0.05},
                    slower);
        assert_true(same[GATE_FAIL] <= 2.5 && same[GATE_PASS] >= 90);
        assert_true(slower[GATE_FAIL] >= 95);
    }
}

TEST(layouts_keep_the_error_rate_where_the_place_of_code_matters)
{
    static const uint32_t sets[] = {0, 1, 2, 3, 64};

    for (size_t i = 0; i < 2 * ARRAY_LEN(sets); i++) {
        const enum run_order order = i % 2 ? ORDER_TOGETHER : ORDER_INTERLEAVED;
        struct script script = {
            .time_ns = 2e7, .draw = simulated_time, .placement = 0.02, .sets_max = sets[i / 2]};
        double same[GATE_OUTCOME_COUNT] = {0}, slower[GATE_OUTCOME_COUNT] = {0};

        count_gates(order, script, same);
        assert_true(script.sets_max ? same[GATE_FAIL] <= 3 : same[GATE_FAIL] >= 20);
        script.loss = 0.03;
        if (script.sets_max == 64)
            count_gates(order, script, slower);
        assert_true(script.sets_max < 64 || slower[GATE_FAIL] >= 90);
    }
}

TEST(a_candidate_that_waits_now_and_then_does_not_pass_together)
{
    double outcomes[GATE_OUTCOME_COUNT] = {0};

    count_gates(ORDER_TOGETHER, (struct script){.time_ns = 5e7, .noise = 0.002, .sleeps = 1.0 / 3},
                outcomes);
    assert_true(outcomes[GATE_PASS] <= 1);
}

TEST(rounds_together_start_each_side_first_in_turn_between_ordinary_ones)
{
    AUTO(script) struct script script = {.noise = 0.01};
    struct design design = fixed(2, 0, 20);
    size_t base_first = 0;

    design.order = ORDER_TOGETHER;

    const char *log = follow(design, &script);
    for (const char *at = log; (at = strstr(at, "<ab>")); at++)
        base_first++;
    assert_int_equal(occurrences(log, '<'), 16);
    assert_int_equal(base_first, 8);
    assert_int_equal(script.measured[1], 4);
}

TEST(automatic_warmup_keeps_to_its_bound)
{
    AUTO(script) struct script script = {.slow_runs = 28, .noise = 0.01};
    struct design design = fixed(1, WARMUPS_AUTOMATIC, 90);

    design.limits.max_warmups = 20;
    follow(design, &script);
    assert_int_equal(script.discarded[0], 20);
}

TEST(a_fixed_warmup_is_never_overridden)
{
    AUTO(script) struct script script = {.slow_runs = 8, .noise = 0.01};
    struct design design = fixed(1, 2, 20);

    script.untimed = true;
    assert_string_equal(follow(design, &script), "(AAaaaaaaaaaaaaaaaaaaaa+)");
    assert_int_equal(script.discarded[0], 0);
}

TEST(automatic_warmup_discards_whole_rounds_up_to_the_latest_variant)
{
    AUTO(script) struct script script = {.slow_runs = 8, .noise = 0.01};

    follow(fixed(2, WARMUPS_AUTOMATIC, 30), &script);
    assert_in_range(script.discarded[1], 8, 12);
    assert_int_equal(script.discarded[0], script.discarded[1]);
    assert_int_equal(script.measured[0], 30);
    assert_int_equal(script.measured[1], 30);
}

TEST(a_steady_series_loses_only_its_first_round)
{
    AUTO(script) struct script script = {.noise = 0.01};

    follow(fixed(1, WARMUPS_AUTOMATIC, 50), &script);
    assert_int_equal(script.discarded[0], 1);
}

TEST(warmup_spends_a_third_of_the_budget_at_most)
{
    AUTO(script) struct script script = {.slow_runs = 45, .noise = 0.01, .time_ns = 50 * NS_PER_MS};

    follow(open_ended(1, WARMUPS_AUTOMATIC), &script);
    assert_in_range(script.discarded[0], 1, 33);
}

TEST(a_slow_command_gets_one_warmup_run)
{
    AUTO(script) struct script script = {.slow_runs = 4, .noise = 0.01, .time_ns = 6 * NS_PER_S};

    follow(fixed(1, WARMUPS_AUTOMATIC, 30), &script);
    assert_int_equal(script.discarded[0], 1);
}

TEST(it_stops_on_a_tight_interval_or_else_on_time)
{
    AUTO(script) struct script quiet = {.noise = 0.01};
    AUTO(script) struct script noisy = {.noise = 1};
    AUTO(script) struct script slow = {.noise = 1, .time_ns = 3 * NS_PER_S};

    follow(open_ended(2, 0), &quiet);
    assert_in_range(quiet.now_ns, 2 * NS_PER_S, 3 * NS_PER_S);
    follow(open_ended(2, 0), &noisy);
    assert_in_range(noisy.now_ns, 10 * NS_PER_S, 10 * NS_PER_S + 40 * NS_PER_MS);
    follow(open_ended(2, 0), &slow);
    assert_int_equal(slow.measured[0], MIN_RUNS_DEFAULT);
}

TEST(a_failed_variant_drops_out_and_the_others_go_on)
{
    AUTO(script) struct script script = {.fail_at = 3};
    const char *log = follow(fixed(3, 0, 10), &script);

    assert_int_equal(occurrences(log, 'a'), 10);
    assert_int_equal(occurrences(log, 'b'), 3);
    assert_int_equal(occurrences(log, 'c'), 10);
}

TEST(cleanup_follows_a_stop)
{
    AUTO(script) struct script script = {.stop_at = 4};
    struct design design = fixed(2, 0, 10);

    design.order = ORDER_SEQUENTIAL;
    assert_string_equal(follow(design, &script), "(aaa)");
}

TEST(blocks_share_the_runs_out_exactly)
{
    AUTO(script) struct script seven = {0};
    AUTO(script) struct script two = {0};
    struct design design = fixed(2, 1, 7);

    design.order = ORDER_BLOCKS;
    const char *log = follow(design, &seven);
    assert_int_equal(occurrences(log, '('), 10);
    assert_int_equal(occurrences(log, 'a'), 7);
    assert_int_equal(occurrences(log, 'B'), 5);
    assert_true(!strstr(log, "ab") && !strstr(log, "ba") && !strstr(log, "(a"));

    design.limits.min_runs = design.limits.max_runs = 2;
    assert_int_equal(occurrences(follow(design, &two), '('), 4);
}

TEST(a_better_start_is_no_warmup)
{
    AUTO(script) struct script script = {.slow_runs = 8, .noise = 0.01, .higher_is_better = true};

    follow(fixed(2, WARMUPS_AUTOMATIC, 30), &script);
    assert_int_equal(script.discarded[1], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_round_holds_every_variant_once_in_a_seeded_order),
        cmocka_unit_test(a_gate_looks_at_doubling_rounds_within_its_error_rate),
        cmocka_unit_test(only_a_gate_that_is_still_open_gets_more_than_its_budget),
        cmocka_unit_test(the_whole_loop_keeps_the_error_rate_and_finds_a_loss),
        cmocka_unit_test(layouts_keep_the_error_rate_where_the_place_of_code_matters),
        cmocka_unit_test(a_candidate_that_waits_now_and_then_does_not_pass_together),
        cmocka_unit_test(rounds_together_start_each_side_first_in_turn_between_ordinary_ones),
        cmocka_unit_test(automatic_warmup_keeps_to_its_bound),
        cmocka_unit_test(a_fixed_warmup_is_never_overridden),
        cmocka_unit_test(automatic_warmup_discards_whole_rounds_up_to_the_latest_variant),
        cmocka_unit_test(a_steady_series_loses_only_its_first_round),
        cmocka_unit_test(warmup_spends_a_third_of_the_budget_at_most),
        cmocka_unit_test(a_slow_command_gets_one_warmup_run),
        cmocka_unit_test(it_stops_on_a_tight_interval_or_else_on_time),
        cmocka_unit_test(a_failed_variant_drops_out_and_the_others_go_on),
        cmocka_unit_test(cleanup_follows_a_stop),
        cmocka_unit_test(blocks_share_the_runs_out_exactly),
        cmocka_unit_test(a_better_start_is_no_warmup),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
