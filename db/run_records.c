#include "db/run_records.h"

#include <stdlib.h>
#include <string.h>

#include "db/claims.h"

const struct record run_record = {
    .table = "stored_run",
    .keys = "key, project, steady_facts, volatile_facts, fail_count, warn_count, gate, gate_reason",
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
            FIELD_OF(run, criteria.threshold, "threshold", REAL),
            FIELD_OF(run, criteria.tolerance, "tolerance", REAL),
            FIELD_OF(run, criteria.tolerance_given, "tolerance_given", BOOL),
            FIELD_OF(run, criteria.error_share, "error_share", REAL),
            FIELD_OF(run, criteria.sections, "sections", SIZE),
            FIELD_OF(run, criteria.by, "judged_by", TEXT),
            FIELD_OF(run, criteria.across, "across", TEXT),
            FIELD_OF(run, suite.id, "suite", DIGEST),
            FIELD_OF(run, suite.section, "section", TEXT),
            ENUM_OF(run, suite.base, "section_base", section_base_names),
            FIELD_OF(run, experiment, "experiment", DIGEST),
            FIELD_OF(run, format, "format", TEXT),
            FIELD_OF(run, source, "source", TEXT),
            FIELD_OF(run, foreign, "merged", BOOL),
            FIELD_OF(run, analysis, "analysed", SMALL),
            FIELD_OF(run, hardware, "hardware", DIGEST),
            FIELD_OF(run, settings, "settings", DIGEST),
            {0},
        },
};

const struct run_list_field run_lists[] = {
    {"arguments", offsetof(struct run, arguments)},
    {"spec", offsetof(struct run, spec)},
    {"limits", offsetof(struct run, criteria.limits)},
    {"allow", offsetof(struct run, criteria.allow)},
    {"only_base", offsetof(struct run, judgement.only_base)},
    {"only_candidate", offsetof(struct run, judgement.only_candidate)},
    {"missing", offsetof(struct run, judgement.missing)},
    {"earlier_runs", offsetof(struct run, against.base_runs)},
    {"only_earlier", offsetof(struct run, against.only_base)},
    {"only_later", offsetof(struct run, against.only_candidate)},
    {"missing_later", offsetof(struct run, against.missing)},
    {"cautions", offsetof(struct run, against.cautions)},
    {"sections", offsetof(struct run, suite.sections)},
    {"suite", offsetof(struct run, suite.words)},
    {"removed_sections", offsetof(struct run, suite.removed)},
    {"suite_changes", offsetof(struct run, suite.changes)},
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
            FIELD_OF(benchmark, judged_by, "judged_by", TEXT),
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
    run->criteria.gated = rows_text(rows, RUN_GATE) != NULL;
    if (run->status == RUN_RUNNING && !claim_is_held(history, run->id))
        run->status = RUN_INTERRUPTED;
    sql_pairs(history, "SELECT name, value FROM stored_tag WHERE run = ?",
              VALUES(sql_integer(rows_integer(rows, RUN_KEY))), &run->tags);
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
        "DELETE FROM stored_judgement WHERE run = ?",
        "DELETE FROM stored_difference WHERE run = ?",
        "DELETE FROM stored_crossing WHERE run = ?",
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
