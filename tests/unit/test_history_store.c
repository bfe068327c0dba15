#include "auditor/analysis/history/select.h"
#include "core/base/random.h"
#include "core/base/units.h"
#include "db/lookup.h"
#include "tests/unit/support/stored.h"

static struct run *loaded(struct history *history, const char *id)
{
    struct run *run = NULL;
    struct error err;

    assert_ok(history_load(history, id, &run, &err));
    return run;
}

static void assert_sql(struct history *history, const char *sql, const char *expected)
{
    AUTO_FREE char *rows = stored_sql(history_path(history), sql);

    assert_string_equal(rows, expected);
}

TEST(a_run_comes_back_as_it_went_in)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "new/folder/h?x=%20#.db", HISTORY_WRITE);
    SCOPED(run) run = stored_rich_run();
    struct error err;

    assert_true(run->judgement.comparisons.count > 0);
    assert_ok(history_store(history, run, &err));
    assert_ok(history_store(history, run, &err));

    SCOPED(history) reader = stored_open(scratch, "new/folder/h?x=%20#.db", HISTORY_READ);
    SCOPED(run) back = loaded(reader, run->id);
    assert_runs_equal(run, back);
    assert_sql(history, "SELECT count(*) FROM runs", "1\n");
    assert_int_equal(history_store(reader, run, &err), -EACCES);
}

TEST(a_judgement_against_earlier_runs_comes_back_without_them)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) earlier = NULL;
    SCOPED(run) run = stored_judged_run(INT64_C(1772366400000000000), &earlier);
    struct error err;

    assert_int_equal(run->judgement.ranking_count, 3);
    assert_int_equal(run->judgement.crossing_count, 1);
    assert_int_equal(run->against.missing.count, 1);
    assert_int_equal(run->against.environment.count, 1);
    assert_int_equal(run->against.workload.count, 1);
    assert_ok(history_store(history, run, &err));

    SCOPED(run) back = loaded(history, run->id);
    assert_runs_equal(run, back);
    assert_sql(history, "SELECT gate FROM runs", "fail\n");
    assert_sql(history, "SELECT count(*) FROM comparisons", "3\n");
}

TEST(a_checkpoint_has_no_verdict_of_its_gate)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_rich_run();
    struct error err;

    assert_int_equal(gate_outcome(&run->judgement.gate), GATE_FAIL);
    assert_ok(history_checkpoint(history, run, false, &err));
    assert_sql(history, "SELECT gate, gate_reason FROM runs", "undecided|\n");
}

TEST(any_layout_of_samples_survives_checkpoints)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    struct random random = {1};
    struct error err;

    for (int trial = 0; trial < 12; trial++) {
        SCOPED(run) run = stored_plain_run("x", 1, 1);
        struct metric *metric = benchmark_metric(run->benchmarks[0], "m", UNIT_COUNT, false);
        uint64_t stay = UINT64_C(1) << random_below(&random, 12);
        uint32_t process = 0;

        for (int i = 0; i < 2500; i++) {
            process += random_below(&random, stay) ? 0 : random_below(&random, 20) ? 1 : 7;
            metric_add(metric,
                       ldexp(random_unit(&random) - 0.5, (int)random_below(&random, 200) - 100),
                       process, random_below(&random, 9) ? 0 : (uint32_t)random_below(&random, 16));
            if (random_below(&random, 700) == 0 || i == 2499)
                assert_ok(history_checkpoint(history, run, false, &err));
        }
        run->status = RUN_RUNNING;
        run->analysis = ANALYSIS_NONE;
        judgement_clear(&run->judgement);

        SCOPED(run) back = loaded(history, run->id);
        assert_runs_equal(run, back);
    }
}

TEST(a_checkpoint_writes_only_what_is_new)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_plain_run("x", 7, 1);
    struct metric *wall = benchmark_primary(run->benchmarks[0]);
    struct error err;

    assert_ok(history_checkpoint(history, run, false, &err));
    wall->samples[0].flags = SAMPLE_WARMUP;
    metric_add(wall, 8, 5, 0);
    assert_ok(history_checkpoint(history, run, false, &err));
    assert_sql(history, "SELECT items FROM stored_samples", "[7,7,7,7,7]\n[8]\n");
    assert_sql(history, "SELECT sum(warmup) FROM samples", "0\n");

    assert_ok(history_checkpoint(history, run, true, &err));
    assert_sql(history, "SELECT sum(warmup), count(*) FROM samples", "1|6\n");
}

