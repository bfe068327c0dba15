/* Reading runs. Nothing that the file holds is trusted to be well-formed. */
#include "core/base/text.h"
#include "db/chunks.h"
#include "db/claims.h"
#include "db/distrust.h"
#include "db/history.h"
#include "db/interned.h"
#include "db/profiles.h"
#include "db/run_records.h"

static void read_metrics(struct history *history, struct chunk_owner owner,
                         struct benchmark *benchmark)
{
    SCOPED(rows) rows =
        record_query(history, &metric_record, "WHERE run = ? AND benchmark = ? ORDER BY position",
                     VALUES(sql_integer(owner.run), sql_integer((int64_t)owner.benchmark)));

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

/* `query` takes the run and the owner's position. */
static void read_parameters(struct history *history, const char *query, int64_t run, size_t owner,
                            struct pairs *out)
{
    SCOPED(rows) rows =
        sql_query(history, query, VALUES(sql_integer(run), sql_integer((int64_t)owner)));

    while (rows_next(rows))
        rows_add_pair(rows, out);
}

static void read_variants(struct history *history, int64_t key, struct run *run)
{
    SCOPED(rows) rows = record_query(history, &variant_record, "WHERE run = ? ORDER BY position",
                                     VALUES(sql_integer(key)));

    while (rows_next(rows)) {
        struct variant *variant = run_add_variant(run, "");

        if (!record_read(rows, &variant_record, variant))
            return;
        if (rows_integer(rows, VARIANT_POSITION) != (int64_t)variant->position)
            sql_fail_damaged(history, "the variants of run %.*s are not whole", RUN_ID_SHORT,
                             run->id);
        interned_load_facts(history, rows_integer(rows, VARIANT_FACTS), variant->facts);
        read_parameters(history,
                        "SELECT name, value FROM stored_variant_parameter"
                        " WHERE run = ? AND variant = ?",
                        key, variant->position, &variant->parameters);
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

static void read_benchmarks(struct history *history, int64_t key, struct run *run)
{
    SCOPED(rows) rows = record_query(history, &benchmark_record, "WHERE run = ? ORDER BY position",
                                     VALUES(sql_integer(key)));

    for (struct chunk_owner owner = {.run = key}; rows_next(rows); owner.benchmark++) {
        const char *name = rows_text(rows, BENCHMARK_NAME);
        const char *variant_name = rows_text(rows, BENCHMARK_VARIANT);
        const struct variant *variant = find_variant(run, variant_name, owner.benchmark);

        if (!name || (variant_name && !variant) || run_find_benchmark(run, name) ||
            rows_integer(rows, BENCHMARK_POSITION) != (int64_t)owner.benchmark) {
            sql_fail_damaged(history, "the benchmarks of run %.*s are not whole", RUN_ID_SHORT,
                             run->id);
            return;
        }

        struct benchmark *benchmark = run_benchmark(run, name);
        record_read(rows, &benchmark_record, benchmark);
        interned_load_facts(history, rows_integer(rows, BENCHMARK_FACTS), benchmark->workload);
        benchmark->variant = variant;
        read_parameters(history,
                        "SELECT name, value FROM stored_parameter WHERE run = ? AND benchmark = ?",
                        key, owner.benchmark, &benchmark->parameters);
        read_metrics(history, owner, benchmark);
        chunks_load_executions(history, owner, benchmark);
    }
}

static void read_findings(struct history *history, int64_t key, struct findings *out)
{
    SCOPED(rows) rows =
        record_query(history, &finding_record,
                     "JOIN stored_run_finding ON finding = key WHERE run = ? ORDER BY position",
                     VALUES(sql_integer(key)));

    while (rows_next(rows))
        record_read(rows, &finding_record, ARRAY_PUSH(out->items, out->count));
}

static void read_comparisons(struct history *history, int64_t key, struct comparisons *out)
{
    SCOPED(rows) rows = record_query(history, &comparison_record, "WHERE run = ? ORDER BY position",
                                     VALUES(sql_integer(key)));

    while (rows_next(rows))
        record_read(rows, &comparison_record, ARRAY_PUSH(out->items, out->count));
}

static struct run *read_run(struct history *history, const char *id)
{
    SCOPED(rows) rows = record_query(history, &run_record, "WHERE id = ?", VALUES(sql_text(id)));
    struct run *run = rows_next(rows) ? run_read_header(rows) : NULL;

    if (!run) {
        sql_fail(history, ENOENT, "there is no run %.*s in %s", RUN_ID_SHORT, id, history->path);
        return NULL;
    }

    int64_t key = rows_integer(rows, RUN_KEY);
    interned_load_facts(history, rows_integer(rows, RUN_STEADY_FACTS), run->facts);
    interned_load_facts(history, rows_integer(rows, RUN_VOLATILE_FACTS), run->facts);
    for (const struct run_list_field *list = run_lists; list->name; list++)
        sql_strings(
            history, "SELECT word FROM stored_word WHERE run = ? AND list = ? ORDER BY position",
            VALUES(sql_integer(key), sql_text(list->name)), (void *)((char *)run + list->offset));
    read_variants(history, key, run);
    read_findings(history, key, &run->findings);
    read_comparisons(history, key, &run->comparisons);
    profiles_load(history, key, &run->profiles);
    read_benchmarks(history, key, run);
    run_distrust(run);
    return run;
}

int history_load(struct history *history, const char *id, struct run **out, struct error *err)
{
    sql_begin(history, READING);

    SCOPED(run) run = read_run(history, id);
    int rc = sql_end(history, err);
    if (rc == 0)
        *out = TAKE(run);
    return rc;
}

int history_load_facts(struct history *history, const char *id, const char *benchmark,
                       struct facts *machine, struct facts *workload, struct error *err)
{
    sql_begin(history, READING);

    SCOPED(rows) rows =
        sql_query(history,
                  "SELECT steady_facts, volatile_facts, facts FROM stored_run"
                  " LEFT JOIN stored_benchmark ON run = key AND name = ? WHERE id = ?",
                  VALUES(sql_text(benchmark), sql_text(id)));
    if (rows_next(rows)) {
        interned_load_facts(history, rows_integer(rows, 0), machine);
        interned_load_facts(history, rows_integer(rows, 1), machine);
        interned_load_facts(history, rows_integer(rows, 2), workload);
    }
    return sql_end(history, err);
}

int history_abandoned(struct history *history, struct strlist *out_ids, struct error *err)
{
    AUTO(strlist) struct strlist running = {0};

    sql_begin(history, READING);
    sql_strings(history, "SELECT id FROM stored_run WHERE status = 'running'", NULL, &running);
    for (size_t i = 0; i < running.count; i++)
        if (!claim_is_held(history, running.items[i]))
            strlist_add(out_ids, running.items[i]);
    return sql_end(history, err);
}
