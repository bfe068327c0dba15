/* Reading runs. Nothing that the file holds is trusted to be well-formed. */
#include "core/base/text.h"
#include "db/chunks.h"
#include "db/claims.h"
#include "db/history.h"
#include "db/interned.h"
#include "db/judgements.h"
#include "db/profiles.h"
#include "db/run_records.h"
#include "probes/program/secrets.h"
#include <math.h>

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
        sql_pairs(history,
                  "SELECT name, value FROM stored_variant_parameter WHERE run = ? AND variant = ?",
                  VALUES(sql_integer(key), sql_integer((int64_t)variant->position)),
                  &variant->parameters);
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

        AUTO_FREE char *failure = benchmark->failure;
        benchmark->failure = secrets_mask_output(failure);
        interned_load_facts(history, rows_integer(rows, BENCHMARK_FACTS), benchmark->workload);
        benchmark->variant = variant;
        sql_pairs(history,
                  "SELECT name, value FROM stored_parameter WHERE run = ? AND benchmark = ?",
                  VALUES(sql_integer(key), sql_integer((int64_t)owner.benchmark)),
                  &benchmark->parameters);
        read_metrics(history, owner, benchmark);
        chunks_load_executions(history, owner, benchmark);
        mark_together(benchmark);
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

static bool summary_fits(const struct metric *metric)
{
    const struct summary *summary = &metric->summary;
    size_t n = 0, below = 0, above = 0;
    double min = INFINITY, max = -INFINITY;

    for (size_t i = 0; i < metric->count; i++) {
        double value = metric->samples[i].value;

        if (!sample_is_measured(&metric->samples[i]))
            continue;
        n++;
        below += value < summary->median;
        above += value > summary->median;
        min = fmin(min, value);
        max = fmax(max, value);
    }
    if (n == 0)
        return summary->n == 0 && isnan(summary->median);
    return summary->n == n && summary->min == min && summary->max == max &&
           !isnan(summary->median) && below <= n / 2 && above <= n / 2;
}

static bool benchmark_fits(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (!summary_fits(benchmark->metrics[i]))
            return false;
    return benchmark->warmup.steady_from <= (primary ? (int64_t)primary->summary.n : 0);
}

/* Against earlier runs, the base is none of its own benchmarks. */
static bool comparisons_fit(const struct run *run, const struct comparisons *all, bool own_base)
{
    for (const struct comparison *one = all->items; one < all->items + all->count; one++) {
        const struct benchmark *candidate = run_find_benchmark(run, one->candidate);
        const struct benchmark *base = own_base ? run_find_benchmark(run, one->base) : candidate;

        if (!base || !candidate || !one->metric || !one->unit ||
            (own_base && !base->variant != !candidate->variant) ||
            (one->verdict != VERDICT_INCONCLUSIVE && (base->failed || candidate->failed)))
            return false;
    }
    return true;
}

static bool ranking_fits(const struct run *run, const struct ranking *ranking)
{
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->order[i].position >= run->benchmark_count ||
            !ranking->order[i].comparison.metric || !ranking->order[i].comparison.unit)
            return false;
    return ranking->across && ranking->count > 1 && ranking->order->place == 1;
}

static bool analysis_fits(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (!benchmark_fits(run->benchmarks[i]))
            return false;
    for (size_t i = 0; i < run->judgement.ranking_count; i++)
        if (!ranking_fits(run, &run->judgement.rankings[i]))
            return false;
    return run->analysis <= ANALYSIS_WHOLE && run->judgement.candidate_runs.count &&
           comparisons_fit(run, &run->judgement.comparisons, true) &&
           comparisons_fit(run, &run->against.comparisons, false);
}

/*
 * A stored run may come from anyone. This resets criteria and a duration that cannot be, and drops
 * an analysis that does not fit the samples and benchmarks.
 */
static void check_run(struct run *run)
{
    struct criteria *criteria = &run->criteria;
    int64_t ended_ns;

    if (!(criteria->threshold >= 0))
        criteria->threshold = THRESHOLD_DEFAULT;
    if (!(criteria->tolerance >= 0))
        criteria->tolerance = fmax(TOLERANCE_DEFAULT, criteria->threshold);
    if (!(criteria->error_share > 0 && criteria->error_share <= 1))
        criteria->error_share = 1;
    if (__builtin_add_overflow(run->started_ns, run->duration_ns, &ended_ns))
        run->duration_ns = -1;
    if (run->analysis == ANALYSIS_NONE || !analysis_fits(run)) {
        run->analysis = ANALYSIS_NONE;
        judgement_clear(&run->judgement);
        judgement_clear(&run->against);
    }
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
    /* Formats 1 and 2 stored them as they were. */
    secrets_find_in_words(&run->spec);
    secrets_find_in_words(&run->arguments);
    read_variants(history, key, run);
    read_findings(history, key, &run->findings);
    judgements_load(history, key, run);
    profiles_load(history, key, &run->profiles);
    read_benchmarks(history, key, run);
    check_run(run);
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

int history_find_secrets(struct history *history, struct error *err)
{
    sql_begin(history, READING);

    SCOPED(rows) rows = sql_query(
        history,
        "SELECT position, word FROM stored_word WHERE list = 'spec' ORDER BY run, position", NULL);
    AUTO(strlist) struct strlist words = {0};
    for (bool more = true; more;) {
        more = rows_next(rows);
        if (!more || rows_integer(rows, 0) == 0) {
            secrets_find_in_words(&words);
            strlist_clear(&words);
        }
        if (more && rows_text(rows, 1))
            strlist_add(&words, rows_text(rows, 1));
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
