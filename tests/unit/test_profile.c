/* Reading profilers' output, and attributing a change to functions. */
#include "auditor/analysis/profile/attribution.h"
#include "auditor/stats/shares.h"
#include "core/base/random.h"
#include "core/base/strbuf.h"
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

/* Without its callees, under all callers. */
static double amount_of(const struct costs *costs, const char *function)
{
    double amount = 0;

    for (size_t i = 0; i < costs->count; i++)
        amount += text_equal(costs->items[i]->function, function) ? costs->items[i]->amount : 0;
    return amount;
}

/* The stacks that cost something, as "2 leaf:3 caller:7\n", where * marks an inlined frame. */
static char *stacks_text(const struct costs *costs)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < costs->count; i++) {
        if (!(costs->items[i]->amount > 0))
            continue;
        strbuf_printf(&text, "%g", costs->items[i]->amount);
        for (const struct cost *at = costs->items[i]; at; at = at->caller)
            strbuf_printf(&text, " %s%s:%u", at->frame.inlined ? "*" : "", at->function,
                          at->frame.line);
        strbuf_add_char(&text, '\n');
    }
    return strbuf_take(&text);
}

TEST(perfs_functions_keep_their_symbols_and_gain_lines_and_inlined_frames)
{
    char programs[] = "U     cpu-clock: \n"
                      "\t 9894b malloc@@GLIBC_2.2.5 (/usr/lib/libc.so.6)\n"
                      "\t  11c9 ns::render<void (int)> (/my (old) work/app)\n"
                      "\t  106d main (/my (old) work/app)\n"
                      "\tffffffffffffffff [unknown] ([unknown])\n\n"
                      "K     cpu-clock: \n"
                      "\t   abc [unknown] ([vdso])\n"
                      "\t  106d main (/my (old) work/app)\n\n";
    char sources[] = "U     cpu-clock: \n"
                     "\t 9894b checked_request2size\n  ./malloc/malloc.c:1338 (inlined)\n"
                     "\t 9894b __GI___libc_malloc\n  ./malloc/malloc.c:3292 (inlined)\n"
                     "\t  11c9 churn\n  /src/app.c:2 (inlined)\n"
                     "\t  11c9 render\n  /src/app.c:5 (inlined)\n"
                     "\t  106d main\n  /src/app.c:6\n"
                     "\tffffffffffffffff [unknown]\n\n"
                     "K     cpu-clock: \n"
                     "\t   abc [unknown]\n  ??:0\n"
                     "\t  106d main\n  /src/app.c:6\n\n";
    AUTO(costs) struct costs costs = {0};

    assert_int_equal(perf_parse_script(programs, sources, &costs, NULL), 0);

    AUTO_FREE char *text = stacks_text(&costs);
    assert_string_equal(
        text, "1 *checked_request2size:1338 malloc:3292 *churn:2 ns::render<void (int)>:5 main:6\n"
              "1 [kernel]:0 [vdso]:0 main:6\n");
    assert_string_equal(costs.items[0]->frame.path, "/my (old) work/app");
    assert_true(costs.with_kernel);
}

TEST(samples_without_stacks_are_summed_by_function)
{
    char script[] = "U     cpu-clock:u:      5611bb sum.constprop.0 (/proj/app)\n"
                    "U     cpu-clock:u:      7f0010 sum (/proj/libx.so)\n"
                    "U     cpu-clock:u:      5611eb [unknown] (/proj/bare)\n"
                    "U     cpu-clock:u:      7f1000 [unknown] (/tmp/perf-77.map)\n";
    AUTO(costs) struct costs costs = {0};

    assert_int_equal(perf_parse_script(script, NULL, &costs, NULL), 0);
    assert_false(costs.with_kernel);
    assert_close(amount_of(&costs, "sum"), 2, 0);
    assert_close(amount_of(&costs, "[bare]"), 1, 0);
    assert_close(amount_of(&costs, "[generated code]"), 1, 0);
}

TEST(a_script_of_another_form_or_without_frames_is_refused)
{
    AUTO(costs) struct costs costs = {0};
    struct error err;

    assert_int_equal(perf_parse_script((char[]){"12.5% a f\n"}, NULL, &costs, &err), -EPROTO);
    assert_contains(err.message, "12.5%");
    assert_int_equal(perf_parse_script((char[]){"U     cpu-clock: \n\n"}, NULL, &costs, &err),
                     -ENODATA);
}

