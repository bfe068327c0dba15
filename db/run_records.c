#include "db/run_records.h"

#include <stdlib.h>
#include <string.h>

#include "db/claims.h"

const struct record run_record = {
    .table = "stored_run",
    .keys = "key, project, steady_facts, volatile_facts, fail_count, warn_count",
    .fields =
        (const struct field[]){
            FIELD_OF(run, id, "id", ID),
            ENUM_OF(run, kind, "kind", run_kind_names),
            ENUM_OF(run, status, "status", run_status_names),
            ENUM_OF(run, order, "variant_order", run_order_names),
            FIELD_OF(run, version, "version", TEXT),
            FIELD_OF(run, started_ns, "started_ns", INTEGER),
            FIELD_OF(run, duration_ns, "duration_ns", OPTIONAL),
            FIELD_OF(run, host, "host", TEXT),
            FIELD_OF(run, directory, "directory", TEXT),
            FIELD_OF(run, commit, "git_commit", TEXT),
            FIELD_OF(run, dirty, "git_dirty", TRISTATE),
            FIELD_OF(run, note, "note", TEXT),
            FIELD_OF(run, seed, "seed", UNSIGNED),
            FIELD_OF(run, threshold, "threshold", REAL),
            FIELD_OF(run, tolerance, "tolerance", REAL),
            FIELD_OF(run, error_share, "error_share", REAL),
            FIELD_OF(run, by, "judged_by", TEXT),
            FIELD_OF(run, across, "across", TEXT),
            ENUM_OF(run, gate.outcome, "gate", gate_outcome_names),
            FIELD_OF(run, gate.reason, "gate_reason", TEXT),
            FIELD_OF(run, geomean.count, "geomean_count", SIZE),
            FIELD_OF(run, geomean.ratio, "geomean", REAL),
            FIELD_OF(run, geomean.ci_low, "geomean_low", REAL),
            FIELD_OF(run, geomean.ci_high, "geomean_high", REAL),
            FIELD_OF(run, geomean.higher_is_better, "geomean_higher_is_better", BOOL),
            ENUM_OF(run, geomean.verdict, "geomean_verdict", verdict_names),
            FIELD_OF(run, suite.id, "suite", DIGEST),
            FIELD_OF(run, suite.section, "section", TEXT),
            ENUM_OF(run, suite.base, "section_base", section_base_names),
            FIELD_OF(run, experiment, "experiment", DIGEST),
            FIELD_OF(run, format, "format", TEXT),
            FIELD_OF(run, source, "source", TEXT),
            FIELD_OF(run, foreign, "merged", BOOL),
            FIELD_OF(run, analysed, "analysed", BOOL),
            FIELD_OF(run, hardware, "hardware", DIGEST),
            FIELD_OF(run, settings, "settings", DIGEST),
            {0},
        },
};

const struct run_list_field run_lists[] = {
    {"arguments", offsetof(struct run, arguments)},
    {"spec", offsetof(struct run, spec)},
    {"limits", offsetof(struct run, limits)},
    {"sections", offsetof(struct run, suite.sections)},
    {"suite", offsetof(struct run, suite.words)},
    {0},
};

const struct record variant_record = {
    .table = "stored_variant",
    .keys = "run, position, facts",
    .fields =
        (const struct field[]){
            FIELD_OF(variant, name, "name", NAME),
            FIELD_OF(variant, command, "command", TEXT),
            FIELD_OF(variant, command_name, "command_name", NAME),
            FIELD_OF(variant, base, "is_base", BOOL),
            FIELD_OF(variant, directory, "directory", TEXT),
            FIELD_OF(variant, commit, "git_commit", TEXT),
            FIELD_OF(variant, dirty, "git_dirty", TRISTATE),
            {0},
        },
};

const struct record benchmark_record = {
    .table = "stored_benchmark",
    .keys = "run, position, facts, project, started_ns, conditions, variant, trend_name",
    .fields =
        (const struct field[]){
            FIELD_OF(benchmark, name, "name", NAME),
            FIELD_OF(benchmark, own_name, "own_name", TEXT),
            FIELD_OF(benchmark, doubt, "doubt", TEXT),
            FIELD_OF(benchmark, workload_fingerprint, "workload", DIGEST),
            FIELD_OF(benchmark, failed, "failed", UNSIGNED),
            FIELD_OF(benchmark, failure, "failure", TEXT),
            ENUM_OF(benchmark, warmup.verdict, "warmup", warmup_verdict_names),
            FIELD_OF(benchmark, warmup.steady_from, "steady_from", OPTIONAL),
            FIELD_OF(benchmark, warmup.needed, "warmup_needed", OPTIONAL),
            FIELD_OF(benchmark, warmup.bias, "warmup_bias", REAL),
            FIELD_OF(benchmark, warmup.declared_iterations, "warmup_declared", OPTIONAL),
            {0},
        },
};

const struct record metric_record = {
    .table = "stored_metric",
    .keys = "run, benchmark, position, sample_count",
    .fields =
        (const struct field[]){
            FIELD_OF(metric, name, "name", NAME),
            FIELD_OF(metric, unit, "unit", NAME),
            FIELD_OF(metric, higher_is_better, "higher_is_better", BOOL),
            FIELD_OF(metric, summary_only, "summary_only", BOOL),
            FIELD_OF(metric, resolution, "resolution", REAL),
            FIELD_OF(metric, note, "note", TEXT),
            SUMMARY_OF(metric),
            {0},
        },
};

