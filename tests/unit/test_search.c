/* The search of a bisection, on made-up commits. */
#include "tests/unit/support/unit.h"

#include "auditor/campaign/search.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/effect.h"
#include "core/base/clock.h"
#include "core/base/strbuf.h"
#include "tests/unit/support/simulated.h"

#define BROKEN NAN
#define HANGS INFINITY

enum {
    COMMITS = 64,
    TRIALS = 100,
};

struct world {
    double costs[COMMITS];
    double spread;      /* of one execution */
    size_t mishap_race; /* counted from 1: its base meets `mishap`, once */
    enum race_ending mishap;
    size_t misread_commit; /* against it as the base, the two results are swapped */
    size_t last_race;      /* if not 0, those after it are interrupted */
    struct random random;

    bool built[COMMITS];
    size_t builds, races, rounds, executions;
    size_t culprits[COMMITS], culprit_count; /* as they were confirmed */
    size_t executions_to_culprit;
};

static const struct search_limits usual = {.threshold = 0.01,
                                           .first_rounds = 10,
                                           .max_rounds = 1280,
                                           .assured_rounds = 30,
                                           .max_time_ns = 120 * NS_PER_S};

static void set_from(struct world *world, size_t first, double cost)
{
    for (size_t i = first; i < COMMITS; i++)
        world->costs[i] = cost;
}

static struct world flat(double spread, uint64_t seed)
{
    struct world world = {.spread = spread, .random = {seed}};

    set_from(&world, 0, 100);
    return world;
}

/* Each race meets another speed of the machine, and one execution in fifty a pause. */
static double *measure(struct world *world, size_t commit, size_t rounds, double speed)
{
    double *values = xcalloc(rounds, sizeof *values);

    for (size_t i = 0; i < rounds; i++) {
        values[i] =
            speed * world->costs[commit] * exp(world->spread * simulated_normal(&world->random));
        if (world->spread > 0 && random_below(&world->random, 50) == 0)
            values[i] *= 2;
    }
    return values;
}

static int scripted(void *context, struct race *race, __attribute__((unused)) struct error *err)
{
    struct world *world = context;
    const double speed = 1 + random_unit(&world->random);

    assert_true(++world->races < 1000);
    if (world->last_race && world->races > world->last_race)
        return -EINTR;
    for (size_t i = 0; i <= race->other_count; i++) {
        const size_t commit = i ? race->others[i - 1] : race->base;

        world->builds += !world->built[commit];
        world->built[commit] = true;
        race->at_fault = i;
        race->ending = isnan(world->costs[commit])          ? RACE_BROKEN
                       : isinf(world->costs[commit])        ? RACE_TIMED_OUT
                       : world->races == world->mishap_race ? world->mishap
                                                            : RACE_MEASURED;
        if (race->ending != RACE_MEASURED)
            return 0;
    }
    AUTO_FREE double *base = measure(world, race->base, race->rounds, speed);
    for (size_t i = 0; i < race->other_count; i++) {
        AUTO_FREE double *other = measure(world, race->others[i], race->rounds, speed);
        const struct interval ratio = ratio_of_pairs(base, other, race->rounds, ALPHA);

        race->against_base[i ^ (race->other_count == 2 && race->base == world->misread_commit)] =
            (struct difference){log(ratio.center),
                                log(ratio.high / ratio.low) / 2 /
                                    student_critical(ALPHA, (double)race->rounds - 1),
                                0};
    }
    race->elapsed_ns = (int64_t)race->rounds * NS_PER_MS;
    world->rounds += race->rounds;
    world->executions += race->rounds * (1 + race->other_count);
    return 0;
}

static int note_culprit(void *context, const struct change *change,
                        __attribute__((unused)) struct error *err)
{
    struct world *world = context;

    world->culprits[world->culprit_count++] = change->to;
    world->executions_to_culprit = world->executions;
    return 0;
}

static struct search search_within(struct world *world, const struct search_limits *limits)
{
    struct search search;

    assert_int_equal(search_run(COMMITS, limits,
                                &(struct racer){world, scripted, NULL, note_culprit}, &search,
                                NULL),
                     0);
    return search;
}

/* Such as "7 20..23": a culprit, and a range after 20. */
static char *findings(struct world *world)
{
    AUTO(search) struct search search = search_within(world, &usual);
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < search.change_count; i++) {
        strbuf_separate(&text, " ");
        if (search.changes[i].kind != CHANGE_CULPRIT)
            strbuf_printf(&text, "%zu..", search.changes[i].from);
        strbuf_printf(&text, "%zu", search.changes[i].to);
    }
    return strbuf_take(&text);
}

static void assert_finds(struct world *world, const char *expected)
{
    AUTO_FREE char *found = findings(world);

    assert_string_equal(found, expected);
}

