/* A run as JSON. */
#include "reports/export/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The model's -1 is "not known". */
static void put_count(json_t *object, const char *key, int64_t count)
{
    json_put(object, key, count < 0 ? json_null() : json_integer(count));
}

static void put_summary(json_t *object, const struct summary *summary)
{
    put_count(object, "n", (int64_t)summary->n);
    json_put_number(object, "median", summary->median);
    json_put(object, "median_ci", json_from_interval(summary->median_low, summary->median_high));
    json_put_number(object, "mean", summary->mean);
    json_put_number(object, "stddev", summary->stddev);
    json_put_number(object, "mad", summary->mad);
    json_put_number(object, "min", summary->min);
    json_put_number(object, "max", summary->max);
    json_put_number(object, "p95", summary->p95);
    json_put_number(object, "p99", summary->p99);
}

/* How many of the measured samples each process gave, in order. */
static void add_processes(json_t *array, const struct metric *metric)
{
    for (size_t i = 0; i < metric->count;) {
        uint32_t process = metric->samples[i].process;
        json_int_t measured = 0;

        for (; i < metric->count && metric->samples[i].process == process; i++)
            measured += sample_is_measured(&metric->samples[i]);
        if (measured)
            json_array_append_new(array, json_integer(measured));
    }
}

static void put_samples(json_t *object, const struct metric *metric)
{
    json_t *measured = json_put(object, "samples", json_array());
    json_t *disturbed = json_put(object, "disturbed", json_array());
    json_t *warmup = json_put(object, "warmup_samples", json_array());
    json_t *failed = json_put(object, "failed_samples", json_array());

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        json_t *list = sample_is_measured(sample)      ? measured
                       : sample->flags & SAMPLE_FAILED ? failed
                                                       : warmup;

        if (list == measured && sample->flags & SAMPLE_DISTURBED)
            json_array_append_new(disturbed, json_integer((json_int_t)json_array_size(measured)));
        json_array_append_new(list, json_from_number(sample->value));
    }
    add_processes(json_put(object, "samples_per_process", json_array()), metric);
}

static void put_metric(json_t *object, const struct metric *metric, bool samples)
{
    json_put_text(object, "name", metric->name);
    json_put_text(object, "unit", metric->unit);
    json_put(object, "higher_is_better", json_boolean(metric->higher_is_better));
    json_put(object, "summary_only", json_boolean(metric->summary_only));
    json_put(object, "scaled", json_boolean(sample_counts_of(metric).scaled > 0));
    json_put_text(object, "note", metric->note);
    json_put_number(object, "resolution", metric->resolution);
    put_summary(object, &metric->summary);
    if (samples)
        put_samples(object, metric);
}

static void put_warmup(json_t *object, const struct warmup *warmup)
{
    json_put_text(object, "verdict", warmup_verdict_names[warmup->verdict]);
    put_count(object, "steady_from", warmup->steady_from);
    put_count(object, "needed", warmup->needed);
    json_put_number(object, "bias", warmup->bias);
    put_count(object, "declared_iterations", warmup->declared_iterations);
}

static void put_variant(json_t *object, const struct run *run, const struct variant *variant)
{
    json_put_text(object, "name", variant->name);
    json_put_text(object, "command", variant->command);
    json_put_text(object, "command_name", variant->command_name);
    json_put(object, "base", json_boolean(variant->base));
    json_put_text(object, "directory", variant->directory ? variant->directory : run->directory);
    json_put_text(object, "commit", variant->commit ? variant->commit : run->commit);
    json_put(object, "dirty", json_from_tristate(variant->commit ? variant->dirty : run->dirty));
    json_put_number(object, "layouts", (double)variant_layouts(run, variant));
    json_put(object, "parameters", json_from_pairs(&variant->parameters));
    json_put_facts(object, variant->facts);
}

static void put_benchmark(json_t *object, const struct benchmark *benchmark, bool samples)
{
    json_t *metrics = json_array();

    json_put_text(object, "name", benchmark->name);
    json_put_text(object, "own_name", benchmark->own_name ? benchmark->own_name : benchmark->name);
    json_put_text(object, "variant_name", benchmark->variant ? benchmark->variant->name : NULL);
    json_put_text(object, "doubt", benchmark->obstacle);
    json_put(object, "parameters", json_from_pairs(&benchmark->parameters));
    json_put_number(object, "failed", (double)benchmark->failed);
    json_put_text(object, "failure", benchmark->failure);
    json_put_text(object, "allocator", facts_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR));
    json_put(object, "fingerprint",
             json_pack("{so}", "workload", json_from_digest(&benchmark->workload_fingerprint)));
    json_put_facts(object, benchmark->workload);
    put_warmup(json_put(object, "warmup", json_object()), &benchmark->warmup);
    for (size_t i = 0; i < benchmark->metric_count; i++)
        put_metric(json_add_object(metrics), benchmark->metrics[i], samples);
    json_put(object, "metrics", metrics);
}

struct profile_row {
    const struct profile *profile;
    const struct function_change *function;
    size_t position;
};

