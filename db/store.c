/* Writing runs. */
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/reason.h"
#include "db/chunks.h"
#include "db/claims.h"
#include "db/history.h"
#include "db/interned.h"
#include "db/judgements.h"
#include "db/profiles.h"
#include "db/run_records.h"

#define CHECKPOINT_PATIENCE_NS (50 * NS_PER_MS)

static struct value position(size_t index)
{
    return sql_integer((int64_t)index);
}

static void write_metric(struct history *history, struct chunk_owner owner,
                         const struct metric *metric)
{
    const struct value run = sql_integer(owner.run), benchmark = position(owner.benchmark);
    int64_t stored = sql_run(
        history,
        "SELECT sample_count FROM stored_metric WHERE run = ? AND benchmark = ? AND position = ?",
        VALUES(run, benchmark, position(owner.metric)));

    record_write(history, &metric_record, metric,
                 VALUES(run, benchmark, position(owner.metric), position(metric->count)));
    chunks_store_samples(history, owner, metric, (size_t)stored);
}

/* `statement` takes the run, the owner's position, a name and a value. */
static void write_parameters(struct history *history, const char *statement, int64_t run,
                             size_t owner, const struct pairs *parameters)
{
    for (size_t i = 0; i < parameters->count; i++)
        sql_run(history, statement,
                VALUES(sql_integer(run), position(owner), sql_text(parameters->items[i].key),
                       sql_masked(parameters->items[i].value)));
}

static void write_variant(struct history *history, int64_t run, const struct variant *variant)
{
    int64_t facts = interned_store_facts(history, variant->facts, FACTS_ALL, NULL);

    record_write(history, &variant_record, variant,
                 VALUES(sql_integer(run), position(variant->position), sql_key(facts)));
    write_parameters(history, "REPLACE INTO stored_variant_parameter VALUES (?, ?, ?, ?)", run,
                     variant->position, &variant->parameters);
}

static void write_lists(struct history *history, const struct run *run, struct value owner)
{
    for (const struct run_list_field *list = run_lists; list->name; list++) {
        const struct strlist *words = (const void *)((const char *)run + list->offset);

        for (size_t i = 0; i < words->count; i++)
            sql_run(history, "REPLACE INTO stored_word VALUES (?, ?, ?, ?)",
                    VALUES(owner, sql_text(list->name), position(i), sql_masked(words->items[i])));
    }
}

static void write_benchmark(struct history *history, const struct run *run,
                            struct chunk_owner owner)
{
    const struct benchmark *benchmark = run->benchmarks[owner.benchmark];
    int64_t facts = interned_store_facts(history, benchmark->workload, FACTS_ALL, NULL);
    AUTO_FREE char *trend_name = benchmark_trend_name(run, benchmark);

    record_write(history, &benchmark_record, benchmark,
                 VALUES(sql_integer(owner.run), position(owner.benchmark), sql_key(facts),
                        sql_text(run_project(run)), sql_integer(run->started_ns),
                        sql_key(run_conditions(run, benchmark)),
                        sql_masked(benchmark->variant ? benchmark->variant->name : NULL),
                        sql_masked(trend_name)));
    write_parameters(history, "REPLACE INTO stored_parameter VALUES (?, ?, ?, ?)", owner.run,
                     owner.benchmark, &benchmark->parameters);
    for (owner.metric = 0; owner.metric < benchmark->metric_count; owner.metric++)
        write_metric(history, owner, benchmark->metrics[owner.metric]);
    chunks_store_executions(history, owner, benchmark);
}

/* Gives the key: a new one, the highest, if `key` is 0. */
static int64_t write_header(struct history *history, const struct run *run, int64_t key)
{
    int64_t steady = interned_store_facts(history, run->facts, FACTS_STEADY, NULL);
    int64_t moving = interned_store_facts(history, run->facts, FACTS_VOLATILE, run->id);
    const enum gate_outcome outcome = gate_outcome(&run_judgement(run)->gate);
    AUTO_FREE char *reason = outcome ? gate_reason(run_judgement(run), NULL) : NULL;

    /* Until a gated run has been judged, its gate is undecided. */
    record_write(
        history, &run_record, run,
        VALUES(sql_key(key), sql_text(run_project(run)), sql_key(steady), sql_key(moving),
               position(findings_count(&run->findings, FINDING_FAIL)),
               position(findings_count(&run->findings, FINDING_WARN)),
               sql_text(
                   gate_outcome_names[outcome || !run->criteria.gated ? outcome : GATE_UNDECIDED]),
               sql_masked(reason)));
    return sqlite3_last_insert_rowid(history->db);
}