TEST(an_exact_step_is_found_at_every_place_with_the_fewest_builds)
{
    for (size_t at = 1; at < COMMITS; at++) {
        struct world world = flat(0, 1);
        AUTO_FREE char *expected = xasprintf("%zu", at);

        set_from(&world, at, 102);
        assert_finds(&world, expected);
        assert_true(world.builds <= 8);
    }
}

TEST(a_step_as_large_as_the_noise_is_found_and_its_interval_holds)
{
    size_t right = 0, covered = 0, builds = 0;

    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct world world = flat(0.05, seed);
        const size_t at = 1 + seed % (COMMITS - 1);

        set_from(&world, at, 105);
        AUTO(search) struct search search = search_within(&world, &usual);
        builds += world.builds;
        if (search.outcome != SEARCH_FOUND)
            continue;
        assert_int_equal(search.change_count, 1);
        assert_int_equal(search.changes[0].to, at);
        right++;
        covered +=
            search.changes[0].cost.low < log(1.05) && log(1.05) < search.changes[0].cost.high;
    }
    assert_in_range(right, 97, TRIALS);
    assert_in_range(covered, 90, TRIALS);
    assert_in_range(builds, 7 * TRIALS, 9 * TRIALS);
}

TEST(noise_is_blamed_on_nobody)
{
    size_t same = 0;

    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct world world = flat(0.03, seed);
        AUTO(search) struct search search = search_within(&world, &usual);

        same += search.outcome == SEARCH_SAME;
        for (size_t i = 0; i < search.change_count; i++)
            assert_int_not_equal(search.changes[i].kind, CHANGE_CULPRIT);
    }
    assert_in_range(same, 95, TRIALS);
}

TEST(several_changes_are_found_in_either_direction)
{
    struct world world = flat(0.01, 1);

    set_from(&world, 5, 130);
    set_from(&world, 6, 135);
    set_from(&world, 40, 110);
    set_from(&world, 63, 114);
    assert_finds(&world, "5 6 40 63");
}

TEST(the_largest_change_comes_first_also_from_the_smaller_half)
{
    struct world world = flat(0, 1);

    set_from(&world, 5, 125);
    set_from(&world, 20, 125 * 1.3);
    set_from(&world, 50, 125 * 1.3 * 1.5);
    assert_finds(&world, "5 20 50");
    assert_memory_equal(world.culprits, ((size_t[]){50, 20, 5}), 3 * sizeof(size_t));
}

TEST(little_is_spent_after_the_only_culprit_and_a_smaller_one_is_still_found)
{
    struct search_limits slow = usual; /* a round takes a hundredth of a question's time */
    size_t all = 0, before = 0, found = 0, both = 0;

    slow.max_time_ns = 100 * NS_PER_MS;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        struct world one = flat(0.03, seed), two = flat(0.03, seed);

        set_from(&one, 21, 129);
        AUTO(search) struct search first = search_within(&one, &slow);
        found += first.outcome == SEARCH_FOUND;
        all += one.executions;
        before += one.executions_to_culprit;

        set_from(&two, 21, 129);
        set_from(&two, 45, 129 * 1.07);
        AUTO(search) struct search second = search_within(&two, &slow);
        both += second.change_count == 2 && two.culprits[1] == 45;
    }
    assert_in_range(100 * (all - before) / all, 1, 25);
    assert_in_range(found, 97, TRIALS);
    assert_in_range(both, 85, TRIALS);
}

TEST(a_search_that_is_stopped_anywhere_keeps_all_that_it_knows)
{
    for (int rc = -EINTR, last = 1; rc < 0; last++) {
        struct world world = flat(0, 1);
        AUTO(search) struct search search = {0};
        size_t culprits = 0;

        set_from(&world, 21, 150);
        set_from(&world, 45, 165);
        world.last_race = (size_t)last;
        rc = search_run(COMMITS, &usual, &(struct racer){&world, scripted, NULL, note_culprit},
                        &search, NULL);
        assert_int_equal(search.stopped, rc < 0);
        assert_int_equal(search.change_count, last == 1 ? 1 : 2);
        assert_in_range(21, search.changes[0].from + 1, search.changes[0].to);
        assert_in_range(45, search.changes[last > 1].from + 1, search.changes[last > 1].to);
        for (size_t i = 0; i < search.change_count; i++) {
            culprits += search.changes[i].kind == CHANGE_CULPRIT;
            assert_true(search.changes[i].cost.center > 0);
        }
        assert_int_equal(culprits, world.culprit_count);
        assert_int_equal(search.outcome, culprits == 2 ? SEARCH_FOUND : SEARCH_NARROWED);
    }
}

TEST(a_large_change_takes_few_rounds_although_the_ends_differ_little)
{
    struct world world = flat(0.1, 1);

    set_from(&world, 20, 175);
    set_from(&world, 40, 103);
    AUTO(search) struct search search = search_within(&world, &usual);
    assert_int_equal(world.culprit_count, 2);
    assert_in_range(search.ends.rounds, 100, usual.max_rounds);
    assert_in_range(search.changes[0].rounds + search.changes[1].rounds, 20, 60);
}

