/* Reading profilers' output, and attributing a change to functions. */
#include "auditor/analysis/profile/attribution.h"
#include "auditor/stats/shares.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "probes/profile/costs.h"
#include "probes/profile/profiler.h"
#include "reports/documents/result/page.h"
#include "tests/unit/support/unit.h"

TEST(names_lose_what_differs_between_builds)
{
    static const char *const cases[][2] = {
        {"parse.constprop.0.isra.0", "parse"},
        {"parse.part.3", "parse"},
        {"parse.cold", "parse"},
        {"parse.llvm.1234567", "parse"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@plt", "memcpy"},
        {"geo::Grid<long>::sum(int) const [clone .isra.0] [clone .cold]", "geo::Grid<long>::sum"},
        {"(anonymous namespace)::call(void (*)(int), int)", "(anonymous namespace)::call"},
        {"Less::operator()(int, int) const &", "Less::operator()"},
        {"Less::operator()", "Less::operator()"},
        {"app::geo::sum::h0123456789abcdef.llvm.99", "app::geo::sum"},
        {"app::geo::hash", "app::geo::hash"},
        {"core::ptr::drop_in_place<(u8, u8)>", "core::ptr::drop_in_place<(u8, u8)>"},
        {"main.(*Tree).Insert", "main.(*Tree).Insert"},
        {"mime.part.Read", "mime.part.Read"},
        {"(below main)", "(below main)"},
        {"", ""},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO_FREE char *name = function_name(cases[i][0]);

        assert_string_equal(name, cases[i][1]);
    }
}

static double amount_of(const struct costs *costs, const char *function)
{
    const struct cost *cost = costs_find(costs, function);

    return cost ? cost->amount : 0;
}

TEST(a_perf_report_is_summed_by_function)
{
    AUTO(costs) struct costs costs = {0};

    assert_int_equal(perf_parse_report("# Samples: 100  of event 'cpu-clock'\n#\n"
                                       " 40  \tapp       \t[.] sum.constprop.0\n"
                                       " 20  \tlibx.so   \t[.] sum\n"
                                       " 15  \tbare      \t[.] 0x00000000000011bb\n"
                                       " 5   \tbare      \t[.] 0x00000000000011eb\n"
                                       " 9   \t[kernel.kallsyms]\t[k] clear_page\n"
                                       " 1   \t[ext4]    \t[k] 0xffffffffc0001000\n"
                                       " 6   \t[JIT] tid 77\t[.] 0x00007f0000001000\n"
                                       " 4   \t[vdso]    \t[.] 0x0000000000000abc\n\n",
                                       &costs, NULL),
                     0);
    assert_true(costs.with_kernel);
    assert_close(costs.total, 100, 0);
    assert_close(amount_of(&costs, "sum"), 60, 0);
    assert_string_equal(costs_find(&costs, "sum")->file, "app");
    assert_close(amount_of(&costs, "[bare]"), 20, 0);
    assert_close(amount_of(&costs, FUNCTION_KERNEL), 10, 0);
    assert_close(amount_of(&costs, "[generated code]"), 6, 0);
    assert_close(amount_of(&costs, "[vdso]"), 4, 0);
}

TEST(a_perf_report_tells_if_the_kernel_was_hidden_or_its_form_is_new)
{
    AUTO(costs) struct costs costs = {0};
    struct error err;

    assert_int_equal(
        perf_parse_report("# Samples: 1 of event 'cpu-clock:u'\n 1\ta\t[.] f\n", &costs, &err), 0);
    assert_false(costs.with_kernel);
    assert_int_equal(perf_parse_report("12.5%\ta\t[.] f\n", &costs, &err), -EPROTO);
    assert_contains(err.message, "12.5%");
}

#define DUMP                                                                                   \
    "# callgrind format\nevents: Ir\nsummary: 160\n\nob=/usr/bin/app\nfl=a.c\nfn=main\n3 10\n" \
    "cob=/lib/libx.so\ncfn=0x0000000000001190\ncalls=2 0\n* 100\n+1 5\nfi=b.h\n-2 5\n\n"       \
    "fn=sum(int) [clone .isra.0]\n7 40\n\nob=/lib/libx.so\nfn=0x0000000000001190\n0 100\n\n"

TEST(callgrind_counts_a_function_without_its_callees_and_over_all_dumps)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(costs) struct costs costs = {0};

    scratch_write(scratch, "counts.7", DUMP "totals: 160\n");
    scratch_write(scratch, "counts.7.1", DUMP "totals: 160\n");
    scratch_write(scratch, "log.7", "");
    assert_int_equal(profiler_valgrind.read(scratch->path, &costs, NULL), 0);
    assert_close(costs.total, 320, 0);
    assert_close(amount_of(&costs, "main"), 40, 0);
    assert_close(amount_of(&costs, "sum"), 80, 0);
    assert_close(amount_of(&costs, "[libx.so]"), 200, 0);
}