TEST(a_checkpoint_follows_metrics_that_moved)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_plain_run("x", 7, 1);
    struct benchmark *benchmark = run->benchmarks[0];
    struct metric *added = benchmark_metric(benchmark, "added", UNIT_COUNT, false);
    struct error err;

    assert_ok(history_checkpoint(history, run, false, &err));
    metric_add(added, 3, 0, 0);
    benchmark->metrics[1] = benchmark->metrics[0];
    benchmark->metrics[0] = added;
    assert_ok(history_checkpoint(history, run, false, &err));
    assert_sql(history, "SELECT metric, sum(value) FROM samples GROUP BY 1",
               "added|3.0\nwall|35.0\n");
}

static void settle(const struct history *history)
{
    SCOPED(history) other = NULL;
    struct error err;

    assert_ok(select_open(history_path(history), HISTORY_READ, &other, &err));
}

TEST(an_abandoned_run_is_interrupted_with_what_it_had)
{
    SCOPED(scratch) scratch = scratch_new();
    struct history *measuring = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(history) reader = stored_open(scratch, "h.db", HISTORY_READ);
    SCOPED(run) run = stored_plain_run("x", 7, 1);
    struct error err;

    assert_ok(history_checkpoint(measuring, run, false, &err));
    AUTO_FREE char *later = stored_add(measuring, stored_plain_run("y", 1, 2));
    settle(reader);
    SCOPED(run) alive = loaded(reader, run->id);
    assert_int_equal(alive->status, RUN_RUNNING);

    SCOPED(history) writer = stored_open(scratch, "h.db", HISTORY_WRITE);
    assert_int_equal(history_amend(writer, run->id, NULL, "early", &err), -EBUSY);
    history_free(measuring);
    assert_ok(history_amend(writer, run->id, NULL, "killed", &err));
    SCOPED(run) dead = NULL;
    assert_ok(select_id(reader, run->id, &dead, &err));
    assert_int_equal(dead->status, RUN_INTERRUPTED);
    assert_close(dead->benchmarks[0]->metrics[0]->summary.median, 7, 0);

    settle(reader);
    assert_sql(reader, "SELECT status, n, median FROM results WHERE benchmark = 'x'",
               "interrupted|5|7.0\n");
    assert_sql(reader, "SELECT note FROM runs WHERE status = 'interrupted'", "killed\n");
    SCOPED(run) last = NULL;
    assert_ok(select_run(reader, "p", "last", &last, &err));
    assert_string_equal(last->id, later);
}

static struct history *finishing;

static void finish_meanwhile(struct run *run)
{
    struct run finished = *run;
    struct error err;

    finished.status = RUN_COMPLETE;
    assert_ok(history_store(finishing, &finished, &err));
}

TEST(settling_spares_a_run_that_finished_meanwhile)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = finishing = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_plain_run("x", 7, 1);
    struct error err;

    run->status = RUN_RUNNING;
    assert_ok(history_store(history, run, &err));
    history_settle(history, finish_meanwhile);
    assert_sql(history, "SELECT status FROM runs", "complete\n");
}

TEST(equal_facts_and_findings_are_stored_once)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    const char *count = "SELECT (SELECT count(*) FROM stored_finding),"
                        " (SELECT count(*) FROM stored_fact WHERE class <> 'volatile')";

    free(stored_add(history, stored_rich_run()));
    AUTO_FREE char *once = stored_sql(history_path(history), count);
    free(stored_add(history, stored_rich_run()));
    assert_sql(history, count, once);
}

