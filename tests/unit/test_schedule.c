/* The experiment loop, on a scripted executor with a clock of its own. */
#include "auditor/experiment/loop/schedule.h"
#include "auditor/stats/precision.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
#include "tests/unit/support/unit.h"

enum {
    VARIANTS = 3,
    ROUNDS_MAX = 1000,
    LOOKS_MAX = 8,
};

struct script {
    double time_ns, noise;
    uint32_t slow_runs;        /* the last variant's first runs take twice as long */
    uint32_t fail_at, stop_at; /* 1 + the process of variant b; 1 + the sequence; 0: never */
    size_t variants;
    struct random random;
    int64_t now_ns;
    struct strbuf log; /* "(" setup, ")" cleanup, a measured, A warmup, + untimed */
    uint32_t measured[VARIANTS], discarded[VARIANTS];
    double last_fraction;
    double values[VARIANTS][ROUNDS_MAX];
    uint32_t rounds[VARIANTS], executions;
    bool untimed, higher_is_better;
    size_t decided_at; /* the look, from 1, that decides the gate; 0: none */
    size_t looks;
    uint32_t look_rounds[LOOKS_MAX];
    double spent; /* of the error rate */
};

static void script_clear(struct script *script)
{
    strbuf_clear(&script->log);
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

static enum step execute(void *context, size_t variant, const struct round *round)
{
    struct script *script = context;
    const bool slow = variant == script->variants - 1 && round->number < script->slow_runs;
    const double value =
        script->time_ns * (slow ? 2 : 1) * (1 + script->noise * random_unit(&script->random));

    if (++script->executions == script->stop_at)
        return STEP_STOP;
    assert_true(round->number == script->rounds[variant]++ && round->number < ROUNDS_MAX);
    strbuf_add_char(&script->log, (char)((round->warmup ? 'A' : 'a') + variant));
    script->values[variant][round->number] = value;
    script->now_ns += (int64_t)value;
    script->measured[variant] += !round->warmup;
    return variant == 1 && round->number + 1 == script->fail_at ? STEP_FAILED : STEP_DONE;
}

static enum step collect_untimed(void *context, size_t first, size_t count, uint32_t iteration)
{
    struct script *script = context;

    (void)first, (void)iteration;
    strbuf_repeat(&script->log, "+", script->untimed ? count : 0);
    return STEP_DONE;
}

static size_t series(void *context, size_t variant, uint32_t first_round, double *out,
                     bool *out_higher_is_better)
{
    const struct script *script = context;
    const size_t count = script->rounds[variant] - first_round;

    memcpy(out, script->values[variant] + first_round, count * sizeof *out);
    *out_higher_is_better = script->higher_is_better;
    return count;
}

static double precision(void *context, size_t first, size_t count, uint32_t first_round)
{
    const struct script *script = context;

    (void)count;
    return precision_of_statistic(STATISTIC_MEDIAN, script->values[first] + first_round,
                                  script->rounds[first] - first_round);
}

static bool look(void *context, double error_share)
{
    struct script *script = context;

    script->spent += error_share;
    script->look_rounds[script->looks++] = script->measured[0];
    return script->looks == script->decided_at;
}

static void discard(void *context, size_t variant, uint32_t first, uint32_t end)
{
    struct script *script = context;

    assert_int_equal(first, script->discarded[variant]);
    script->discarded[variant] = end;
    script->measured[variant] -= end - first;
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

static struct schedule fixed(size_t variants, int64_t warmups, int64_t runs)
{
    return (struct schedule){
        .variants = variants,
        .order = ORDER_INTERLEAVED,
        .limits = {warmups, INT32_MAX, runs, runs, 10 * NS_PER_S, PRECISION_DEFAULT, 0.01, false}};
}

static struct schedule open_ended(size_t variants, int64_t warmups)
{
    struct schedule schedule = fixed(variants, warmups, MIN_RUNS_DEFAULT);

    schedule.limits.max_runs = INT32_MAX;
    return schedule;
}

static const char *follow(struct schedule schedule, struct script *script)
{
    script->variants = schedule.variants;
    script->time_ns = script->time_ns ? script->time_ns : 10 * NS_PER_MS;
    schedule_follow(&schedule,
                    &(struct executor){script, set_up, clean_up, execute, NULL, collect_untimed,
                                       series, precision, look, discard, note_progress, now_ns});
    return script->log.data;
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
    struct schedule schedule = fixed(3, 0, 60);
    const char *log = follow(schedule, &first);
    size_t led_by_a = 0;

    assert_int_equal(strlen(log), 182);
    for (const char *round = log + 1; *round != ')'; round += 3) {
        assert_true(memchr(round, 'a', 3) && memchr(round, 'b', 3) && memchr(round, 'c', 3));
        led_by_a += *round == 'a';
    }
    assert_in_range(led_by_a, 10, 30);
    assert_close(first.last_fraction, 1, 0);
    assert_string_equal(follow(schedule, &again), log);
    schedule.seed = 1;
    assert_string_not_equal(follow(schedule, &other), log);
}

TEST(a_gate_looks_at_doubling_rounds_within_its_error_rate)
{
    AUTO(script) struct script open = {.noise = 1};
    AUTO(script) struct script decided = {.noise = 1, .decided_at = 2};
    struct schedule schedule = open_ended(2, 0);

    schedule.limits.looks = true;
    follow(schedule, &open);
    assert_int_equal(open.looks, 6);
    for (size_t i = 0; i < open.looks; i++)
        assert_int_equal(open.look_rounds[i], 10 << i);
    assert_true(open.spent + LOOK_LAST_SHARE < 1);
    follow(schedule, &decided);
    assert_int_equal(decided.measured[0], 20);
}

TEST(automatic_warmup_keeps_to_its_bound)
{
    AUTO(script) struct script script = {.slow_runs = 28, .noise = 0.01};
    struct schedule schedule = fixed(1, WARMUPS_AUTOMATIC, 90);

    schedule.limits.max_warmups = 20;
    follow(schedule, &script);
    assert_int_equal(script.discarded[0], 20);
}

TEST(a_fixed_warmup_is_never_overridden)
{
    AUTO(script) struct script script = {.slow_runs = 8, .noise = 0.01};
    struct schedule schedule = fixed(1, 2, 20);

    script.untimed = true;
    assert_string_equal(follow(schedule, &script), "(AAaaaaaaaaaaaaaaaaaaaa+)");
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
    struct schedule schedule = fixed(2, 0, 10);

    schedule.order = ORDER_SEQUENTIAL;
    assert_string_equal(follow(schedule, &script), "(aaa)");
}

TEST(blocks_share_the_runs_out_exactly)
{
    AUTO(script) struct script seven = {0};
    AUTO(script) struct script two = {0};
    struct schedule schedule = fixed(2, 1, 7);

    schedule.order = ORDER_BLOCKS;
    const char *log = follow(schedule, &seven);
    assert_int_equal(occurrences(log, '('), 10);
    assert_int_equal(occurrences(log, 'a'), 7);
    assert_int_equal(occurrences(log, 'B'), 5);
    assert_true(!strstr(log, "ab") && !strstr(log, "ba") && !strstr(log, "(a"));

    schedule.limits.min_runs = schedule.limits.max_runs = 2;
    assert_int_equal(occurrences(follow(schedule, &two), '('), 4);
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