TEST(a_count_that_would_be_short_is_refused)
{
    static const char *const cases[][3] = {
        {"counts.8", "", "left no count"},
        {"counts.8", DUMP, "left no count"},
        {"counts.8", DUMP "totals: 170\n", "do not add up"},
        {"log.8", "vex amd64->IR: unhandled instruction bytes: 0x62 0xF1", "AVX-512"},
        {"log.8", "Valgrind: I can't recover.  Giving up.  Sorry.", "-gdwarf-4"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(scratch) scratch = scratch_new();
        AUTO(costs) struct costs costs = {0};
        struct error err;

        scratch_write(scratch, "counts.7", DUMP "totals: 160\n");
        scratch_write(scratch, "counts.7.1", DUMP "totals: 160\n");
        scratch_write(scratch, cases[i][0], cases[i][1]);
        assert_true(profiler_valgrind.read(scratch->path, &costs, &err) < 0);
        assert_contains(err.message, cases[i][2]);
    }
}

TEST(a_share_varies_as_its_rounds_do_and_no_less_than_sampling_allows)
{
    const double totals[] = {1000, 1000, 1000, 1000};
    struct estimate wide =
        share_estimate(&(struct shares){(double[]){100, 300, 100, 300}, totals, 4});
    struct estimate even =
        share_estimate(&(struct shares){(double[]){200, 200, 200, 200}, totals, 4});

    assert_close(wide.center, 0.2, 1e-12);
    assert_close(wide.variance, 0.04 / 3 / 4, 1e-12);
    assert_close(even.variance, 0.2 * 0.8 / 4000, 1e-7);
}

TEST(a_part_that_is_the_whole_has_the_wholes_interval)
{
    const struct estimate all = {1, 0, 9};
    struct interval change = share_change(&all, &all, &(struct interval){1.1, 1.06, 1.15}, 0.05);

    assert_close(change.center, 0.1, 1e-9);
    assert_close(change.low, 0.06, 1e-9);
    assert_close(change.high, 0.15, 1e-9);
    assert_true(isnan(share_change(&all, &all, &(struct interval){1.1, NAN, NAN}, 0.05).low));
}

/* Ten rounds of 500 samples among `count` equal functions, of which f0 weighs `first` instead. */
static struct recordings draw(struct random *random, size_t count, double first)
{
    struct recordings rounds = {0};

    while (rounds.count < 10) {
        struct costs *costs = ARRAY_PUSH(rounds.items, rounds.count);
        AUTO_FREE double *samples = xcalloc(count, sizeof *samples);

        for (int i = 0; i < 500; i++) {
            double place = random_unit(random) * ((double)count - 1 + first) - first;

            samples[place < 0 ? 0 : 1 + (size_t)place]++;
        }
        for (size_t i = 0; i < count; i++) {
            AUTO_FREE char *name = xasprintf("f%zu", i);

            costs_add(costs, name, "app", samples[i]);
        }
        costs_merge(costs);
    }
    return rounds;
}

TEST(the_slower_function_is_found_and_the_others_are_rarely_blamed)
{
    struct random random = {1};
    const struct whole whole = {{1.075, 1.065, 1.085}, 1, 0.01};
    int found = 0, covered = 0, blamed = 0;

    for (int trial = 0; trial < 200; trial++) {
        AUTO(recordings) struct recordings base = draw(&random, 8, 1);
        AUTO(recordings) struct recordings candidate = draw(&random, 8, 1.6);
        AUTO(profiles) struct profiles profiles = {0};
        struct profile *profile = profiles_add(&profiles, "a", "b");
        bool other = false;

        attribute_change(&base, &candidate, &whole, profile);
        const struct function_change *top = &profile->functions[0];

        found += strcmp(top->function, "f0") == 0 && top->verdict == VERDICT_WORSE;
        covered += top->change.low < 0.075 && top->change.high > 0.075;
        for (size_t i = 1; i < profile->function_count; i++)
            other |= profile->functions[i].verdict >= VERDICT_BETTER;
        blamed += other;
    }
    print_message("of 200: found %d, covered %d, another blamed %d\n", found, covered, blamed);
    assert_int_equal(found, 200);
    assert_true(covered >= 190);
    assert_true(blamed <= 10);
}

static struct recordings exact(const char *symbol, const char *file, double amount)
{
    struct recordings rounds = {0};

    while (rounds.count < 3) {
        struct costs *costs = ARRAY_PUSH(rounds.items, rounds.count);

        costs_add(costs, "main", file, 6e8);
        costs_add(costs, symbol, file, amount);
        costs_merge(costs);
    }
    return rounds;
}

TEST(new_and_vanished_functions_count_in_full_and_waiting_stays_unexplained)
{
    AUTO(recordings) struct recordings base = exact("old", "a", 4e8);
    AUTO(recordings) struct recordings candidate = exact("new", "b", 6e8);
    AUTO(profiles) struct profiles profiles = {0};
    struct profile *profile = profiles_add(&profiles, "a", "b");

    profile->change = 0.35;
    attribute_change(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 0.5, 0.01}, profile);
    assert_int_equal(profile->function_count, 3);
    assert_string_equal(profile->functions[0].function, "new");
    assert_close(profile->functions[0].change.center, 0.3, 1e-9);
    assert_int_equal(profile->functions[0].verdict, VERDICT_WORSE);
    assert_close(profile->functions[1].change.center, -0.2, 1e-9);
    assert_int_equal(profile->functions[1].verdict, VERDICT_BETTER);
    assert_int_equal(profile->functions[2].verdict, VERDICT_SAME);
    assert_close(profile->unexplained, 0.25, 1e-9);
}

