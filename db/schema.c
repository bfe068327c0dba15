#include "db/schema.h"

#include <inttypes.h>

#include "db/views.h"

/* A run's rows are clustered by its key, so loading one reads few pages at any size. */
static const char *const version_1[] = {
    "CREATE TABLE stored_run (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    " project TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, started_ns INTEGER NOT NULL,"
    " duration_ns INTEGER, variant_order TEXT NOT NULL, version TEXT, host TEXT, directory TEXT,"
    " git_commit TEXT, git_dirty INTEGER, seed INTEGER NOT NULL, threshold REAL, experiment TEXT,"
    " format TEXT, source TEXT, merged INTEGER NOT NULL, analysed INTEGER NOT NULL, hardware TEXT,"
    " settings TEXT, steady_facts INTEGER, volatile_facts INTEGER, fail_count INTEGER NOT NULL,"
    " warn_count INTEGER NOT NULL, note TEXT)",
    "CREATE INDEX run_by_storing ON stored_run (project)",
    "CREATE INDEX run_by_start ON stored_run (project, started_ns)",
    "CREATE INDEX run_by_experiment ON stored_run (experiment, project)",
    "CREATE INDEX run_unfinished ON stored_run (status) WHERE status = 'running'",

    "CREATE TABLE stored_tag (run INTEGER, name TEXT, value TEXT NOT NULL,"
    " PRIMARY KEY (run, name)) WITHOUT ROWID",
    "CREATE TABLE stored_argument (run INTEGER, position INTEGER, word TEXT NOT NULL,"
    " PRIMARY KEY (run, position)) WITHOUT ROWID",

    /* `project` and `started_ns` repeat the run's, for the indexes. */
    "CREATE TABLE stored_benchmark (run INTEGER, position INTEGER, name TEXT NOT NULL,"
    " project TEXT NOT NULL, started_ns INTEGER NOT NULL, conditions INTEGER, group_name TEXT,"
    " variant TEXT, workload TEXT, facts INTEGER, failed INTEGER NOT NULL, warmup TEXT NOT NULL,"
    " steady_from INTEGER, warmup_needed INTEGER, warmup_bias REAL, warmup_declared INTEGER,"
    " failure TEXT, PRIMARY KEY (run, position)) WITHOUT ROWID",
    "CREATE INDEX benchmark_by_name ON stored_benchmark (name, project, started_ns)",
    "CREATE INDEX benchmark_by_conditions ON stored_benchmark (conditions, started_ns)"
    " WHERE conditions IS NOT NULL",
    "CREATE TABLE stored_parameter (run INTEGER, benchmark INTEGER, name TEXT, value TEXT NOT NULL,"
    " PRIMARY KEY (run, benchmark, name)) WITHOUT ROWID",

    "CREATE TABLE stored_metric (run INTEGER, benchmark INTEGER, position INTEGER,"
    " name TEXT NOT NULL, unit TEXT NOT NULL, higher_is_better INTEGER NOT NULL,"
    " summary_only INTEGER NOT NULL, sample_count INTEGER NOT NULL, n INTEGER NOT NULL,"
    " median REAL, median_low REAL, median_high REAL, mean REAL, stddev REAL, mad REAL,"
    " min REAL, max REAL, p95 REAL, p99 REAL, note TEXT,"
    " PRIMARY KEY (run, benchmark, position)) WITHOUT ROWID",

    /* See chunks.h. These rows are too large for WITHOUT ROWID. */
    "CREATE TABLE stored_samples (run INTEGER NOT NULL, benchmark INTEGER NOT NULL,"
    " metric INTEGER NOT NULL, first INTEGER NOT NULL, process INTEGER NOT NULL,"
    " per_process INTEGER NOT NULL, flags BLOB, items TEXT NOT NULL,"
    " UNIQUE (run, benchmark, metric, first))",
    "CREATE TABLE stored_executions (run INTEGER NOT NULL, benchmark INTEGER NOT NULL,"
    " first INTEGER NOT NULL, count INTEGER NOT NULL, items TEXT NOT NULL,"
    " UNIQUE (run, benchmark, first))",

    "CREATE TABLE stored_comparison (run INTEGER, position INTEGER, benchmark TEXT NOT NULL,"
    " base TEXT NOT NULL, candidate TEXT NOT NULL, metric TEXT, unit TEXT,"
    " higher_is_better INTEGER NOT NULL, is_primary INTEGER NOT NULL, base_value REAL,"
    " candidate_value REAL, ratio REAL, ci_low REAL, ci_high REAL, verdict TEXT NOT NULL,"
    " evidence TEXT, reason TEXT, PRIMARY KEY (run, position)) WITHOUT ROWID",

    /* See interned.h. */
    "CREATE TABLE stored_fact_set (key INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE stored_fact (fact_set INTEGER, name TEXT, class TEXT NOT NULL,"
    " type TEXT NOT NULL, state TEXT NOT NULL, value TEXT, reason TEXT,"
    " PRIMARY KEY (fact_set, name)) WITHOUT ROWID",
    "CREATE TABLE stored_finding (key INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE,"
    " rule TEXT NOT NULL, status TEXT NOT NULL, summary TEXT NOT NULL, why TEXT, fix TEXT,"
    " benchmark TEXT)",
    "CREATE TABLE stored_run_finding (run INTEGER, position INTEGER, finding INTEGER NOT NULL,"
    " PRIMARY KEY (run, position)) WITHOUT ROWID",

    /* By id, as a run's key changes when it is stored again. */
    "CREATE TABLE stored_baseline (project TEXT, name TEXT, position INTEGER, run_id TEXT NOT NULL,"
    " named_ns INTEGER NOT NULL, PRIMARY KEY (project, name, position)) WITHOUT ROWID",
    "CREATE INDEX baseline_by_run ON stored_baseline (run_id)",

    "CREATE TABLE stored_host (host TEXT PRIMARY KEY, boot_id TEXT, facts INTEGER) WITHOUT ROWID",
    "CREATE TABLE stored_event (host TEXT NOT NULL, time_ns INTEGER NOT NULL, kind TEXT NOT NULL,"
    " fact TEXT, old_value TEXT, new_value TEXT)",
    "CREATE UNIQUE INDEX event_by_time ON stored_event (host, time_ns, kind, ifnull(fact, ''))",
    "CREATE TABLE stored_machine_sample (host TEXT, time_ns INTEGER, span_ns INTEGER NOT NULL,"
    " load REAL, frequency_khz REAL, temperature_c REAL, steal REAL, pressure_cpu REAL,"
    " pressure_memory REAL, pressure_io REAL, busiest TEXT, PRIMARY KEY (host, time_ns))"
    " WITHOUT ROWID",
    NULL,
};

