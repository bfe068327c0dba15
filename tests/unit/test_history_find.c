/* Selectors, lists, trends and the timeline. */

#include "auditor/analysis/history/select.h"
#include "auditor/analysis/history/trend.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "db/baselines.h"
#include "db/timeline.h"
#include "tests/unit/support/stored.h"

/* Its id is `prefix` and zeros. */
static struct run *with_id(struct run *run, const char *prefix)
{
    memset(run->id, '0', RUN_ID_LENGTH);
    memcpy(run->id, prefix, strnlen(prefix, RUN_ID_LENGTH));
    return run;
}

/* aa1 and aa2 have four benchmarks. bb was stored after them but started first. */
static struct history *four_runs(const struct scratch *scratch)
{
    struct history *history = stored_open(scratch, "h.db", HISTORY_WRITE);
    struct run *second = with_id(stored_rich_run(), "aa2");
    struct run *other = with_id(stored_plain_run("crash", 5, 2000), "cc");

    second->started_ns += 10;
    pairs_set(&second->tags, "ci", "yes");
    text_set(&second->host, "beta");
    text_set(&second->commit, "FEDCBA98");
    text_set(&other->project, "other");
    free(stored_add(history, with_id(stored_rich_run(), "aa1")));
    free(stored_add(history, second));
    free(stored_add(history, with_id(stored_plain_run("100%", 5, 1000), "bb")));
    free(stored_add(history, other));
    return history;
}

/* "aa1 aa2:crash" for the runs that are selected; else the error. */
static void assert_selects(struct history *history, const char *selector, const char *expected)
{
    AUTO(runs) struct runs runs = {0};
    AUTO(strbuf) struct strbuf text = {0};
    struct error err;

    if (select_runs(history, "p", selector, &runs, &err) < 0) {
        assert_true(expected[0] == '!');
        assert_contains(err.message, expected + 1);
        return;
    }
    for (size_t i = 0; i < runs.count; i++) {
        strbuf_printf(&text, "%s%.3s", i ? " " : "", runs.items[i]->id);
        if (runs.items[i]->benchmark_count == 1 && runs.items[i]->kind == KIND_WRAP)
            strbuf_printf(&text, ":%s", runs.items[i]->benchmarks[0]->name);
    }
    assert_string_equal(strbuf_text(&text), expected);
}

static int name_runs(struct history *history, const char *name, const char *selector,
                     struct error *err)
{
    AUTO(strlist) struct strlist selectors = {0}, ids = {0};

    strlist_add(&selectors, selector);
    int rc = select_ids(history, "p", &selectors, &ids, err);
    return rc < 0 ? rc : baseline_set(history, "p", name, &ids, err);
}

TEST(selectors_name_runs_and_benchmarks)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = four_runs(scratch);
    struct error err;

    assert_ok(name_runs(history, "main", "aa2,aa1,last~1", &err));
    assert_selects(history, "last", "bb0");
    assert_selects(history, "last~2", "aa1");
    assert_selects(history, "CC", "cc0");
    assert_selects(history, "main,aa1,b", "aa2 aa1 bb0");
    assert_selects(history, "main:crash", "aa2:crash aa1:crash");
    assert_selects(history, "aa1,aa2:cra", "aa1:crash aa2:crash");
    assert_selects(history, "aa1:sort -t, -k1:2,aa2:crash,last",
                   "aa1:sort -t, -k1:2 aa2:crash bb0");
    assert_selects(history, "aa", "!several runs");
    assert_selects(history, "mian", "!did you mean 'main'");
    assert_selects(history, "last~3", "!has only 3 runs");
    assert_selects(history, "last~-1", "!needs a number");
    assert_selects(history, "aa1,", "!no run or baseline ''");
    assert_selects(history, "aa1:r", "!fits several");
    assert_selects(history, "aa1:zzz", "!it has 'sort");
}

TEST(a_baseline_cannot_pass_for_something_else)
{
    static const char *const names[] = {"", "last", "last~1", "a,b", "a:b", "-x", "bb00000000"};
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = four_runs(scratch);
    struct error err;

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        assert_int_equal(name_runs(history, names[i], "last", &err), -EINVAL);
    assert_ok(name_runs(history, "0123456789abcdef", "last", &err));
    assert_ok(name_runs(history, "cc", "aa1", &err));
    assert_selects(history, "cc", "aa1");
    assert_ok(baseline_remove(history, "p", "cc", &err));
    assert_selects(history, "cc", "cc0");
    assert_int_equal(baseline_remove(history, "p", "cc", &err), -ENOENT);
}