static void put_change(json_t *object, const struct profile_row *row)
{
    const struct function_change *function = row->function;
    AUTO(strlist) struct strlist stack = {0};

    json_put_text(object, "base", row->profile->base);
    json_put_text(object, "candidate", row->profile->candidate);
    json_put_text(object, "function", function->function);
    json_put_text(object, "file", function->stack ? function->source : function->file);
    if (function->stack) {
        strlist_split(&stack, function->stack, "\n");
        json_put(object, "line", function->line ? json_integer(function->line) : json_null());
        json_put(object, "stack", json_from_strlist(&stack));
    }
    json_put_number(object, "base_share", function->base_share);
    json_put_number(object, "candidate_share", function->candidate_share);
    json_put_estimate(object, "change", function->change);
    json_put_text(object, "verdict", verdict_names[function->verdict]);
}

static void put_profile(json_t *object, const struct profile *profile)
{
    json_put_text(object, "base", profile->base);
    json_put_text(object, "candidate", profile->candidate);
    json_put_text(object, "tool", profile->rounds ? profile_tool_names[profile->tool] : NULL);
    json_put_number(object, "rounds", (double)profile->rounds);
    json_put_text(object, "metric", profile->metric);
    json_put_number(object, "change", profile->change);
    json_put_number(object, "unexplained", profile->unexplained);
    json_put_number(object, "allocator", profile->allocator);
    json_put_text(object, "note", profile->note);
}

static int largest_first(const void *left, const void *right)
{
    const struct profile_row *a = left, *b = right;
    const double x = fabs(a->function->change.center), y = fabs(b->function->change.center);

    return x < y || x > y ? (x < y) - (x > y)
                          : (a->position > b->position) - (a->position < b->position);
}

/* The causes or else the functions of all the profiles. */
static json_t *changes_of(const struct profiles *profiles, bool causes)
{
    json_t *array = json_array();
    AUTO_FREE struct profile_row *rows = NULL;
    size_t count = 0;

    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        const struct function_changes *list = causes ? &profile->causes : &profile->functions;

        for (size_t j = 0; j < list->count; j++) {
            const struct profile_row row = {profile, &list->items[j], count};

            *ARRAY_PUSH(rows, count) = row;
        }
    }
    if (count)
        qsort(rows, count, sizeof *rows, largest_first);
    for (size_t i = 0; i < count; i++)
        put_change(json_add_object(array), &rows[i]);
    return array;
}

static void put_profiles(json_t *object, const struct profiles *profiles)
{
    json_put(object, "causes", changes_of(profiles, true));
    json_put(object, "profile", changes_of(profiles, false));

    json_t *summaries = json_put(object, "profile_summaries", json_array());
    for (size_t i = 0; i < profiles->count; i++)
        put_profile(json_add_object(summaries), &profiles->items[i]);
}

void json_put_run(json_t *object, const struct run *run)
{
    json_put_text(object, "id", run->id);
    json_put_text(object, "kind", run_kind_names[run->kind]);
    json_put_text(object, "status", run_status_names[run->status]);
    json_put_text(object, "project", run->project);
    json_put(object, "started", json_from_time(run->started_ns));
    json_put_text(object, "host", run->host);
    json_put_text(object, "commit", run->commit);
    json_put(object, "dirty", json_from_tristate(run->dirty));
    json_put_text(object, "note", run->note);
    json_put(object, "tags", json_from_pairs(&run->tags));
    json_put(object, "foreign", json_boolean(run->foreign));
    json_put_fingerprint(object, run->hardware, run->settings);
}

json_t *json_from_run(const struct run *run, bool samples)
{
    /* Text, because many readers of JSON round a 64-bit number. */
    const struct label seed = label_printf("%" PRIu64, run->seed);
    json_t *object = json_document();

    json_put_run(object, run);
    json_put_text(object, "version", run->version);
    put_count(object, "duration", run->duration_ns);
    json_put_text(object, "directory", run->directory);
    json_put(object, "arguments", json_from_strlist(&run->arguments));
    json_put(object, "spec", json_from_strlist(&run->spec));
    json_put(object, "suite", json_from_digest(&run->suite.id));
    json_put_text(object, "section", run->suite.section);
    json_put_text(object, "seed", run->kind == KIND_IMPORT ? NULL : seed.text);
    json_put_text(object, "format", run->format);
    json_put_text(object, "source", run->source);
    json_put_text(object, "order", run_order_names[run->order]);
    json_put_number(object, "threshold", run->criteria.threshold);
    json_put_facts(object, run->facts);
    json_put(object, "findings", json_from_findings(&run->findings));

    json_t *variants = json_put(object, "variants", json_array());
    json_t *benchmarks = json_put(object, "benchmarks", json_array());
    for (size_t i = 0; i < run->variant_count; i++)
        put_variant(json_add_object(variants), run, run->variants[i]);
    for (size_t i = 0; i < run->benchmark_count; i++)
        put_benchmark(json_add_object(benchmarks), run->benchmarks[i], samples);
    put_profiles(object, &run->profiles);
    json_put_judgements(object, run);
    return object;
}