#define COMMAND_FACT \
    "(SELECT value FROM stored_fact WHERE fact_set = b.facts AND name = 'program.command')"

/* The value that a run's arguments last gave a long option, before any "--". */
#define GIVEN(option)                                                                              \
    "(SELECT CASE word WHEN '" option "' THEN (SELECT word FROM stored_argument"                   \
    " WHERE run = a.run AND position = a.position + 1) ELSE substr(word, instr(word, '=') + 1) "   \
    "END"                                                                                          \
    " FROM stored_argument a WHERE run = key AND word || '=' GLOB '" option "=*' AND NOT EXISTS"   \
    " (SELECT 1 FROM stored_argument WHERE run = a.run AND position < a.position AND word = '--')" \
    " ORDER BY position DESC)"

static const char *const version_2[] = {
    "CREATE TABLE stored_variant (run INTEGER, position INTEGER, name TEXT NOT NULL, command TEXT,"
    " command_name TEXT NOT NULL, is_base INTEGER NOT NULL, directory TEXT, git_commit TEXT,"
    " git_dirty INTEGER, facts INTEGER, PRIMARY KEY (run, position)) WITHOUT ROWID",
    "CREATE TABLE stored_variant_parameter (run INTEGER, variant INTEGER, name TEXT,"
    " value TEXT NOT NULL, PRIMARY KEY (run, variant, name)) WITHOUT ROWID",
    "CREATE TABLE stored_profile (run INTEGER, position INTEGER, base TEXT NOT NULL,"
    " candidate TEXT NOT NULL, tool TEXT NOT NULL, rounds INTEGER NOT NULL, metric TEXT,"
    " change REAL, unexplained REAL, note TEXT, PRIMARY KEY (run, position)) WITHOUT ROWID",
    "CREATE TABLE stored_function (run INTEGER, profile INTEGER, position INTEGER,"
    " name TEXT NOT NULL, file TEXT NOT NULL, unnamed INTEGER NOT NULL, base_share REAL,"
    " candidate_share REAL, change REAL, ci_low REAL, ci_high REAL, verdict TEXT NOT NULL,"
    " PRIMARY KEY (run, profile, position)) WITHOUT ROWID",
    /* A run's lists of words: see word_lists. */
    "CREATE TABLE stored_word (run INTEGER, list TEXT, position INTEGER, word TEXT NOT NULL,"
    " PRIMARY KEY (run, list, position)) WITHOUT ROWID",
    "ALTER TABLE stored_run ADD COLUMN tolerance REAL",
    "ALTER TABLE stored_run ADD COLUMN error_share REAL",
    "ALTER TABLE stored_run ADD COLUMN judged_by TEXT",
    "ALTER TABLE stored_run ADD COLUMN across TEXT",
    "ALTER TABLE stored_run ADD COLUMN gate TEXT",
    "ALTER TABLE stored_run ADD COLUMN gate_reason TEXT",
    "ALTER TABLE stored_run ADD COLUMN geomean_count INTEGER",
    "ALTER TABLE stored_run ADD COLUMN geomean REAL",
    "ALTER TABLE stored_run ADD COLUMN geomean_low REAL",
    "ALTER TABLE stored_run ADD COLUMN geomean_high REAL",
    "ALTER TABLE stored_run ADD COLUMN geomean_higher_is_better INTEGER",
    "ALTER TABLE stored_run ADD COLUMN geomean_verdict TEXT NOT NULL DEFAULT 'inconclusive'",
    "ALTER TABLE stored_benchmark RENAME COLUMN group_name TO own_name",
    "ALTER TABLE stored_benchmark ADD COLUMN doubt TEXT",
    "ALTER TABLE stored_metric ADD COLUMN resolution REAL DEFAULT 0",
    "ALTER TABLE stored_comparison ADD COLUMN ignored INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN threshold REAL",
    "ALTER TABLE stored_comparison ADD COLUMN tolerance REAL",
    "ALTER TABLE stored_comparison ADD COLUMN confidence REAL",
    "ALTER TABLE stored_comparison ADD COLUMN loss_bound REAL",

    "UPDATE stored_run SET judged_by = " GIVEN("--by") " WHERE kind <> 'import'",
    "UPDATE stored_run SET tolerance = " GIVEN("--tolerance") " / 100.0 WHERE kind <> 'import'",
    "INSERT INTO stored_word SELECT run, 'arguments', position, word FROM stored_argument",
    "DROP TABLE stored_argument",

    /* Format 1 shared 5% among the primary comparisons, and for the others among all. */
    "UPDATE stored_comparison SET"
    " threshold = (SELECT threshold FROM stored_run WHERE key = stored_comparison.run),"
    " confidence = 1 - 0.05 / (SELECT count(*) FROM stored_comparison c"
    " WHERE c.run = stored_comparison.run AND c.is_primary >= stored_comparison.is_primary)",

    /* `variant` named it only for a harness under several commands; now it always does. */
    "UPDATE stored_benchmark AS b SET own_name = name, variant = ifnull(" COMMAND_FACT ", name)"
    " WHERE run IN (SELECT key FROM stored_run WHERE kind = 'wrap' AND variant_order = 'none'"
    " AND format IS NOT NULL)",
    "UPDATE stored_benchmark AS b SET own_name = NULL"
    " WHERE run IN (SELECT key FROM stored_run WHERE kind = 'wrap' AND variant_order = 'none')"
    " AND EXISTS (SELECT 1 FROM stored_metric m WHERE m.run = b.run AND m.benchmark = b.position"
    " AND m.name = 'involuntary_switches')",
    "UPDATE stored_benchmark SET variant = name WHERE variant IS NULL AND own_name IS NULL"
    " AND run IN (SELECT key FROM stored_run WHERE kind <> 'import' OR variant_order <> 'none')",
    "CREATE TEMP TABLE found_variant AS SELECT run, variant, min(position) AS benchmark,"
    " row_number() OVER (PARTITION BY run ORDER BY max(name IS (SELECT base"
    " FROM stored_comparison c WHERE c.run = b.run AND c.position = 0)) DESC,"
    " min(position)) - 1 AS place"
    " FROM stored_benchmark b WHERE variant IS NOT NULL GROUP BY run, variant",
    "INSERT INTO stored_variant (run, position, name, command, command_name, is_base, facts)"
    " SELECT b.run, place, b.variant, " COMMAND_FACT ", b.variant, place = 0, facts"
    " FROM found_variant v JOIN stored_benchmark b ON b.run = v.run AND b.position = v.benchmark",
    /* Among a harness's parameters, only the allocator is known to be the variant's. */
    "INSERT INTO stored_variant_parameter SELECT p.run, place, p.name, value FROM found_variant v"
    " JOIN stored_benchmark b ON b.run = v.run AND b.position = v.benchmark"
    " JOIN stored_parameter p ON p.run = v.run AND p.benchmark = v.benchmark"
    " WHERE own_name IS NULL OR p.name = 'allocator'",
    "DROP TABLE found_variant",

    /* A harness's process number was taken for its round, which a missing result put off by one. */
    "UPDATE stored_executions AS e SET items = (SELECT json_group_array(json_array("
    "json_extract(j.value, '$[0]'), ifnull(json_extract(j.value, '$[1]'), 0),"
    " ifnull(json_extract(j.value, '$[2]'), 0), ifnull(json_extract(j.value, '$[3]'), 0),"
    " json_extract(j.value, '$[0]') / (SELECT count(*) FROM stored_variant WHERE run = e.run)"
    " - e.first - j.key)) FROM json_each(e.items) j)"
    " WHERE run IN (SELECT key FROM stored_run WHERE kind = 'wrap'"
    " AND variant_order = 'interleaved') AND json_valid(items) AND EXISTS (SELECT 1"
    " FROM stored_benchmark b WHERE b.run = e.run AND b.position = e.benchmark"
    " AND own_name IS NOT NULL)",

    /* See benchmark_trend_name. NULL where that is its name. */
    "ALTER TABLE stored_benchmark ADD COLUMN trend_name TEXT",
    "CREATE INDEX benchmark_by_trend ON stored_benchmark (trend_name, project, name)"
    " WHERE trend_name IS NOT NULL",
    /* See renames.h. */
    "CREATE TABLE stored_rename (project TEXT, former TEXT, name TEXT NOT NULL,"
    " PRIMARY KEY (project, former)) WITHOUT ROWID",
    /* The runs that `merge` must not bring back. `content` is an import's, which has other ids
       elsewhere. */
    "CREATE TABLE stored_pruned (id TEXT PRIMARY KEY, project TEXT NOT NULL, content TEXT) WITHOUT "
    "ROWID",
    "CREATE INDEX pruned_by_content ON stored_pruned (content) WHERE content IS NOT NULL",
    /* See struct membership. */
    "ALTER TABLE stored_run ADD COLUMN suite TEXT",
    "ALTER TABLE stored_run ADD COLUMN section TEXT",
    "ALTER TABLE stored_run ADD COLUMN section_base TEXT NOT NULL DEFAULT 'variant'",
    "CREATE INDEX run_by_suite ON stored_run (suite) WHERE suite IS NOT NULL",
    NULL,
};

