#include "db/benchmarks.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "db/chunks.h"
#include "db/interned.h"
#include "db/record.h"
#include "probes/program/secrets.h"

/* The places of some of the records' columns. */
enum {
    OWN_POSITION = 1, /* these two are of variants and benchmarks */
    OWN_FACTS,
    BENCHMARK_VARIANT,
    BENCHMARK_NAME = 8,
    METRIC_POSITION = 2,
    METRIC_SAMPLE_COUNT,
};

static const struct record variant_record = {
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
            FIELD_OF(variant, same_code_as, "same_code_as", TEXT),
            {0},
        },
};

static const struct record benchmark_record = {
    .table = "stored_benchmark",
    .keys = "run, position, facts, variant, trend_name, project, started_ns, conditions",
    .fields =
        (const struct field[]){
            FIELD_OF(benchmark, name, "name", NAME),
            FIELD_OF(benchmark, own_name, "own_name", TEXT),
            FIELD_OF(benchmark, obstacle, "doubt", TEXT),
            FIELD_OF(benchmark, judged_by, "judged_by", TEXT),
            FIELD_OF(benchmark, workload_fingerprint, "workload", DIGEST),
            FIELD_OF(benchmark, failed, "failed", INTEGER),
            FIELD_OF(benchmark, failure, "failure", TEXT),
            ENUM_OF(benchmark, warmup.verdict, "warmup", warmup_verdict_names),
            FIELD_OF(benchmark, warmup.steady_from, "steady_from", OPTIONAL),
            FIELD_OF(benchmark, warmup.needed, "warmup_needed", OPTIONAL),
            FIELD_OF(benchmark, warmup.bias, "warmup_bias", REAL),
            FIELD_OF(benchmark, warmup.declared_iterations, "warmup_declared", OPTIONAL),
            {0},
        },
};

