#include "db/schema.h"

#include <inttypes.h>

#include "db/sql.h"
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

    /* See shared.h. */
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

/* A release that only adds to the views appends an empty step. */
static const char *const *const steps[] = {version_1};

const struct schema schema_current = {.steps = steps, .version = ARRAY_LEN(steps)};

void schema_refuse_newer(struct history *history, const struct schema *schema, int64_t version)
{
    if (version > schema->version)
        sql_fail(history, EPROTO,
                 "the history %s is from a newer benchvet (format %" PRId64
                 "; this one reads up to "
                 "%d); upgrade benchvet, or choose another history with --db",
                 history->path, version, schema->version);
    else if (version < 0)
        sql_fail_damaged(history, "its version is negative");
}

static void migrate(struct history *history, const struct schema *schema, int64_t version)
{
    AUTO_FREE char *marks = xasprintf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                      HISTORY_APPLICATION_ID, schema->version);

    for (const struct view *view = views; view->name; view++) {
        AUTO_FREE char *drop = xasprintf("DROP VIEW IF EXISTS %s", view->name);

        sql_script(history, drop);
    }
    for (; version < schema->version; version++)
        for (const char *const *statement = schema->steps[version]; *statement; statement++)
            sql_script(history, *statement);
    for (const struct view *view = views; view->name; view++) {
        AUTO_FREE char *create = view_definition(view);

        sql_script(history, create);
    }
    sql_script(history, marks);
}

int schema_migrate(struct history *history, const struct schema *schema, struct error *err)
{
    sql_begin(history, WRITING);

    int64_t version = sql_run(history, "PRAGMA user_version", NULL);
    schema_refuse_newer(history, schema, version);
    if (history->rc == 0 && version < schema->version)
        migrate(history, schema, version);
    return sql_end(history, err);
}