#define DUMP                                                                                   \
    "# callgrind format\nevents: Ir\nsummary: 160\n\nob=/usr/bin/app\nfl=a.c\nfn=main\n3 10\n" \
    "cfn=sum(int) [clone .isra.0]'main\ncalls=1 7\n4 140\n4 5\nfi=b.h\n2 5\n\n"                \
    "fl=a.c\nfn=sum(int) [clone .isra.0]'main\n7 40\ncob=/lib/libx.so\n"                       \
    "cfn=0x0000000000001190'sum(int) [clone .isra.0]'main\ncalls=1 0\n8 1\n"                   \
    "cfn=0x0000000000001190'sum(int) [clone .isra.0]'main\ncalls=2 0\n9 99\n\n"                \
    "ob=/lib/libx.so\nfl=?\?\?\nfn=0x0000000000001190'sum(int) [clone .isra.0]'main\n0 100\n\n"

TEST(callgrind_counts_a_function_by_its_callers_and_over_all_dumps)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(costs) struct costs costs = {0};

    scratch_write(scratch, "counts.7", DUMP "totals: 160\n");
    scratch_write(scratch, "counts.7.1", DUMP "totals: 160\n");
    scratch_write(scratch, "log.7", "");
    assert_int_equal(profiler_valgrind.read(scratch->path, &costs, NULL), 0);
    assert_close(costs.total, 320, 0);

    AUTO_FREE char *text = stacks_text(&costs);
    assert_string_equal(text, "20 main:3\n10 main:4\n10 main:0\n80 sum:7 main:4\n"
                              "200 [libx.so]:0 sum:9 main:4\n");
}

