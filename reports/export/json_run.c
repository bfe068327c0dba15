/* A run as JSON. */
#include "reports/export/json.h"

#include <inttypes.h>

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
static json_t *from_processes(const struct metric *metric)
{
    json_t *array = json_array();

    for (size_t i = 0; i < metric->count;) {
        uint32_t process = metric->samples[i].process;
        json_int_t measured = 0;

        for (; i < metric->count && metric->samples[i].process == process; i++)
            measured += sample_is_measured(&metric->samples[i]);
        if (measured)
            json_array_append_new(array, json_integer(measured));
    }
    return array;
}

static void put_samples(json_t *object, const struct metric *metric)
{
    json_t *measured = json_array(), *warmup = json_array(), *failed = json_array();
    json_t *disturbed = json_array();

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];
        json_t *list = sample_is_measured(sample)      ? measured
                       : sample->flags & SAMPLE_FAILED ? failed
                                                       : warmup;

        if (list == measured && sample->flags & SAMPLE_DISTURBED)
            json_array_append_new(disturbed, json_integer((json_int_t)json_array_size(measured)));
        json_array_append_new(list, json_from_number(sample->value));
    }
    json_put(object, "samples", measured);
    json_put(object, "samples_per_process", from_processes(metric));
    json_put(object, "disturbed", disturbed);
    json_put(object, "warmup_samples", warmup);
    json_put(object, "failed_samples", failed);
}

static json_t *from_metric(const struct metric *metric, bool samples)
{
    json_t *object = json_object();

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
    return object;
}

static json_t *from_warmup(const struct warmup *warmup)
{
    json_t *object = json_object();

    json_put_text(object, "verdict", warmup_verdict_names[warmup->verdict]);
    put_count(object, "steady_from", warmup->steady_from);
    put_count(object, "needed", warmup->needed);
    json_put_number(object, "bias", warmup->bias);
    put_count(object, "declared_iterations", warmup->declared_iterations);
    return object;
}

static json_t *from_variants(const struct run *run)
{
    json_t *array = json_array();

    for (size_t i = 0; i < run->variant_count; i++) {
        const struct variant *variant = run->variants[i];
        json_t *object = json_object();

        json_put_text(object, "name", variant->name);
        json_put_text(object, "command", variant->command);
        json_put_text(object, "command_name", variant->command_name);
        json_put(object, "base", json_boolean(variant->base));
        json_put_text(object, "directory",
                      variant->directory ? variant->directory : run->directory);
        json_put_text(object, "commit", variant->commit ? variant->commit : run->commit);
        json_put(object, "dirty",
                 json_from_tristate(variant->commit ? variant->dirty : run->dirty));
        json_put(object, "parameters", json_from_pairs(&variant->parameters));
        json_put_facts(object, variant->facts);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *from_benchmark(const struct benchmark *benchmark, bool samples)
{
    const char *variant = benchmark->variant ? benchmark->variant->name : NULL;
    json_t *object = json_object(), *metrics = json_array();

    json_put_text(object, "name", benchmark->name);
    json_put_text(object, "own_name", benchmark->own_name ? benchmark->own_name : benchmark->name);
    json_put_text(object, "variant_name", variant);
    json_put_text(object, "doubt", benchmark->doubt);
    json_put(object, "parameters", json_from_pairs(&benchmark->parameters));
    json_put_number(object, "failed", (double)benchmark->failed);
    json_put_text(object, "failure", benchmark->failure);
    json_put_text(object, "allocator", facts_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR));
    json_put(object, "fingerprint",
             json_pack("{so}", "workload", json_from_digest(&benchmark->workload_fingerprint)));
    json_put_facts(object, benchmark->workload);
    json_put(object, "warmup", from_warmup(&benchmark->warmup));
    for (size_t i = 0; i < benchmark->metric_count; i++)
        json_array_append_new(metrics, from_metric(benchmark->metrics[i], samples));
    json_put(object, "metrics", metrics);
    return object;
}

static void put_origin(json_t *object, const struct run *run)
{
    /* Text, because many readers of JSON round a 64-bit number. */
    AUTO_FREE char *seed = run->kind == KIND_IMPORT ? NULL : xasprintf("%" PRIu64, run->seed);

    json_put_text(object, "project", run->project);
    json_put_text(object, "version", run->version);
    json_put(object, "started", json_from_time(run->started_ns));
    put_count(object, "duration", run->duration_ns);
    json_put_text(object, "host", run->host);
    json_put_text(object, "directory", run->directory);
    json_put_text(object, "commit", run->commit);
    json_put(object, "dirty", json_from_tristate(run->dirty));
    json_put_text(object, "note", run->note);
    json_put(object, "tags", json_from_pairs(&run->tags));
    json_put(object, "arguments", json_from_strlist(&run->arguments));
    json_put(object, "spec", json_from_strlist(&run->spec));
    json_put(object, "suite", json_from_digest(&run->suite.id));
    json_put_text(object, "section", run->suite.section);
    json_put_text(object, "seed", seed);
    json_put_text(object, "format", run->format);
    json_put_text(object, "source", run->source);
    json_put(object, "foreign", json_boolean(run->foreign));
}

json_t *json_from_run(const struct run *run, bool samples)
{
    json_t *object = json_document(), *benchmarks = json_array();

    json_put_text(object, "id", run->id);
    json_put_text(object, "kind", run_kind_names[run->kind]);
    json_put_text(object, "status", run_status_names[run->status]);
    put_origin(object, run);
    json_put_text(object, "order", run_order_names[run->order]);
    json_put_number(object, "threshold", run->criteria.threshold);
    json_put(object, "fingerprint",
             json_pack("{soso}", "hardware", json_from_digest(&run->hardware), "settings",
                       json_from_digest(&run->settings)));
    json_put_facts(object, run->facts);
    json_put(object, "findings", json_from_findings(&run->findings));
    for (size_t i = 0; i < run->benchmark_count; i++)
        json_array_append_new(benchmarks, from_benchmark(run->benchmarks[i], samples));
    json_put(object, "variants", from_variants(run));
    json_put(object, "benchmarks", benchmarks);
    json_put_profiles(object, &run->profiles);
    json_put_judgements(object, run);
    return object;
}
