/* Lists of runs and trends as JSON. Keys that a whole run has too mean the same here. */
#include "reports/export/json.h"

#include "auditor/analysis/history/trend.h"
#include "db/transfer.h"
#include "reports/documents/history/history_view.h"

static json_t *from_direction(const char *metric, bool higher_is_better)
{
    return metric ? json_boolean(higher_is_better) : json_null();
}

static void put_result(json_t *object, const struct run_entry *entry,
                       const struct result_entry *result)
{
    const struct summary *summary = &result->summary;

    json_put_text(object, "name", result->benchmark);
    json_put_number(object, "failed", (double)result->failed);
    json_put(object, "fingerprint",
             json_pack("{so}", "workload", json_from_digest(&result->workload)));
    json_put(object, "warmup", json_pack("{ss}", "verdict", warmup_verdict_names[result->warmup]));
    json_put_text(object, "metric", result->metric);
    json_put_text(object, "unit", result->unit);
    json_put(object, "higher_is_better", from_direction(result->metric, result->higher_is_better));
    json_put_number(object, "n", entry_count(entry, result));
    json_put_number(object, "median", summary->median);
    json_put(object, "median_ci", json_from_interval(summary->median_low, summary->median_high));
}

static void put_entry(json_t *object, const struct run_entry *entry)
{
    json_t *benchmarks = json_array();

    json_put_run(object, entry->run);
    json_put(object, "baselines", json_from_strlist(&entry->baselines));
    json_put_number(object, "fails", (double)entry->fail_count);
    json_put_number(object, "warnings", (double)entry->warn_count);
    json_put_number(object, "benchmark_count", (double)entry->benchmark_count);
    for (size_t i = 0; i < entry->result_count; i++)
        put_result(json_add_object(benchmarks), entry, &entry->results[i]);
    json_put(object, "benchmarks", benchmarks);
}

json_t *json_from_run_list(const struct run_list *list)
{
    json_t *array = json_array();

    for (size_t i = list->count; i-- > 0;) {
        const struct run_entry *entry = &list->items[i];
        json_t *object = json_add_object(array);

        put_entry(object, entry);
        json_put_text(object, "gate_outcome", gate_outcome_names[entry->gate]);
        json_put_text(object, "verdict",
                      entry->lead.benchmark ? verdict_names[entry->lead.verdict] : NULL);
    }
    return array;
}

json_t *json_from_trend(const struct trend *trend, bool changes)
{
    json_t *document = json_document(), *runs = json_array();

    json_put_text(document, "benchmark", trend->benchmark);
    json_put_text(document, "metric", trend->metric);
    json_put_text(document, "statistic", trend_statistic(trend));
    json_put_text(document, "unit", trend->unit);
    json_put(document, "higher_is_better", from_direction(trend->metric, trend->higher_is_better));
    for (size_t i = 0; i < trend->runs.count; i++) {
        const struct trend_point *point = &trend->points[i];
        json_t *run = json_add_object(runs);

        put_entry(run, &trend->runs.items[i]);
        json_put_number(run, "value", trend->values[i]);
        json_put(run, "ci", json_from_interval(point->own.low, point->own.high));
        json_put(run, "band", json_from_interval(point->band.low, point->band.high));
        json_put_number(run, "raced_against",
                        point->previous == TREND_NONE ? NAN : (double)point->previous);
    }
    json_put(document, "runs", runs);
    json_put(document, "more", json_boolean(trend->runs.more));
    json_put_number(document, "astray", (double)trend->runs.astray);
    if (changes)
        json_add_changes(json_put(document, "changes", json_array()), trend);
    return document;
}

void json_add_changes(json_t *array, const struct trend *trend)
{
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];
        const struct run *run = trend->runs.items[change->index].run;
        AUTO_FREE char *cause = trend_change_cause(trend, change);
        json_t *object = json_add_object(array);

        json_put_text(object, "benchmark", trend->benchmark);
        json_put_text(object, "metric", trend->metric);
        json_put_text(object, "statistic", trend_statistic(trend));
        json_put_number(object, "index", (double)change->index);
        json_put_text(object, "run", run->id);
        json_put_text(object, "previous_run", trend->runs.items[change->previous].run->id);
        json_put(object, "started", json_from_time(run->started_ns));
        json_put_number(object, "before", change->before);
        json_put_number(object, "after", change->after);
        json_put_estimate(object, "ratio", change->ratio);
        json_put_text(object, "commit", run->commit);
        json_put_text(object, "tag", trend->points[change->index].tag);
        json_put_text(object, "subject", trend->points[change->index].subject);
        json_put_text(object, "verdict", verdict_names[change->verdict]);
        json_put(object, "commit_changed", json_from_tristate(change->commit_changed));
        json_put(object, "machine_changed", json_from_tristate(change->machine_changed));
        json_put(object, "workload_changed", json_from_tristate(change->workload_changed));
        json_put(object, "binary_identical", json_boolean(change->same_binary != NULL));
        json_put(object, "under_load", json_boolean(change->load_explains));
        json_put(object, "environment_diff", json_from_fact_diff(&change->environment));
        json_put(object, "workload_diff", json_from_fact_diff(&change->workload));
        json_put_text(object, "cause", cause);
        json_put_text(object, "bisect", change->bisect);
    }
}

void json_put_transfer(json_t *object, const struct transfer *transfer, const char *path)
{
    json_put_text(object, "file", path);
    json_put_number(object, "added", (double)transfer->added);
    json_put_number(object, "duplicates", (double)transfer->duplicates);
    json_put_number(object, "running", (double)transfer->running);
    json_put_number(object, "pruned", (double)transfer->pruned);
    json_put_number(object, "baselines_added", (double)transfer->baselines_added);
    json_put(object, "baselines_kept", json_from_strlist(&transfer->baselines_kept));
    json_put(object, "projects", json_from_strlist(&transfer->projects));
}