TEST(the_views_unpack_what_was_stored)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);

    free(stored_add(history, stored_rich_run()));
    assert_sql(history,
               "SELECT started, metric, n, allocator, parameters, tags FROM results"
               " WHERE variant = 'variant 0'",
               "2026-03-01T12:00:00Z|wall|10|glibc|{\"size\":\"small\"}|{\"branch\":\"main\"}\n");
    assert_sql(history, "SELECT count(*), count(metric) FROM results", "4|3\n");
    assert_sql(history, "SELECT seed, benchmarks, fails, git_dirty FROM runs",
               "18446744073709551614|4|1|1\n");
    assert_sql(history,
               "SELECT group_concat(process, ''), sum(warmup), sum(disturbed), sum(scaled),"
               " sum(measured), max(position) FROM samples"
               " WHERE metric = 'rate' AND benchmark LIKE 'sort%'",
               "0001112223334445556677791010111111|6|3|29|23|28\n");
    assert_sql(history,
               "SELECT process, sequence, block, exit_code, signal FROM executions"
               " WHERE benchmark = 'crash' OR sequence = 23",
               "11|23|1|0|\n0|4294967295|0||11\n");
    assert_sql(history,
               "SELECT fact, value, typeof(value), reason FROM facts WHERE benchmark IS NULL"
               " ORDER BY fact",
               "cpu.model|Model 9|text|\ncpu.online_count|8|integer|\n"
               "cpu.turbo||null|only root may read it\nlater.load|0.25|real|\n");
    assert_sql(history, "SELECT rule, benchmark FROM findings WHERE status = 'fail'",
               "run.failed|crash\n");
    assert_sql(history, "SELECT verdict FROM comparisons WHERE is_primary AND ratio > 1.9",
               "worse\n");
}

TEST(peers_share_all_three_fingerprints)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_plain_run("x", 1, 1);
    struct run *other[6];
    AUTO(peers) struct peers peers = {0};
    struct error err;

    for (int i = 0; i < 6; i++)
        other[i] = stored_plain_run("x", 10 + i, 10 + i);
    other[1]->settings = digest_bytes("turbo", 5);
    other[2]->benchmarks[0]->workload_fingerprint = digest_bytes("binary", 6);
    other[3]->benchmarks[0]->failed = 1;
    other[4]->status = RUN_INTERRUPTED;
    for (int i = 0; i < 6; i++)
        free(stored_add(history, other[i]));
    assert_ok(history_store(history, run, &err));

    assert_ok(history_peers(history, run, run->benchmarks[0], run->benchmarks[0]->metrics[0], 9,
                            &peers, &err));
    assert_int_equal(peers.count, 2);
    assert_close(peers.items[0].summary.median, 15, 0);
    assert_close(peers.items[1].summary.median, 10, 0);
}

TEST(the_previous_run_is_the_latest_complete_one_of_the_experiment)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    AUTO(runs) struct runs runs = {0};
    AUTO_FREE char *id = NULL;
    struct error err;

    for (int i = 0; i < 5; i++) {
        runs_add(&runs, stored_plain_run("x", 1, 1));
        runs.items[i]->experiment = digest_bytes(i == 2 ? "b" : "a", 1);
    }
    runs.items[3]->status = RUN_FAILED;
    assert_ok(history_store_all(history, &runs, &err));
    assert_ok(history_previous(history, runs.items[2], &id, &err));
    assert_null(id);
    assert_ok(history_previous(history, runs.items[4], &id, &err));
    assert_string_equal(id, runs.items[1]->id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_comes_back_as_it_went_in),
        cmocka_unit_test(a_judgement_against_earlier_runs_comes_back_without_them),
        cmocka_unit_test(a_checkpoint_has_no_verdict_of_its_gate),
        cmocka_unit_test(any_layout_of_samples_survives_checkpoints),
        cmocka_unit_test(a_checkpoint_writes_only_what_is_new),
        cmocka_unit_test(a_checkpoint_follows_metrics_that_moved),
        cmocka_unit_test(an_abandoned_run_is_interrupted_with_what_it_had),
        cmocka_unit_test(settling_spares_a_run_that_finished_meanwhile),
        cmocka_unit_test(equal_facts_and_findings_are_stored_once),
        cmocka_unit_test(the_views_unpack_what_was_stored),
        cmocka_unit_test(peers_share_all_three_fingerprints),
        cmocka_unit_test(the_previous_run_is_the_latest_complete_one_of_the_experiment),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