TEST(only_the_projects_code_is_its_own)
{
    static const struct {
        struct frame frame;
        bool own;
        const char *source;
    } cases[] = {
        {{"parse", "/proj/p/app", "/proj/p/src/a.c", 1, false}, true, "src/a.c"},
        {{"parse", "/usr/local/bin/app", "/proj/p/src/a.c", 1, false}, true, "src/a.c"},
        {{"parse", "/proj/q/app", "/proj/q/src/a.c", 1, false}, true, "a.c"},
        {{"parse", "/proj/p/plain", "", 0, false}, true, NULL},
        {{"memcpy", "/proj/p/app", "", 0, false}, false, NULL},
        {{"malloc@plt", "/proj/p/plain", "", 0, false}, false, NULL},
        {{"<alloc::vec::Vec<T> as Drop>::drop", "/proj/p/plain", "", 0, false}, false, NULL},
        {{"0x0", "/proj/p/stripped", "", 0, false}, false, NULL},
        {{"push_back", "/proj/p/app", "/usr/include/c++/12/vector", 1, true}, false, NULL},
        {{"serde::de", "/proj/p/app", "/home/u/.cargo/registry/de.rs", 1, false}, false, NULL},
        {{"free", "/usr/lib/libc.so.6", "./malloc/malloc.c", 1, false}, false, NULL},
        {{"free", "/lib64/libc.so.6", "/build/glibc/malloc.c", 1, false}, false, NULL},
        {{"dot", "/proj/p/.venv/lib/blas.so", "", 0, false}, false, NULL},
        {FRAME_KERNEL, false, NULL},
    };
    const struct cost *added[ARRAY_LEN(cases)];
    AUTO(costs) struct costs costs = {0};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        added[i] = costs_add(&costs, NULL, &cases[i].frame, 1);
    costs_locate(&costs, "/proj/p");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (added[i]->own != cases[i].own || !text_equal(added[i]->source, cases[i].source))
            fail_msg("case %zu, %s", i, cases[i].frame.symbol);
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

static void attribute(const struct recordings *base, const struct recordings *candidate,
                      const struct whole *whole, struct profile *profile)
{
    AUTO(stacks) struct stacks stacks = {.whole = whole};

    stacks_add(&stacks, base, NULL);
    stacks_add(&stacks, candidate, NULL);
    attribute_change(&stacks, profile);
}

static void add_flat(struct costs *costs, const char *symbol, const char *path, double amount)
{
    costs_add(costs, NULL, &(struct frame){.symbol = symbol, .path = path, .source = ""}, amount);
}

/* Ten rounds of 500 samples among `count` equal functions, of which f0 weighs `first` instead. */
static struct recordings draw(struct random *random, size_t count, double first)
{
    struct recordings rounds = {0};

    while (rounds.count < 10) {
        struct costs *costs = ARRAY_PUSH(rounds.items, rounds.count);
        const struct cost *top =
            costs_add(costs, NULL, &(struct frame){"main", "/p/app", "", 0, false}, 0);
        AUTO_FREE double *samples = xcalloc(count, sizeof *samples);

        for (int i = 0; i < 500; i++) {
            double place = random_unit(random) * ((double)count - 1 + first) - first;

            samples[place < 0 ? 0 : 1 + (size_t)place]++;
        }
        for (size_t i = 0; i < count; i++) {
            AUTO_FREE char *name = xasprintf("f%zu", i);

            costs_add(costs, top, &(struct frame){name, "/p/app", "", 0, false}, samples[i]);
        }
        costs_locate(costs, "/p");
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

        attribute(&base, &candidate, &whole, profile);
        const struct function_change *top = &profile->functions.items[0];

        found += strcmp(top->function, "f0") == 0 && top->verdict == VERDICT_WORSE &&
                 text_equal(profile->causes.items[0].stack, "main\nf0");
        covered += top->change.low < 0.075 && top->change.high > 0.075;
        for (size_t i = 1; i < profile->functions.count; i++)
            other |= profile->functions.items[i].verdict >= VERDICT_BETTER;
        for (size_t i = 1; i < profile->causes.count; i++)
            other |= verdict_is_change(profile->causes.items[i].verdict);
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

        add_flat(costs, "main", file, 6e8);
        add_flat(costs, symbol, file, amount);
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
    attribute(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 0.5, 0.01}, profile);
    assert_int_equal(profile->functions.count, 3);
    assert_string_equal(profile->functions.items[0].function, "new");
    assert_close(profile->functions.items[0].change.center, 0.3, 1e-9);
    assert_int_equal(profile->functions.items[0].verdict, VERDICT_WORSE);
    assert_close(profile->functions.items[1].change.center, -0.2, 1e-9);
    assert_int_equal(profile->functions.items[1].verdict, VERDICT_BETTER);
    assert_int_equal(profile->functions.items[2].verdict, VERDICT_SAME);
    assert_close(profile->unexplained, 0.25, 1e-9);
    assert_int_equal(profile->causes.count + profile->frames.count, 0);
    assert_contains(profile->note, "no callers");
}

TEST(two_stripped_builds_are_one_row)
{
    AUTO(recordings) struct recordings base = exact("0x10", "/old/a", 4e8);
    AUTO(recordings) struct recordings candidate = exact("0x20", "/new/b", 6e8);
    AUTO(profiles) struct profiles profiles = {0};
    struct profile *profile = profiles_add(&profiles, "a", "b");

    attribute(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 1, 0.01}, profile);
    assert_int_equal(profile->functions.count, 2);
    assert_string_equal(profile->functions.items[0].function, "[b]");
    assert_close(profile->functions.items[0].change.center, 0.2, 1e-9);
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
    attribute(&base, &candidate, &(struct whole){{1.2, 1.2, 1.2}, 1, 0.01}, profile);
    profile_sections(&(struct page){.document = document,
                                    .result = &(struct result){0},
                                    .runs = {&run, 1},
                                    .judgement = &run->judgement});
    assert_string_equal(table_at(document->blocks[2].table, 0, 0)->text, "std::map<…>::find");
    for (size_t i = 0; i < document->count; i++)
        tells_of_moving |= text_equal(document->blocks[i].key, "moved");
    assert_true(tells_of_moving);
}