static void assert_page(struct history *history, struct run_filter filter, size_t offset,
                        size_t limit, const char *expected)
{
    AUTO(run_list) struct run_list list = {0};
    AUTO(strbuf) struct strbuf text = {0};
    struct error err;

    assert_ok(history_list(history, &filter, offset, limit, &list, &err));
    for (size_t i = 0; i < list.count; i++)
        strbuf_printf(&text, "%s%.3s", i ? " " : "", list.items[i].run->id);
    strbuf_add(&text, list.more ? " ..." : "");
    assert_string_equal(strbuf_text(&text), expected);
}

#define assert_lists(expected, ...) \
    assert_page(history, (struct run_filter){__VA_ARGS__}, 0, SIZE_MAX, expected)

TEST(lists_are_filtered_and_paged)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = four_runs(scratch);
    SCOPED(run) plain = stored_plain_run("crash", 1, 1);
    AUTO(pairs) struct pairs tags = {0};
    const char *workload = plain->benchmarks[0]->workload_fingerprint.hex;

    assert_lists("aa2 aa1 cc0 bb0", 0);
    assert_lists("aa2 aa1 bb0", .project = "p");
    assert_lists("aa2 aa1 cc0", .benchmark = "crash");
    assert_lists("aa2", .commit = "fedc");
    assert_lists("aa1", .host = "alpha");
    assert_lists("cc0 bb0", .fingerprint = plain->settings.hex);
    assert_lists("cc0", .fingerprint = workload, .benchmark = "crash");
    assert_lists("cc0", .since_ns = 2000, .until_ns = 2000);
    assert_lists("bb0", .search = "%");
    assert_lists("aa2 aa1", .search = "drop table");
    assert_lists("aa2", .search = "ci=y");
    assert_lists("aa2", .search = "FEDC");
    pairs_set(&tags, "branch", "main");
    assert_lists("aa2 aa1", .tags = tags);
    pairs_set(&tags, "ci", "yes");
    assert_lists("aa2", .tags = tags);
    assert_page(history, (struct run_filter){0}, 1, 2, "aa1 cc0 ...");
    assert_page(history, (struct run_filter){0}, 2, 2, "cc0 bb0");
}

/* 30 runs that step from 100 to 120 at the 15th; the third failed. Gives the step's cause. */
static char *cause_of_step(int new_commit_at, int turbo_at, int rebuilt_at, int loaded_at)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    AUTO(runs) struct runs runs = {0};
    AUTO(trend) struct trend trend = {0};
    struct error err;

    for (int i = 29; i >= 0; i--) {
        struct run *run = stored_plain_run("x", (i < 15 ? 100 : 120) + i * 7 % 5 * 0.1, 1000 + i);

        run->commit = xstrdup(i < new_commit_at ? "1111" : "2222");
        run->benchmarks[0]->failed = i == 2;
        facts_set_text(run->facts, FACT_CPU_TURBO, i < turbo_at ? "on" : "off");
        facts_set_text(run->benchmarks[0]->workload, FACT_PROGRAM_PATH, "/bin/app");
        if (rebuilt_at)
            facts_set_text(run->benchmarks[0]->workload, FACT_PROGRAM_SHA256,
                           i < rebuilt_at ? "aa" : "bb");
        findings_add(&run->findings, "system.load", i < loaded_at ? FINDING_WARN : FINDING_FAIL,
                     "busy", NULL, NULL);
        runs_add(&runs, run);
    }
    assert_ok(history_store_all(history, &runs, &err));
    assert_ok(trend_load(history, &(struct run_filter){.project = "p", .benchmark = "x"}, SIZE_MAX,
                         &trend, &err));
    assert_ok(trend_find_changes(history, &trend, THRESHOLD_DEFAULT, &err));
    assert_true(isnan(trend.values[2]));
    assert_int_equal(trend.change_count, 1);
    assert_int_equal(trend.changes[0].index, 15);
    assert_int_equal(trend.changes[0].verdict, VERDICT_WORSE);
    assert_close(trend.changes[0].ratio.center, 1.2, 0.01);
    return trend_change_cause(&trend, trend.changes);
}

TEST(a_step_is_laid_to_the_commit_or_the_machine)
{
    AUTO_FREE char *commit = cause_of_step(15, 25, 0, 30);
    AUTO_FREE char *machine = cause_of_step(5, 15, 0, 30);
    AUTO_FREE char *nearby = cause_of_step(15, 16, 0, 30);

    assert_string_equal(commit, "the commit changed (1111 → 2222)");
    assert_string_equal(machine, "the machine changed (turbo: on → off)");
    assert_contains(nearby, "the machine changed around then (turbo");
}

static void add_change(struct events *events, const char *host, int64_t time_ns, const char *fact)
{
    *ARRAY_PUSH(events->items, events->count) = (struct event){
        .time_ns = time_ns, .host = xstrdup(host), .fact = xstrdup(fact), .after = xstrdup("on")};
}