/* Writes over what `key` holds of the run, and appends the samples that are new. */
static void write_run(struct history *history, const struct run *run, int64_t key)
{
    const struct value owner = sql_integer(write_header(history, run, key));

    for (size_t i = 0; i < run->tags.count; i++)
        sql_run(
            history, "REPLACE INTO stored_tag (run, name, value) VALUES (?, ?, ?)",
            VALUES(owner, sql_text(run->tags.items[i].key), sql_masked(run->tags.items[i].value)));
    write_lists(history, run, owner);
    for (size_t i = 0; i < run->variant_count; i++)
        write_variant(history, owner.integer, run->variants[i]);
    sql_run(history, "DELETE FROM stored_run_finding WHERE run = ?", VALUES(owner));
    for (size_t i = 0; i < run->findings.count; i++)
        sql_run(history, "INSERT INTO stored_run_finding (run, position, finding) VALUES (?, ?, ?)",
                VALUES(owner, position(i),
                       sql_integer(interned_store_finding(history, &run->findings.items[i]))));
    profiles_store(history, owner.integer, &run->profiles);
    if (run->analysis != ANALYSIS_NONE)
        judgements_store(history, owner.integer, run);
    for (size_t i = 0; i < run->benchmark_count; i++)
        write_benchmark(history, run, (struct chunk_owner){.run = owner.integer, .benchmark = i});
}

static int store_once(struct history *history, const struct run *const *runs, size_t count,
                      struct error *err)
{
    sql_begin(history, WRITING);
    for (size_t i = 0; i < count && history->rc == 0; i++) {
        int64_t key = run_key(history, runs[i]->id);

        if (key)
            run_delete(history, key);
        write_run(history, runs[i], 0);
    }
    return sql_end(history, err);
}

/* If the file is replaced during the write, the new one gets the runs. */
static int store(struct history *history, const struct run *const *runs, size_t count,
                 struct error *err)
{
    const int rc = store_once(history, runs, count, err);

    return rc == -ESTALE ? store_once(history, runs, count, err) : rc;
}

int history_store(struct history *history, const struct run *run, struct error *err)
{
    return store(history, &run, 1, err);
}

int history_store_all(struct history *history, const struct runs *runs, struct error *err)
{
    return store(history, (const struct run *const *)runs->items, runs->count, err);
}

int history_settle(struct history *history, const struct run *run, struct error *err)
{
    sql_begin(history, WRITING);

    int64_t key = sql_run(history, "SELECT key FROM stored_run WHERE id = ? AND status = 'running'",
                          VALUES(sql_text(run->id)));
    if (key) {
        run_delete(history, key);
        write_run(history, run, key);
    }
    return sql_end(history, err);
}

/* Whether every stored metric is still in its place, with at least the stored number of samples. */
static bool only_grew(struct history *history, const struct run *run, int64_t key)
{
    SCOPED(rows) rows = sql_query(history,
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

int history_checkpoint(struct history *history, const struct run *run, bool revised,
                       struct error *err)
{
    const int64_t patience_ns = history->patience_ns;
    struct run so_far = *run;

    so_far.status = RUN_RUNNING;
    so_far.analysis = ANALYSIS_NONE;
    so_far.judgement = so_far.against = (struct judgement){0};

    history->patience_ns = CHECKPOINT_PATIENCE_NS;
    sql_begin(history, WRITING);
    claim_take(history, run->id);

    int64_t key = run_key(history, run->id);
    if (key && (revised || !only_grew(history, run, key)))
        run_delete(history, key);
    write_run(history, &so_far, key);

    int rc = sql_end(history, err);
    history->patience_ns = patience_ns;
    return rc;
}