static const char *const version_3[] = {
    /* A run's first is of its variants, and its second against earlier runs. */
    "CREATE TABLE stored_judgement (run INTEGER, position INTEGER, question TEXT NOT NULL,"
    " threshold REAL, comparable INTEGER, geomean_count INTEGER, geomean REAL, geomean_low REAL,"
    " geomean_high REAL, geomean_higher_is_better INTEGER, geomean_verdict TEXT NOT NULL,"
    " gate_cause TEXT, gate_count INTEGER, gate_row INTEGER, gate_subject TEXT, gate_recorded TEXT,"
    " PRIMARY KEY (run, position)) WITHOUT ROWID",
    "CREATE TABLE stored_difference (run INTEGER, position INTEGER, fact TEXT NOT NULL,"
    " benchmark TEXT, class TEXT NOT NULL, type TEXT NOT NULL, base TEXT, candidate TEXT,"
    " changed_ns INTEGER NOT NULL, allowed INTEGER NOT NULL,"
    " PRIMARY KEY (run, position)) WITHOUT ROWID",
    "CREATE TABLE stored_crossing (run INTEGER, position INTEGER, parameter TEXT NOT NULL,"
    " better_below INTEGER NOT NULL, better_above INTEGER NOT NULL, high INTEGER NOT NULL,"
    " size REAL, value REAL, PRIMARY KEY (run, position)) WITHOUT ROWID",
    /* Of the variants, of the earlier runs, or with these three, of a ranking. */
    "ALTER TABLE stored_comparison ADD COLUMN list TEXT NOT NULL DEFAULT 'variants'",
    "ALTER TABLE stored_comparison ADD COLUMN across TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN ranked INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN place INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN error REAL",
    "ALTER TABLE stored_comparison ADD COLUMN freedom REAL",
    "ALTER TABLE stored_comparison ADD COLUMN fine_evidence TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN base_count INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN candidate_count INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN layouts INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN as_built REAL",
    "ALTER TABLE stored_comparison ADD COLUMN as_built_low REAL",
    "ALTER TABLE stored_comparison ADD COLUMN as_built_high REAL",
    "ALTER TABLE stored_comparison ADD COLUMN floor REAL",
    "ALTER TABLE stored_comparison ADD COLUMN drift REAL",
    "ALTER TABLE stored_comparison ADD COLUMN remarks INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN obstacle TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN obstacle_of_base INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN apart TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN apart_of_base INTEGER",
    "ALTER TABLE stored_comparison ADD COLUMN apart_figure REAL",
    "ALTER TABLE stored_comparison ADD COLUMN remedy TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN remedy_amount REAL",
    "ALTER TABLE stored_comparison ADD COLUMN words TEXT",
    "ALTER TABLE stored_comparison ADD COLUMN recorded INTEGER",
    "ALTER TABLE stored_run ADD COLUMN tolerance_given INTEGER",
    "ALTER TABLE stored_run ADD COLUMN sections INTEGER",
    "ALTER TABLE stored_benchmark ADD COLUMN judged_by TEXT",
    "ALTER TABLE stored_variant ADD COLUMN same_code_as TEXT",
    "ALTER TABLE stored_profile ADD COLUMN allocator REAL",
    "ALTER TABLE stored_function ADD COLUMN list TEXT NOT NULL DEFAULT 'functions'",
    "ALTER TABLE stored_function ADD COLUMN own INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE stored_function ADD COLUMN source TEXT",
    "ALTER TABLE stored_function ADD COLUMN line INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE stored_function ADD COLUMN depth INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE stored_function ADD COLUMN stack TEXT",

    /* For lists of runs: see struct run_entry. */
    "ALTER TABLE stored_run ADD COLUMN verdict TEXT",
    "ALTER TABLE stored_run ADD COLUMN campaign TEXT",
    "UPDATE stored_run SET verdict = (SELECT verdict FROM stored_comparison WHERE run = key"
    " AND is_primary ORDER BY instr('worse better inconclusive same', verdict)),"
    " campaign = ifnull(suite, (SELECT value || ' ' || command FROM stored_tag t, stored_variant v"
    " WHERE t.run = key AND t.name = 'bisect' AND v.run = key AND v.position = 0))",
    "CREATE INDEX run_by_verdict ON stored_run (project, verdict, started_ns) WHERE verdict NOT "
    "NULL",
    "CREATE INDEX run_by_gate ON stored_run (project, gate, started_ns) WHERE gate NOT NULL",
    "CREATE INDEX run_by_campaign ON stored_run (project, campaign, started_ns) WHERE campaign NOT "
    "NULL",
    /* See struct headway. */
    "ALTER TABLE stored_run ADD COLUMN rounds_done INTEGER",
    "ALTER TABLE stored_run ADD COLUMN rounds_planned INTEGER",
    "ALTER TABLE stored_run ADD COLUMN ends_ns INTEGER NOT NULL DEFAULT 0",

    /* The earlier formats kept a reason only in words, and the geometric mean in the run's row. */
    "UPDATE stored_comparison SET fine_evidence = evidence, words = reason, recorded = 1,"
    " obstacle = CASE WHEN coalesce(ratio, base_value, candidate_value) IS NULL THEN 'recorded' "
    "END",
    "INSERT INTO stored_judgement SELECT key, 0, 'variants', threshold, 1, geomean_count, geomean,"
    " geomean_low, geomean_high, geomean_higher_is_better, geomean_verdict, CASE gate"
    " WHEN 'pass' THEN 'clear' WHEN 'fail' THEN 'change' WHEN 'undecided' THEN 'open' END,"
    " 0, 0, NULL, gate_reason FROM stored_run WHERE analysed",
    "UPDATE stored_run SET geomean_count = NULL, geomean = NULL, geomean_low = NULL,"
    " geomean_high = NULL, tolerance_given = tolerance <> max(0.1, threshold),"
    " sections = (SELECT count(*) FROM stored_word WHERE run = key AND list = 'sections')",
    "UPDATE stored_benchmark AS b SET judged_by = (SELECT m.name FROM stored_run r, stored_metric m"
    " WHERE r.key = b.run AND m.run = b.run AND m.benchmark = b.position AND m.position > 0"
    " AND m.name IN (rtrim(rtrim(r.judged_by, replace(r.judged_by, ':', '')), ':'),"
    " CASE r.variant_order WHEN 'together' THEN (SELECT metric FROM stored_comparison c"
    " WHERE c.run = b.run AND is_primary AND b.name IN (base, candidate)"
    " ORDER BY metric = 'cpu_together') ELSE r.judged_by END))"
    " WHERE run IN (SELECT key FROM stored_run"
    " WHERE judged_by IS NOT NULL OR variant_order = 'together')",

    /* Format 1 had no spec, and its arguments are one. */
    "INSERT INTO stored_word SELECT run, 'spec', position, word FROM stored_word"
    " WHERE list = 'arguments' AND run IN (SELECT key FROM stored_run WHERE kind <> 'import'"
    " AND NOT EXISTS (SELECT 1 FROM stored_word WHERE run = key AND list = 'spec'))",
    NULL,
};