static void assert_events(struct history *history, struct timeline_filter filter,
                          const char *expected)
{
    AUTO(events) struct events events = {0};
    AUTO(strbuf) struct strbuf text = {0};
    struct error err;

    assert_ok(timeline_events(history, &filter, &events, &err));
    for (size_t i = 0; i < events.count; i++)
        strbuf_printf(&text, "%s%s", i ? " " : "", events.items[i].fact);
    assert_string_equal(strbuf_text(&text), expected);
}

TEST(the_timeline_is_filtered_and_trimmed_by_host)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    AUTO(events) struct events events = {0};
    struct timeline_batch batch = {.host = "a", .events = &events};
    struct error err;

    add_change(&events, "b", 5, "cpu.frequent");
    add_change(&events, "a", 10, "cpu.turbo");
    add_change(&events, "a", 10, "cpu.freq.epp");
    add_change(&events, "a", 30, "kernel");
    assert_ok(timeline_append(history, &batch, &err));
    assert_ok(timeline_append(history, &batch, &err));
    assert_events(history, (struct timeline_filter){.host = "a"}, "cpu.turbo cpu.freq.epp kernel");
    assert_events(history, (struct timeline_filter){.limit = 2}, "cpu.freq.epp kernel");
    assert_events(history, (struct timeline_filter){.fact = "cpu.freq"}, "cpu.freq.epp");
    assert_events(history, (struct timeline_filter){.since_ns = 5, .until_ns = 5}, "cpu.frequent");

    assert_ok(timeline_append(
        history, &(struct timeline_batch){.host = "a", .keep_events_from_ns = 30}, &err));
    assert_events(history, (struct timeline_filter){0}, "cpu.frequent kernel");
}

TEST(what_was_last_seen_is_replaced_not_piled_up)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(facts) seen = facts_new();
    SCOPED(facts) loaded = facts_new();
    AUTO_FREE char *boot_id = NULL;
    struct error err;

    for (int i = 0; i < 3; i++) {
        facts_set_integer(seen, FACT_CPU_ONLINE_COUNT, i);
        assert_ok(timeline_append(
            history, &(struct timeline_batch){.host = "a", .seen = seen, .boot_id = "b"}, &err));
    }
    assert_ok(timeline_last_seen(history, "a", loaded, &boot_id, &err));
    assert_string_equal(boot_id, "b");
    assert_string_equal(facts_text(loaded, FACT_CPU_ONLINE_COUNT), "2");

    AUTO_FREE char *rows = stored_sql(history_path(history), "SELECT count(*) FROM stored_fact");
    assert_string_equal(rows, "1\n");
}

static int stop_if(void *wanted)
{
    return *(const bool *)wanted;
}

TEST(a_long_search_can_be_stopped_and_made_again)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    AUTO(runs) struct runs runs = {0};
    AUTO(run_list) struct run_list list = {0};
    const struct run_filter filter = {.search = "needle"};
    struct error err;
    bool stop = true;

    for (int i = 1; i <= 200; i++)
        runs_add(&runs, stored_plain_run(i == 1 ? "needle" : "hay", 5, i));
    assert_ok(history_store_all(history, &runs, &err));

    SCOPED(history) reader = stored_open(scratch, "h.db", HISTORY_READ);
    history_stop_when(reader, stop_if, &stop);
    assert_int_equal(history_list(reader, &filter, 0, 10, &list, &err), -EINTR);
    stop = false;
    assert_ok(history_list(reader, &filter, 0, 10, &list, &err));
    assert_int_equal(list.count, 1);
}

TEST(a_step_under_load_with_the_same_binary_is_not_laid_to_the_commit)
{
    AUTO_FREE char *loaded = cause_of_step(15, 25, 25, 15);
    AUTO_FREE char *rebuilt_nearby = cause_of_step(15, 25, 16, 17);

    assert_string_equal(loaded, "the machine's load rose");
    assert_string_equal(rebuilt_nearby, "the commit changed (1111 → 2222)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selectors_name_runs_and_benchmarks),
        cmocka_unit_test(a_baseline_cannot_pass_for_something_else),
        cmocka_unit_test(lists_are_filtered_and_paged),
        cmocka_unit_test(a_long_search_can_be_stopped_and_made_again),
        cmocka_unit_test(a_step_is_laid_to_the_commit_or_the_machine),
        cmocka_unit_test(the_timeline_is_filtered_and_trimmed_by_host),
        cmocka_unit_test(what_was_last_seen_is_replaced_not_piled_up),
        cmocka_unit_test(a_step_under_load_with_the_same_binary_is_not_laid_to_the_commit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