TEST(a_wrong_step_is_repaired)
{
    struct world world = flat(0.01, 1);

    set_from(&world, 50, 120);
    world.misread_commit = 31;
    assert_finds(&world, "50");
    assert_true(world.built[15]);
}

TEST(broken_commits_are_stepped_around_or_leave_a_range)
{
    struct world around = flat(0.01, 1), within = flat(0.01, 1);

    set_from(&around, 10, BROKEN);
    set_from(&around, 50, 100);
    set_from(&around, 55, 120);
    assert_finds(&around, "55");
    assert_true(around.builds < 16);

    set_from(&within, 31, BROKEN);
    set_from(&within, 33, 120);
    assert_finds(&within, "30..33");
}

TEST(a_broken_end_stops_the_search)
{
    struct world world = flat(0.01, 1);
    AUTO(search) struct search search = {0};

    set_from(&world, COMMITS - 1, BROKEN);
    assert_int_equal(search_run(COMMITS, &usual,
                                &(struct racer){.context = &world, .race = scripted}, &search,
                                NULL),
                     SEARCH_BROKEN);
}

TEST(a_timeout_is_slow_and_hides_no_earlier_change)
{
    struct world world = flat(0.01, 1);

    set_from(&world, 9, 110);
    set_from(&world, 21, HANGS);
    assert_finds(&world, "9 21");
}

TEST(ends_that_both_time_out_are_not_the_same)
{
    struct world world = flat(0.01, 1);

    set_from(&world, 0, HANGS);
    AUTO(search) struct search search = search_within(&world, &usual);
    assert_int_equal(search.outcome, SEARCH_UNSURE);
}

TEST(one_timeout_or_failure_by_chance_blames_nobody_else)
{
    for (size_t race = 2; race < 11; race++) {
        struct world late = flat(0.01, race), failing = flat(0.01, race);

        set_from(&late, 21, 120);
        late.mishap = RACE_TIMED_OUT;
        late.mishap_race = race;
        AUTO_FREE char *found = findings(&late);
        assert_string_equal(found, "21");

        set_from(&failing, 21, 120);
        failing.mishap = RACE_BROKEN;
        failing.mishap_race = race;
        AUTO(search) struct search search = search_within(&failing, &usual);
        assert_int_equal(search.change_count, 1);
        assert_true(search.changes[0].from < 21 && search.changes[0].to >= 21);
    }
}

TEST(a_gradual_change_has_no_culprit)
{
    struct world world = flat(0, 1);

    for (size_t i = 0; i < COMMITS; i++)
        world.costs[i] = 100 + 0.025 * (double)i;
    AUTO(search) struct search search = search_within(&world, &usual);
    assert_int_equal(search.outcome, SEARCH_NARROWED);
    assert_int_equal(search.changes[0].kind, CHANGE_GRADUAL);
}

TEST(its_time_ends_a_question_but_not_before_its_assured_rounds)
{
    struct world world = flat(0.3, 1);
    struct search_limits brief = usual;

    brief.max_time_ns = 1;
    set_from(&world, 21, 102);
    AUTO(search) struct search search = search_within(&world, &brief);
    assert_int_equal(search.outcome, SEARCH_UNSURE);
    assert_int_equal(world.rounds, brief.assured_rounds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_step_is_found_at_every_place_with_the_fewest_builds),
        cmocka_unit_test(a_step_as_large_as_the_noise_is_found_and_its_interval_holds),
        cmocka_unit_test(noise_is_blamed_on_nobody),
        cmocka_unit_test(several_changes_are_found_in_either_direction),
        cmocka_unit_test(the_largest_change_comes_first_also_from_the_smaller_half),
        cmocka_unit_test(little_is_spent_after_the_only_culprit_and_a_smaller_one_is_still_found),
        cmocka_unit_test(a_search_that_is_stopped_anywhere_keeps_all_that_it_knows),
        cmocka_unit_test(a_large_change_takes_few_rounds_although_the_ends_differ_little),
        cmocka_unit_test(a_wrong_step_is_repaired),
        cmocka_unit_test(broken_commits_are_stepped_around_or_leave_a_range),
        cmocka_unit_test(a_broken_end_stops_the_search),
        cmocka_unit_test(a_timeout_is_slow_and_hides_no_earlier_change),
        cmocka_unit_test(ends_that_both_time_out_are_not_the_same),
        cmocka_unit_test(one_timeout_or_failure_by_chance_blames_nobody_else),
        cmocka_unit_test(a_gradual_change_has_no_culprit),
        cmocka_unit_test(its_time_ends_a_question_but_not_before_its_assured_rounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