TEST(the_surest_change_leads_and_another_of_its_size_is_named)
{
    struct function_change rows[] = {
        {.function = (char[]){"noisy"}, .change = {0.16, 0.05, 0.27}, .verdict = VERDICT_WORSE},
        {.function = (char[]){"sure"}, .change = {0.12, 0.07, 0.17}, .verdict = VERDICT_WORSE},
        {.function = (char[]){"small"}, .change = {0.03, 0.02, 0.04}, .verdict = VERDICT_WORSE},
    };
    const struct profile profile = {
        .change = 0.3, .allocator = NAN, .functions = {.items = rows, .count = ARRAY_LEN(rows)}};
    SCOPED(document) document = document_new();
    AUTO(strbuf) struct strbuf text = {0};

    document_line(document, TONE_PLAIN, "%s", "");
    profile_append_cause(document, NULL, &profile, false);
    for (size_t i = 0; i < document->blocks->span_count; i++)
        strbuf_add(&text, document->blocks->spans[i].text);
    assert_string_equal(text.data, "sure adds 12%; noisy adds 16%");
}

/* From "20 main:1 parse:2 malloc, ...", in millions. A frame without a line is the C library's. */
static struct recordings told(const char *stacks, const char *project)
{
    AUTO(strlist) struct strlist each = {0};
    AUTO_FREE char *source = xasprintf("%s/a.c", project);
    struct recordings rounds = {0};

    strlist_split(&each, stacks, ",");
    while (rounds.count < 3) {
        struct costs *costs = ARRAY_PUSH(rounds.items, rounds.count);

        for (size_t i = 0; i < each.count; i++) {
            AUTO(strlist) struct strlist words = {0};
            const struct cost *at = NULL;

            strlist_split(&words, each.items[i], " ");
            for (size_t j = 1; j < words.count; j++) {
                char *line = words.items[j];
                const char *name = strsep(&line, ":");
                const struct frame frame = {name, line ? "/p/app" : "/lib/libc.so",
                                            line ? source : "", line ? (unsigned)atoi(line) : 0,
                                            false};

                at = costs_add(costs, at, &frame,
                               j + 1 < words.count ? 0 : 1e6 * atof(words.items[0]));
            }
        }
        costs_locate(costs, project);
    }
    return rounds;
}

/* As "main>parse:2 +20%". */
static char *causes_between(const struct recordings *base, const struct recordings *candidate,
                            struct profile *profile)
{
    const double ratio = recordings_total(candidate) / recordings_total(base);
    struct strbuf text = {0};

    profile->change = ratio - 1;
    attribute(base, candidate, &(struct whole){{ratio, ratio, ratio}, 1, 0.01}, profile);
    for (const struct function_change *at = profile->causes.items;
         at && at < profile->causes.items + profile->causes.count; at++)
        strbuf_item(&text, ", ", "%s:%u %+.0f%%", at->stack, at->line, 100 * at->change.center);
    for (char *c = text.data; c && *c; c++)
        *c = *c == '\n' ? '>' : *c;
    return strbuf_take(&text);
}