static const struct record metric_record = {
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

int64_t benchmark_conditions(const struct run *run, const struct benchmark *benchmark)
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

/* `statement` takes the run, the owner's position, a name and a value. */
static void write_parameters(struct history *history, const char *statement, int64_t run,
                             size_t owner, const struct pairs *parameters)
{
    for (size_t i = 0; i < parameters->count; i++)
        sql_run(history, statement,
                VALUES(sql_integer(run), sql_size(owner), sql_text(parameters->items[i].key),
                       sql_masked(parameters->items[i].value)));
}

static void write_variant(struct history *history, int64_t run, const struct variant *variant)
{
    int64_t facts = interned_store_facts(history, variant->facts, NULL);

    record_write(history, &variant_record, variant,
                 VALUES(sql_integer(run), sql_size(variant->position), sql_key(facts)));
    write_parameters(history, "REPLACE INTO stored_variant_parameter VALUES (?, ?, ?, ?)", run,
                     variant->position, &variant->parameters);
}

static void write_metric(struct history *history, struct chunk_owner owner,
                         const struct metric *metric)
{
    const struct value run = sql_integer(owner.run), benchmark = sql_size(owner.benchmark);
    int64_t stored = sql_run(
        history,
        "SELECT sample_count FROM stored_metric WHERE run = ? AND benchmark = ? AND position = ?",
        VALUES(run, benchmark, sql_size(owner.metric)));

    record_write(history, &metric_record, metric,
                 VALUES(run, benchmark, sql_size(owner.metric), sql_size(metric->count)));
    chunks_store_samples(history, owner, metric, (size_t)stored);
}

static void write_benchmark(struct history *history, const struct run *run,
                            struct chunk_owner owner)
{
    const struct benchmark *benchmark = run->benchmarks[owner.benchmark];
    int64_t facts = interned_store_facts(history, benchmark->workload, NULL);
    AUTO_FREE char *trend_name = benchmark_trend_name(run, benchmark);

    record_write(history, &benchmark_record, benchmark,
                 VALUES(sql_integer(owner.run), sql_size(owner.benchmark), sql_key(facts),
                        sql_masked(benchmark->variant ? benchmark->variant->name : NULL),
                        sql_masked(trend_name), sql_text(run_project(run)),
                        sql_integer(run->started_ns),
                        sql_key(benchmark_conditions(run, benchmark))));
    write_parameters(history, "REPLACE INTO stored_parameter VALUES (?, ?, ?, ?)", owner.run,
                     owner.benchmark, &benchmark->parameters);
    for (owner.metric = 0; owner.metric < benchmark->metric_count; owner.metric++)
        write_metric(history, owner, benchmark->metrics[owner.metric]);
    chunks_store_executions(history, owner, benchmark);
}

void benchmarks_store(struct history *history, int64_t key, const struct run *run)
{
    for (size_t i = 0; i < run->variant_count; i++)
        write_variant(history, key, run->variants[i]);
    for (size_t i = 0; i < run->benchmark_count; i++)
        write_benchmark(history, run, (struct chunk_owner){.run = key, .benchmark = i});
}

bool benchmarks_only_grew(struct history *history, int64_t key, const struct run *run)
{
    struct rows rows = sql_query(history,
                                 "SELECT b.position, b.name, m.position, m.name, m.sample_count"
                                 " FROM stored_benchmark b LEFT JOIN stored_metric m"
                                 " ON m.run = b.run AND m.benchmark = b.position WHERE b.run = ?",
                                 VALUES(sql_integer(key)));

    while (rows_next(rows)) {
        size_t index = (size_t)rows_integer(rows, 0), metric = (size_t)rows_integer(rows, 2);
        const struct benchmark *benchmark =
            index < run->benchmark_count ? run->benchmarks[index] : NULL;

        if (!benchmark || !text_equal(benchmark->name, rows_text(rows, 1)))
            return false;
        if (rows_text(rows, 3) &&
            (metric >= benchmark->metric_count ||
             !text_equal(benchmark->metrics[metric]->name, rows_text(rows, 3)) ||
             benchmark->metrics[metric]->count < (size_t)rows_integer(rows, 4)))
            return false;
    }
    return true;
}

static void read_metrics(struct history *history, struct chunk_owner owner,
                         struct benchmark *benchmark)
{
    struct rows rows =
        record_query(history, &metric_record, "WHERE run = ? AND benchmark = ? ORDER BY position",
                     VALUES(sql_integer(owner.run), sql_size(owner.benchmark)));

    for (owner.metric = 0; rows_next(rows); owner.metric++) {
        SCOPED(metric) metric = metric_new("", "", false);

        if (!record_read(rows, &metric_record, metric))
            return;
        chunks_load_samples(history, owner, metric);
        if (rows_integer(rows, METRIC_POSITION) != (int64_t)owner.metric ||
            rows_integer(rows, METRIC_SAMPLE_COUNT) != (int64_t)metric->count ||
            benchmark_find_metric(benchmark, metric->name))
            sql_fail_damaged(history, "the metric '%s' of '%s' is not whole", metric->name,
                             benchmark->name);
        *ARRAY_PUSH(benchmark->metrics, benchmark->metric_count) = TAKE(metric);
    }
}

static void read_variants(struct history *history, int64_t key, struct run *run)
{
    struct rows rows = record_query(history, &variant_record, OF_RUN, VALUES(sql_integer(key)));

    while (rows_next(rows)) {
        struct variant *variant = run_add_variant(run, "");

        if (!record_read(rows, &variant_record, variant))
            return;
        if (rows_integer(rows, OWN_POSITION) != (int64_t)variant->position)
            sql_fail_damaged(history, "the variants of run %.*s are not whole", RUN_ID_SHORT,
                             run->id);
        interned_load_facts(history, rows_integer(rows, OWN_FACTS), variant->facts);
        sql_pairs(history,
                  "SELECT name, value FROM stored_variant_parameter WHERE run = ? AND variant = ?",
                  VALUES(sql_integer(key), sql_size(variant->position)), &variant->parameters);
    }
}

/* Benchmarks mostly follow the variants' order, so the search starts at the benchmark's place. */
static const struct variant *find_variant(const struct run *run, const char *name, size_t place)
{
    for (size_t i = 0; i < run->variant_count; i++) {
        const struct variant *variant = run->variants[(place + i) % run->variant_count];

        if (text_equal(variant->name, name))
            return variant;
    }
    return NULL;
}

static void mark_together(struct benchmark *benchmark)
{
    const struct metric *shared = benchmark_find_metric(benchmark, METRIC_CPU_TOGETHER);

    for (size_t i = 0; shared && i < shared->count; i++)
        if (shared->samples[i].process < benchmark->execution_count)
            benchmark->executions[shared->samples[i].process].together = true;
}

void benchmarks_load(struct history *history, int64_t key, struct run *run)
{
    struct rows rows = record_query(history, &benchmark_record, OF_RUN, VALUES(sql_integer(key)));

    read_variants(history, key, run);
    for (struct chunk_owner owner = {.run = key}; rows_next(rows); owner.benchmark++) {
        const char *name = rows_text(rows, BENCHMARK_NAME);
        const char *variant_name = rows_text(rows, BENCHMARK_VARIANT);
        const struct variant *variant = find_variant(run, variant_name, owner.benchmark);

        if (!name || (variant_name && !variant) || run_find_benchmark(run, name) ||
            rows_integer(rows, OWN_POSITION) != (int64_t)owner.benchmark) {
            sql_fail_damaged(history, "the benchmarks of run %.*s are not whole", RUN_ID_SHORT,
                             run->id);
            return;
        }

        struct benchmark *benchmark = run_benchmark(run, name);
        record_read(rows, &benchmark_record, benchmark);

        AUTO_FREE char *failure = benchmark->failure;
        benchmark->failure = secrets_mask_output(failure);
        interned_load_facts(history, rows_integer(rows, OWN_FACTS), benchmark->workload);
        benchmark->variant = variant;
        sql_pairs(history,
                  "SELECT name, value FROM stored_parameter WHERE run = ? AND benchmark = ?",
                  VALUES(sql_integer(key), sql_size(owner.benchmark)), &benchmark->parameters);
        read_metrics(history, owner, benchmark);
        chunks_load_executions(history, owner, benchmark);
        mark_together(benchmark);
    }
}
