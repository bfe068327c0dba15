#include "db/lookup.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "db/baselines.h"
#include "db/benchmarks.h"
#include "db/record.h"
#include "db/renames.h"

static void require_runs(struct history *history, const char *project)
{
    if (sql_run(history, "SELECT 1 FROM stored_run WHERE project = ?", VALUES(sql_text(project))))
        return;

    AUTO_FREE char *other =
        sql_string(history, "SELECT project FROM stored_run ORDER BY key DESC", NULL);
    if (other)
        sql_fail(history, ENOENT,
                 "the project '%s' has no runs; the latest is in '%s', which --project chooses",
                 project, other);
    else
        sql_fail(history, ENOENT,
                 "the history %s has no runs yet; `benchvet run 'COMMAND'` stores one",
                 history->path);
}

static void resolve_last(struct history *history, const char *project, const char *word,
                         struct strlist *ids)
{
    const char *number = text_after(word, "last~");
    int64_t back = 0;

    if (number && (!parse_i64(number, &back) || back < 0))
        sql_fail(history, EINVAL, "'%s' needs a number: last~1 is the run before the last", word);
    require_runs(history, project);
    sql_strings(history,
                "SELECT id FROM stored_run WHERE project = ? ORDER BY key DESC LIMIT 1 OFFSET ?",
                VALUES(sql_text(project), sql_integer(back)), ids);
    if (ids->count)
        return;

    int64_t count = sql_run(history, "SELECT count(*) FROM stored_run WHERE project = ?",
                            VALUES(sql_text(project)));
    sql_fail(history, ENOENT,
             "there is no %s: the project '%s' has only %" PRId64
             " run%s; `benchvet history` lists them",
             word, project, count, text_plural((uint64_t)count));
}

static void fail_unknown(struct history *history, const char *project, const char *word)
{
    AUTO(strlist) struct strlist names = {0};
    AUTO_FREE char *elsewhere = sql_string(
        history, "SELECT project FROM stored_baseline WHERE name = ?", VALUES(sql_text(word)));
    struct suggestion suggestion = {.typed = word};

    sql_strings(history, "SELECT name FROM stored_baseline WHERE project = ? AND position = 0",
                VALUES(sql_text(project)), &names);
    suggestion_offer(&suggestion, "last");
    for (size_t i = 0; i < names.count; i++)
        suggestion_offer(&suggestion, names.items[i]);
    if (elsewhere)
        sql_fail(history, ENOENT,
                 "the baseline '%s' is in the project '%s', not in '%s'; --project chooses it",
                 word, elsewhere, project);
    else if (suggestion.best)
        sql_fail(history, ENOENT, "there is no run or baseline '%s'; did you mean '%s'?", word,
                 suggestion.best);
    else
        sql_fail(history, ENOENT,
                 "there is no run or baseline '%s'; `benchvet history` and `benchvet baseline` "
                 "list them",
                 word);
}

/* A shard may have been run again, so each section has its latest run. */
int history_sections(struct history *history, const char *project, const char *suite,
                     struct strlist *out_ids, struct error *err)
{
    sql_begin(history, READING);
    sql_strings(history,
                "SELECT id FROM (SELECT key, id, section, max(started_ns)"
                " FROM stored_run INDEXED BY run_by_suite WHERE project = ?1"
                " AND suite = ifnull(?2, (SELECT suite FROM stored_run WHERE project = ?1"
                " AND suite IS NOT NULL ORDER BY key DESC LIMIT 1)) GROUP BY section)"
                " ORDER BY (SELECT position FROM stored_word"
                " WHERE run = key AND list = 'sections' AND word = section)",
                VALUES(sql_text(project), sql_text(suite)), out_ids);
    return sql_end(history, err);
}

static void resolve_suite(struct history *history, const char *project, struct strlist *ids)
{
    require_runs(history, project);
    history_sections(history, project, NULL, ids, NULL);
    if (!ids->count)
        sql_fail(history, ENOENT, "the project '%s' has no suite; `benchvet suite` stores one",
                 project);
}

static void resolve_name(struct history *history, const char *project, const char *word,
                         struct strlist *ids)
{
    baseline_ids(history, project, word, ids);
    if (!ids->count && text_equal(word, SELECTOR_SUITE))
        resolve_suite(history, project, ids);
    if (ids->count)
        return;
    if (*word)
        sql_strings(
            history,
            "SELECT id FROM stored_run WHERE id >= lower(?1) AND id < lower(?1) || 'g' LIMIT 2",
            VALUES(sql_text(word)), ids);
    if (ids->count == 0)
        fail_unknown(history, project, word);
    if (ids->count > 1)
        sql_fail(history, EINVAL,
                 "several runs start with '%s', such as %s and %s; give more digits", word,
                 ids->items[0], ids->items[1]);
}

int history_resolve(struct history *history, const char *project, const char *word,
                    struct strlist *out_ids, struct error *err)
{
    AUTO(strlist) struct strlist ids = {0};

    sql_begin(history, READING);
    if (text_equal(word, "last") || text_starts(word, "last~"))
        resolve_last(history, project, word, &ids);
    else
        resolve_name(history, project, word, &ids);
    for (size_t i = 0; i < ids.count; i++)
        strlist_add_once(out_ids, ids.items[i]);
    return sql_end(history, err);
}

int history_previous(struct history *history, const struct run *run, char **out_id,
                     struct error *err)
{
    sql_begin(history, READING);
    *out_id = sql_string(history,
                         "SELECT id FROM stored_run INDEXED BY run_by_experiment"
                         " WHERE experiment = ? AND project = ? AND kind = ? AND id <> ?"
                         " AND (status = 'complete' OR kind = 'import') ORDER BY key DESC LIMIT 1",
                         VALUES(sql_text(run->experiment.hex), sql_text(run_project(run)),
                                sql_text(run_kind_names[run->kind]), sql_text(run->id)));
    return sql_end(history, err);
}

