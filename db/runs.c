/* Storing and loading runs. Nothing that the file holds is trusted to be well-formed. */
#include "db/runs.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/reason.h"
#include "db/benchmarks.h"
#include "db/claims.h"
#include "db/history.h"
#include "db/interned.h"
#include "db/judgements.h"
#include "db/profiles.h"
#include "db/record.h"
#include "db/renames.h"
#include "probes/program/secrets.h"

#define CHECKPOINT_PATIENCE_NS (50 * NS_PER_MS)

enum {
    RUN_PROJECT = 1,
    RUN_GATE,
};

static const struct record run_record = {
    .table = "stored_run",
    .keys = "key, project, gate, gate_reason, steady_facts, volatile_facts, fail_count, warn_count",
    .fields =
        (const struct field[]){
            FIELD_OF(run, id, "id", ID),
            ENUM_OF(run, kind, "kind", run_kind_names),
            ENUM_OF(run, status, "status", run_status_names),
            ENUM_OF(run, order, "variant_order", run_order_names),
            FIELD_OF(run, version, "version", TEXT),
            FIELD_OF(run, started_ns, "started_ns", INTEGER),
            FIELD_OF(run, duration_ns, "duration_ns", OPTIONAL),
            FIELD_OF(run, headway.rounds, "rounds_done", SIZE),
            FIELD_OF(run, headway.rounds_planned, "rounds_planned", SIZE),
            FIELD_OF(run, headway.ends_ns, "ends_ns", INTEGER),
            FIELD_OF(run, host, "host", TEXT),
            FIELD_OF(run, directory, "directory", TEXT),
            FIELD_OF(run, commit, "git_commit", TEXT),
            FIELD_OF(run, dirty, "git_dirty", TRISTATE),
            FIELD_OF(run, note, "note", TEXT),
            FIELD_OF(run, seed, "seed", INTEGER),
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

static const struct word_list {
    const char *name;
    size_t offset; /* of its `struct strlist` in a run */
} word_lists[] = {
    {"arguments", offsetof(struct run, arguments)},
    {"spec", offsetof(struct run, spec)},
    {"limits", offsetof(struct run, criteria.limits)},
    {"allow", offsetof(struct run, criteria.allow)},
    {"accepted", offsetof(struct run, criteria.accepted)},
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
};

int64_t run_key(struct history *history, const char *id)
{
    return sql_run(history, "SELECT key FROM stored_run WHERE id = ?", VALUES(sql_text(id)));
}

int64_t run_require(struct history *history, const char *id)
{
    const int64_t key = run_key(history, id);

    if (!key)
        sql_fail(history, ENOENT, "there is no run %.*s in %s", RUN_ID_SHORT, id, history->path);
    return key;
}

/* The key of a run that was never stored as ended; else 0. */
static int64_t unfinished_key(struct history *history, const char *id)
{
    return sql_run(history, "SELECT key FROM stored_run WHERE id = ? AND status = 'running'",
                   VALUES(sql_text(id)));
}

bool run_is_live(struct history *history, const char *id)
{
    return unfinished_key(history, id) && claim_is_held(history, id);
}

void run_delete(struct history *history, int64_t key)
{
    static const char *const tables[] = {
        "samples",           "executions", "metric",   "parameter", "benchmark", "comparison",
        "judgement",         "difference", "crossing", "profile",   "function",  "run_finding",
        "variant_parameter", "variant",    "word",     "tag"};

    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        sql_run(history, label_printf("DELETE FROM stored_%s WHERE run = ?", tables[i]).text,
                VALUES(sql_integer(key)));
    sql_run(history, "DELETE FROM stored_run WHERE key = ?", VALUES(sql_integer(key)));
}

/* Volatile facts hardly ever repeat, so they are a set of the run's own. */
static struct value write_facts(struct history *history, const struct run *run, bool is_volatile)
{
    AUTO_FREE struct fact *borrowed = NULL;
    size_t count = 0;

    for (size_t i = 0; i < run->facts->count; i++)
        if ((run->facts->items[i].class == CLASS_VOLATILE) == is_volatile)
            *ARRAY_PUSH(borrowed, count) = run->facts->items[i];
    return sql_key(interned_store_facts(history, &(struct facts){borrowed, count},
                                        is_volatile ? run->id : NULL));
}

/* Gives the key: a new one, the highest, if `key` is 0. */
static int64_t write_header(struct history *history, const struct run *run, int64_t key)
{
    const struct value steady = write_facts(history, run, false),
                       moving = write_facts(history, run, true);
    const enum gate_outcome outcome = gate_outcome(&run_judgement(run)->gate);
    /* Until a gated run has been judged, its gate is undecided. */
    const char *gate =
        gate_outcome_names[outcome || !run->criteria.gated ? outcome : GATE_UNDECIDED];
    AUTO_FREE char *reason = outcome ? gate_reason(run_judgement(run), NULL) : NULL;

    record_write(history, &run_record, run,
                 VALUES(sql_key(key), sql_text(run_project(run)), sql_text(gate),
                        sql_masked(reason), steady, moving,
                        sql_size(findings_count(&run->findings, FINDING_FAIL)),
                        sql_size(findings_count(&run->findings, FINDING_WARN))));
    return sqlite3_last_insert_rowid(history->db);
}

/* Writes over what `key` holds of the run, and appends the samples that are new. Gives the key. */
static int64_t write_run(struct history *history, const struct run *run, int64_t key)
{
    key = write_header(history, run, key);
    for (const struct pair *tag = run->tags.items; tag < run->tags.items + run->tags.count; tag++)
        sql_run(history, "REPLACE INTO stored_tag VALUES (?, ?, ?)",
                VALUES(sql_integer(key), sql_text(tag->key), sql_masked(tag->value)));
    for (const struct word_list *list = word_lists; list < word_lists + ARRAY_LEN(word_lists);
         list++) {
        const struct strlist *words = (const void *)((const char *)run + list->offset);

        for (size_t i = 0; i < words->count; i++)
            sql_run(history, "REPLACE INTO stored_word VALUES (?, ?, ?, ?)",
                    VALUES(sql_integer(key), sql_text(list->name), sql_size(i),
                           sql_masked(words->items[i])));
    }
    interned_store_findings(history, key, &run->findings);
    profiles_store(history, key, &run->profiles);
    if (run->analysis != ANALYSIS_NONE)
        judgements_store(history, key, run);
    benchmarks_store(history, key, run);
    /* Equal for the sections of a suite, and for the steps of a bisection; else NULL. */
    sql_run(history,
            "UPDATE stored_run SET campaign = ifnull(suite, (SELECT value || ' ' || command"
            " FROM stored_tag t JOIN stored_variant USING (run)"
            " WHERE run = key AND t.name = '" TAG_BISECT "' AND position = 0)) WHERE key = ?",
            VALUES(sql_integer(key)));
    return key;
}

int64_t run_store(struct history *history, const struct run *run)
{
    const int64_t key = run_key(history, run->id);

    if (key)
        run_delete(history, key);
    return write_run(history, run, 0);
}

static int store_once(struct history *history, const struct runs *runs, struct error *err)
{
    AUTO(strlist) struct strlist projects = {0};
    int64_t first_key = INT64_MAX;

    sql_begin(history, WRITING);
    for (size_t i = 0; i < runs->count && history->rc == 0; i++) {
        const int64_t key = run_store(history, runs->items[i]);

        first_key = key < first_key ? key : first_key;
        strlist_add_once(&projects, run_project(runs->items[i]));
    }
    for (size_t i = 0; i < projects.count; i++)
        renames_join_alike(history, projects.items[i], first_key);
    return sql_end(history, err);
}

/* If the file is replaced during the write, the new one gets the runs. */
int history_store_all(struct history *history, const struct runs *runs, struct error *err)
{
    const int rc = store_once(history, runs, err);

    return rc == -ESTALE ? store_once(history, runs, err) : rc;
}

int history_store(struct history *history, const struct run *run, struct error *err)
{
    return history_store_all(history, &(struct runs){(struct run **)&run, 1}, err);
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
    if (key && (revised || !benchmarks_only_grew(history, key, run)))
        run_delete(history, key);
    write_run(history, &so_far, key);

    int rc = sql_end(history, err);
    history->patience_ns = patience_ns;
    return rc;
}

int history_amend(struct history *history, const char *id, const char *tag, const char *text,
                  struct error *err)
{
    sql_begin(history, WRITING);

    const int64_t key = run_require(history, id);
    if (run_is_live(history, id))
        sql_fail(history, EBUSY, "run %.*s is still being measured; wait for its end", RUN_ID_SHORT,
                 id);
    else if (tag)
        sql_run(history, "REPLACE INTO stored_tag VALUES (?, ?, ?)",
                VALUES(sql_integer(key), sql_text(tag), sql_masked(text)));
    else
        sql_run(history, "UPDATE stored_run SET note = nullif(?, '') WHERE key = ?",
                VALUES(sql_masked(text), sql_integer(key)));
    return sql_end(history, err);
}

struct run *run_read_header(struct history *history, int64_t key)
{
    const struct value *owner = VALUES(sql_integer(key));
    struct rows rows = record_query(history, &run_record, "WHERE key = ?", owner);
    SCOPED(run) run = run_new(KIND_RUN);

    if (!rows_next(rows) || !record_read(rows, &run_record, run)) {
        sql_fail_damaged(history, "an index lists a run that is missing");
        return NULL;
    }
    run->project = xstrdup(rows_text(rows, RUN_PROJECT));
    run->criteria.gated = rows_text(rows, RUN_GATE) != NULL;
    if (run->status == RUN_RUNNING && !claim_is_held(history, run->id))
        run->status = RUN_INTERRUPTED;
    sql_pairs(history, "SELECT name, value FROM stored_tag WHERE run = ?", owner, &run->tags);
    return history->rc < 0 ? NULL : TAKE(run);
}

static void read_words(struct history *history, int64_t key, const char *list, struct strlist *out)
{
    sql_strings(history,
                "SELECT word FROM stored_word WHERE run = ? AND list = ? ORDER BY position",
                VALUES(sql_integer(key), sql_text(list)), out);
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
    if (run->analysis == ANALYSIS_NONE || !judgements_fit(run)) {
        run->analysis = ANALYSIS_NONE;
        judgement_clear(&run->judgement);
        judgement_clear(&run->against);
    }
}

static void read_run(struct history *history, int64_t key, struct run *run)
{
    history_load_facts(history, run->id, NULL, run->facts, NULL, NULL);
    for (const struct word_list *list = word_lists; list < word_lists + ARRAY_LEN(word_lists);
         list++)
        read_words(history, key, list->name, (void *)((char *)run + list->offset));
    /* Formats 1 and 2 stored them as they were. */
    secrets_find_in_words(&run->spec);
    secrets_find_in_words(&run->arguments);
    interned_load_findings(history, key, &run->findings);
    judgements_load(history, key, run);
    profiles_load(history, key, &run->profiles);
    benchmarks_load(history, key, run);
    check_run(run);
}

int history_load(struct history *history, const char *id, struct run **out, struct error *err)
{
    sql_begin(history, READING);

    const int64_t key = run_require(history, id);
    SCOPED(run) run = run_read_header(history, key);
    if (run)
        read_run(history, key, run);

    int rc = sql_end(history, err);
    if (rc == 0)
        *out = TAKE(run);
    return rc;
}

int history_load_facts(struct history *history, const char *id, const char *benchmark,
                       struct facts *machine, struct facts *workload, struct error *err)
{
    sql_begin(history, READING);

    struct rows rows =
        sql_query(history,
                  "SELECT steady_facts, volatile_facts, facts FROM stored_run"
                  " LEFT JOIN stored_benchmark ON run = key AND name = ? WHERE id = ?",
                  VALUES(sql_text(benchmark), sql_text(id)));
    if (rows_next(rows)) {
        interned_load_facts(history, rows_integer(rows, 0), machine);
        interned_load_facts(history, rows_integer(rows, 1), machine);
        if (benchmark)
            interned_load_facts(history, rows_integer(rows, 2), workload);
    }
    return sql_end(history, err);
}

int history_find_secrets(struct history *history, struct error *err)
{
    sql_begin(history, READING);

    struct rows runs = sql_query(history, "SELECT key FROM stored_run ORDER BY key", NULL);
    while (rows_next(runs)) {
        AUTO(strlist) struct strlist spec = {0};

        read_words(history, rows_integer(runs, 0), "spec", &spec);
        secrets_find_in_words(&spec);
    }
    return sql_end(history, err);
}

/* In its old place among `last~N`, unless it has finished meanwhile. */
static void settle(struct history *history, const struct run *run)
{
    sql_begin(history, WRITING);

    const int64_t key = unfinished_key(history, run->id);
    if (key) {
        run_delete(history, key);
        write_run(history, run, key);
    }
    sql_end(history, NULL);
}

void history_settle(struct history *history, void (*analyse)(struct run *run))
{
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) writer = NULL;

    sql_begin(history, READING);
    sql_strings(history, "SELECT id FROM stored_run WHERE status = 'running'", NULL, &ids);
    sql_end(history, NULL);
    for (size_t i = 0; i < ids.count; i++) {
        SCOPED(run) run = NULL;

        if (claim_is_held(history, ids.items[i]))
            continue;
        if (!writer && history_open(history->path, HISTORY_WRITE_BRIEFLY, &writer, NULL) < 0)
            return;
        if (history_load(writer, ids.items[i], &run, NULL) == 0) {
            analyse(run);
            settle(writer, run);
        }
    }
}