TEST(two_stripped_builds_are_one_row)
{
    AUTO(recordings) struct recordings base = exact("0x10", "/old/a", 4e8);
    AUTO(recordings) struct recordings candidate = exact("0x20", "/new/b", 6e8);
    AUTO(profiles) struct profiles profiles = {0};
    struct profile *profile = profiles_add(&profiles, "a", "b");

    attribute_change(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 1, 0.01}, profile);
    assert_int_equal(profile->function_count, 2);
    assert_string_equal(profile->functions[0].function, "[b]");
    assert_close(profile->functions[0].change.center, 0.2, 1e-9);
}

TEST(a_long_name_is_shown_without_its_templates_arguments)
{
    AUTO(recordings) struct recordings base = exact("old", "a", 4e8);
    AUTO(recordings)
    struct recordings candidate =
        exact("std::map<std::basic_string<char, std::char_traits<char> >, int>::find", "a", 6e8);
    SCOPED(run) run = run_new(KIND_RUN);
    SCOPED(document) document = document_new();
    struct profile *profile = profiles_add(&run->profiles, "a", "b");
    bool tells_of_moving = false;

    profile->metric = xstrdup("wall");
    attribute_change(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 1, 0.01}, profile);
    profile_sections(
        &(struct page){.document = document, .runs = {&run, 1}, .judgement = &run->judgement});
    assert_string_equal(table_at(document->blocks[1].table, 0, 0)->text, "std::map<…>::find");
    for (size_t i = 0; i < document->count; i++)
        tells_of_moving |= text_equal(document->blocks[i].key, "moved");
    assert_true(tells_of_moving);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_differs_between_builds),
        cmocka_unit_test(a_perf_report_is_summed_by_function),
        cmocka_unit_test(a_perf_report_tells_if_the_kernel_was_hidden_or_its_form_is_new),
        cmocka_unit_test(callgrind_counts_a_function_without_its_callees_and_over_all_dumps),
        cmocka_unit_test(a_count_that_would_be_short_is_refused),
        cmocka_unit_test(a_share_varies_as_its_rounds_do_and_no_less_than_sampling_allows),
        cmocka_unit_test(a_part_that_is_the_whole_has_the_wholes_interval),
        cmocka_unit_test(the_slower_function_is_found_and_the_others_are_rarely_blamed),
        cmocka_unit_test(new_and_vanished_functions_count_in_full_and_waiting_stays_unexplained),
        cmocka_unit_test(two_stripped_builds_are_one_row),
        cmocka_unit_test(a_long_name_is_shown_without_its_templates_arguments),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