int history_failed_rules(struct history *history, const char *id, struct strlist *out,
                         struct error *err)
{
    sql_begin(history, READING);
    sql_strings(history,
                "SELECT DISTINCT f.rule FROM stored_run r"
                " CROSS JOIN stored_run_finding ON run = r.key"
                " CROSS JOIN stored_finding f ON f.key = finding WHERE r.id = ? AND f.status = ?",
                VALUES(sql_text(id), sql_text(finding_status_names[FINDING_FAIL])), out);
    return sql_end(history, err);
}

static const struct record peer_record = {
    .table = "stored_benchmark b CROSS JOIN stored_run r ON r.key = b.run"
             " CROSS JOIN stored_metric m ON m.run = b.run AND m.benchmark = b.position",
    .fields =
        (const struct field[]){
            FIELD_OF(peer, id, "r.id", ID),
            FIELD_OF(peer, started_ns, "r.started_ns", INTEGER),
            SUMMARY_OF(peer),
            {0},
        },
};

int history_peers(struct history *history, const struct run *run, const struct benchmark *benchmark,
                  const struct metric *metric, size_t limit, struct peers *out, struct error *err)
{
    sql_begin(history, READING);
    RECORDS_READ(
        history, &peer_record,
        "WHERE b.conditions = ? AND r.id <> ? AND m.name = ? AND m.unit = ? AND b.failed = 0"
        " AND r.status = 'complete' AND m.n > 0 ORDER BY b.started_ns DESC LIMIT ?",
        VALUES(sql_key(benchmark_conditions(run, benchmark)), sql_text(run->id),
               sql_text(metric->name), sql_text(metric->unit), sql_size(limit)),
        out->items, out->count);
    return sql_end(history, err);
}

void peers_clear(struct peers *peers)
{
    free(peers->items);
    *peers = (struct peers){0};
}

/* The limits keep the cost the same in a history of any size. */
static const struct record level_record = {
    .table = "(SELECT * FROM (SELECT key, id, started_ns, hardware, settings, status, kind"
             " FROM stored_run ORDER BY key DESC LIMIT 2000) WHERE hardware = ?1 AND settings = ?2"
             " AND status = 'complete' AND kind <> 'import' ORDER BY key DESC LIMIT 100) r"
             " CROSS JOIN stored_benchmark b ON b.run = r.key AND b.position < 50"
             " CROSS JOIN stored_metric m"
             " ON m.run = b.run AND m.benchmark = b.position AND m.position = 0",
    .fields =
        (const struct field[]){
            FIELD_OF(peer, id, "r.id", ID),
            FIELD_OF(peer, started_ns, "r.started_ns", INTEGER),
            FIELD_OF(peer, conditions, "b.conditions", INTEGER),
            FIELD_OF(peer, summary.median, "m.median", REAL),
            {0},
        },
};

int history_levels(struct history *history, const struct run *run, bool waiting, struct peers *out,
                   struct error *err)
{
    sql_begin(history, READING);
    RECORDS_READ(
        history, &level_record,
        "WHERE b.conditions IS NOT NULL AND b.failed = 0 AND m.median > 0"
        " AND (m.unit = 'ns' OR m.unit LIKE '%/s') AND ?3 = ifnull(m.name = 'wall' AND m.mean >"
        " (SELECT 2 * sum(mean) FROM stored_metric"
        " WHERE run = m.run AND benchmark = m.benchmark AND name IN ('user', 'system')), 0)"
        " ORDER BY b.conditions, r.started_ns",
        VALUES(sql_text(run->hardware.hex), sql_text(run->settings.hex), sql_integer(waiting)),
        out->items, out->count);
    return sql_end(history, err);
}

static const struct record side_record = {
    .table = "stored_run r CROSS JOIN stored_benchmark b ON b.run = r.key AND +b.name = ?2"
             " LEFT JOIN stored_comparison c ON c.run = r.key AND c.list = 'variants'"
             " AND ?2 IN (c.base, c.candidate) AND c.unit = ?4 AND c.obstacle IS NULL"
             " AND ifnull(?3 IN (c.metric, c.metric || ':median'), c.is_primary)",
    .fields =
        (const struct field[]){
            INTERVAL_OF(race_side, comparison.ratio, "c.ratio", "c.ci_low", "c.ci_high"),
            FIELD_OF(race_side, comparison.confidence, "c.confidence", REAL),
            FIELD_OF(race_side, comparison.freedom, "c.freedom", REAL),
            FIELD_OF(race_side, comparison.remarks, "c.remarks", SMALL),
            FIELD_OF(race_side, is_base, "c.base = ?2", BOOL),
            FIELD_OF(race_side, is_last, "r.git_commit IS " COMMIT_OF("b"), BOOL),
            {0},
        },
};

int history_race_side(struct history *history, const char *id, const char *benchmark,
                      const char *metric, const char *unit, struct race_side *out,
                      struct error *err)
{
    sql_begin(history, READING);

    struct rows rows =
        record_query(history, &side_record, "WHERE r.id = ?1",
                     VALUES(sql_text(id), sql_text(benchmark), sql_text(metric), sql_text(unit)));
    *out = (struct race_side){.comparison.ratio = INTERVAL_UNKNOWN, .is_last = true};
    if (rows_next(rows))
        record_read(rows, &side_record, out);
    return sql_end(history, err);
}