/*
 * Step N takes a history from `user_version` N to N + 1. A released step never changes: to change
 * a table or a view, add one, if need be an empty one. The views are made anew after the last step.
 */
static const char *const *const steps[] = {version_1, version_2, version_3};

const int schema_version = ARRAY_LEN(steps);

void schema_refuse_newer(struct history *history, int64_t version)
{
    if (version > schema_version)
        sql_fail(
            history, EPROTO,
            "the history %s is from a newer benchvet (format %" PRId64
            "; this one reads up to %d); upgrade benchvet, or choose another history with --db",
            history->path, version, schema_version);
    else if (version < 0)
        sql_fail_damaged(history, "its version is negative");
}

static void migrate(struct history *history, int64_t version)
{
    AUTO(strbuf) struct strbuf script = {0};

    for (const struct view *view = views; view->name; view++)
        strbuf_printf(&script, "DROP VIEW IF EXISTS %s;", view->name);
    for (; version < schema_version; version++)
        for (const char *const *statement = steps[version]; *statement; statement++)
            strbuf_printf(&script, "%s;", *statement);
    for (const struct view *view = views; view->name; view++) {
        strbuf_printf(&script, "CREATE VIEW %s AS SELECT", view->name);
        for (const struct view_column *column = view->columns; column->name; column++)
            strbuf_printf(&script, "%s\n  %s AS %s", column == view->columns ? "" : ",",
                          column->sql, column->name);
        strbuf_printf(&script, "\nFROM %s;", view->from);
    }
    strbuf_printf(&script, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                  HISTORY_APPLICATION_ID, schema_version);
    sql_script(history, script.data);
}

int64_t schema_read_version(struct history *history)
{
    const int64_t version = sql_run(history, "PRAGMA user_version", NULL);

    schema_refuse_newer(history, version);
    return version;
}

void schema_migrate(struct history *history)
{
    sql_begin(history, WRITING);

    const int64_t version = schema_read_version(history);
    if (history->rc == 0 && version < schema_version)
        migrate(history, version);
    history->rc = sql_end(history, NULL);
}