const struct record comparison_record = {
    .table = "stored_comparison",
    .keys = "run, position",
    .fields =
        (const struct field[]){
            FIELD_OF(comparison, benchmark, "benchmark", NAME),
            FIELD_OF(comparison, base, "base", NAME),
            FIELD_OF(comparison, candidate, "candidate", NAME),
            FIELD_OF(comparison, metric, "metric", TEXT),
            FIELD_OF(comparison, unit, "unit", TEXT),
            FIELD_OF(comparison, higher_is_better, "higher_is_better", BOOL),
            FIELD_OF(comparison, primary, "is_primary", BOOL),
            FIELD_OF(comparison, base_value, "base_value", REAL),
            FIELD_OF(comparison, candidate_value, "candidate_value", REAL),
            FIELD_OF(comparison, ratio, "ratio", REAL),
            FIELD_OF(comparison, ci_low, "ci_low", REAL),
            FIELD_OF(comparison, ci_high, "ci_high", REAL),
            FIELD_OF(comparison, confidence, "confidence", REAL),
            FIELD_OF(comparison, loss_bound, "loss_bound", REAL),
            FIELD_OF(comparison, ignored, "ignored", BOOL),
            FIELD_OF(comparison, threshold, "threshold", REAL),
            FIELD_OF(comparison, tolerance, "tolerance", REAL),
            ENUM_OF(comparison, verdict, "verdict", verdict_names),
            ENUM_OF(comparison, evidence, "evidence", evidence_names),
            FIELD_OF(comparison, reason, "reason", TEXT),
            {0},
        },
};

const struct record finding_record = {
    .table = "stored_finding",
    .keys = "digest",
    .fields =
        (const struct field[]){
            FIELD_OF(finding, id, "rule", NAME),
            ENUM_OF(finding, status, "status", finding_status_names),
            FIELD_OF(finding, summary, "summary", NAME),
            FIELD_OF(finding, why, "why", TEXT),
            FIELD_OF(finding, fix, "fix", TEXT),
            FIELD_OF(finding, benchmark, "benchmark", TEXT),
            {0},
        },
};

const char *run_project(const struct run *run)
{
    return run->project ? run->project : PROJECT_DEFAULT;
}

int64_t run_key(struct history *history, const char *id)
{
    return sql_run(history, "SELECT key FROM stored_run WHERE id = ?", VALUES(sql_text(id)));
}

int64_t run_conditions(const struct run *run, const struct benchmark *benchmark)
{
    const char *workload = benchmark->workload_fingerprint.hex;

    if (!*run->hardware.hex || !*run->settings.hex || !*workload)
        return 0;

    AUTO_FREE char *all =
        xasprintf("%s%s%s%zu:%s%s", run->hardware.hex, run->settings.hex, workload,
                  strlen(benchmark->name), benchmark->name, run_project(run));
    struct digest digest = digest_bytes(all, strlen(all));
    digest.hex[15] = '\0'; /* 60 bits */
    return strtoll(digest.hex, NULL, 16) + 1;
}

struct run *run_read_header(struct rows *rows)
{
    struct history *history = rows->history;
    SCOPED(run) run = run_new(KIND_RUN);

    if (!record_read(rows, &run_record, run))
        return NULL;
    run->project = xstrdup(rows_text(rows, RUN_PROJECT));
    if (run->status == RUN_RUNNING && !claim_is_held(history, run->id))
        run->status = RUN_INTERRUPTED;

    SCOPED(rows) tags = sql_query(history, "SELECT name, value FROM stored_tag WHERE run = ?",
                                  VALUES(sql_integer(rows_integer(rows, RUN_KEY))));
    while (rows_next(tags))
        rows_add_pair(tags, &run->tags);
    return history->rc < 0 ? NULL : TAKE(run);
}

void run_delete(struct history *history, int64_t key)
{
    static const char *const statements[] = {
        "DELETE FROM stored_samples WHERE run = ?",
        "DELETE FROM stored_executions WHERE run = ?",
        "DELETE FROM stored_metric WHERE run = ?",
        "DELETE FROM stored_parameter WHERE run = ?",
        "DELETE FROM stored_benchmark WHERE run = ?",
        "DELETE FROM stored_comparison WHERE run = ?",
        "DELETE FROM stored_profile WHERE run = ?",
        "DELETE FROM stored_function WHERE run = ?",
        "DELETE FROM stored_run_finding WHERE run = ?",
        "DELETE FROM stored_variant_parameter WHERE run = ?",
        "DELETE FROM stored_variant WHERE run = ?",
        "DELETE FROM stored_word WHERE run = ?",
        "DELETE FROM stored_tag WHERE run = ?",
        "DELETE FROM stored_run WHERE key = ?",
    };

    for (size_t i = 0; i < ARRAY_LEN(statements); i++)
        sql_run(history, statements[i], VALUES(sql_integer(key)));
}