TEST(the_cause_is_the_deepest_function_of_the_project_that_holds_the_change)
{
    static const char *const cases[][3] = {
        /* A library's time is its caller's, also under a callback. */
        {"50 start main:1 a:2 malloc, 50 start main:1 b:3 qsort cmp:4 strcmp",
         "70 start main:1 a:2 malloc, 40 start main:1 b:3 qsort cmp:4 strcmp",
         "main>a:2 +20%, main>b>cmp:4 -10%"},
        /* A helper that one caller uses more, and one that is slower for all. */
        {"20 main:1 a:2 help:9, 30 main:1 b:3 help:9, 50 start main:1",
         "40 main:1 a:2 help:9, 30 main:1 b:3 help:9, 50 start main:1", "main>a:2 +20%"},
        {"20 main:1 a:2 help:9, 30 main:1 b:3 help:9, 50 start main:1",
         "30 main:1 a:2 help:9, 45 main:1 b:3 help:9, 50 start main:1", "main>b>help:9 +25%"},
        /* Work that is done twice, spread over callees. */
        {"10 main:1 a:2 x:5, 10 main:1 a:2 y:6, 10 main:1 a:2 z:7, 70 start main:1",
         "20 main:1 a:2 x:5, 20 main:1 a:2 y:6, 20 main:1 a:2 z:7, 70 start main:1",
         "main>a:2 +30%"},
        /* main holds every change, and is the cause only of its own. */
        {"30 main:1 x:5, 30 main:1 y:6, 40 main:1 z:7",
         "39 main:1 x:5, 38 main:1 y:6, 47 main:1 z:7, 5 main:2 write",
         "main>x:5 +9%, main>y:6 +8%, main>z:7 +7%, main:2 +5%"},
        /* A wrapper that comes or goes, around the project's code or a library's, is no change. */
        {"60 main:1 hot:5, 40 main:2 b:3", "60 main:1 wrap:4 hot:5, 40 main:2 b:3", ""},
        {"90 main:1 wrap:4 inner:6 hot:5 more:7 x:8, 10 main:2", "90 main:1 hot:5 x:8, 10 main:2",
         ""},
        {"60 main:1 write, 40 main:2 b:3", "60 main:1 wrap:4 write, 40 main:2 b:3", ""},
        /* Its own time counts, and so does a change under it. */
        {"60 main:1 hot:5, 40 main:2 b:3", "70 main:1 wrap:4 hot:5, 5 main:1 wrap:9, 40 main:2 b:3",
         "main>hot:5 +10%, main>wrap:9 +5%"},
        /* A new function that adds calls is no wrapper. */
        {"60 main:1 hot:5, 40 main:2 b:3",
         "60 main:1 hot:5, 20 main:3 check:4 hot:5, 40 main:2 b:3", "main>check:4 +20%"},
        /* Another depth of recursion is no change. */
        {"100 main:1 a:2 b:3 a:4", "100 main:1 a:2 b:3 a:2 b:3 a:4", ""},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        AUTO(recordings) struct recordings base = told(cases[i][0], "/p");
        AUTO(recordings) struct recordings candidate = told(cases[i][1], "/p");
        AUTO(profiles) struct profiles profiles = {0};
        AUTO_FREE char *found =
            causes_between(&base, &candidate, profiles_add(&profiles, "a", "b"));

        assert_string_equal(found, cases[i][2]);
        assert_int_equal(isfinite(profiles.items->allocator) != 0, i == 0);
    }
}

TEST(the_line_is_the_one_that_changed_although_a_costlier_one_moved)
{
    SCOPED(scratch) old = scratch_new();
    SCOPED(scratch) new = scratch_new();

    scratch_write(old, "a.c", "hot();\nmild();\n");
    scratch_write(new, "a.c", "\n\n    hot();\n    mild();\n");

    AUTO(recordings) struct recordings base = told("90 start main:1, 10 start main:2", old->path);
    AUTO(recordings)
    struct recordings candidate = told("90 start main:3, 20 start main:4", new->path);
    AUTO(profiles) struct profiles profiles = {0};
    AUTO_FREE char *found = causes_between(&base, &candidate, profiles_add(&profiles, "a", "b"));

    assert_string_equal(found, "main:4 +10%");
    assert_string_equal(profiles.items->causes.items->source, "a.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_lose_what_differs_between_builds),
        cmocka_unit_test(perfs_functions_keep_their_symbols_and_gain_lines_and_inlined_frames),
        cmocka_unit_test(samples_without_stacks_are_summed_by_function),
        cmocka_unit_test(a_script_of_another_form_or_without_frames_is_refused),
        cmocka_unit_test(callgrind_counts_a_function_by_its_callers_and_over_all_dumps),
        cmocka_unit_test(only_the_projects_code_is_its_own),
        cmocka_unit_test(a_count_that_would_be_short_is_refused),
        cmocka_unit_test(a_share_varies_as_its_rounds_do_and_no_less_than_sampling_allows),
        cmocka_unit_test(a_part_that_is_the_whole_has_the_wholes_interval),
        cmocka_unit_test(the_slower_function_is_found_and_the_others_are_rarely_blamed),
        cmocka_unit_test(new_and_vanished_functions_count_in_full_and_waiting_stays_unexplained),
        cmocka_unit_test(two_stripped_builds_are_one_row),
        cmocka_unit_test(a_long_name_is_shown_without_its_templates_arguments),
        cmocka_unit_test(the_surest_change_leads_and_another_of_its_size_is_named),
        cmocka_unit_test(the_cause_is_the_deepest_function_of_the_project_that_holds_the_change),
        cmocka_unit_test(the_line_is_the_one_that_changed_although_a_costlier_one_moved),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
