#include "db/listing.h"

#include <stdlib.h>

#include "core/base/strset.h"
#include "core/base/text.h"
#include "db/judgements.h"
#include "db/record.h"
#include "db/renames.h"
#include "db/runs.h"

const char *const answer_names[] = {"any",  "worse", "better",    "inconclusive",
                                    "same", "fail",  "undecided", "pass"};

static const struct record result_record = {
    .table = "stored_benchmark b LEFT JOIN stored_metric m ON m.run = b.run"
             " AND m.benchmark = b.position"
             " AND ifnull(m.name = ifnull(?1, CASE WHEN ?5 THEN b.judged_by END), m.position = 0)",
    .fields =
        (const struct field[]){
            FIELD_OF(result_entry, benchmark, "b.name", NAME),
            FIELD_OF(result_entry, trend_name, "b.trend_name", TEXT),
            FIELD_OF(result_entry, workload, "b.workload", DIGEST),
            FIELD_OF(result_entry, failed, "b.failed", INTEGER),
            FIELD_OF(result_entry, rejected,
                     "b.doubt IS NOT NULL OR (m.name = '" METRIC_CPU_TOGETHER
                     "' AND m.name IS NOT b.judged_by)",
                     BOOL),
            ENUM_OF(result_entry, warmup, "b.warmup", warmup_verdict_names),
            FIELD_OF(result_entry, metric, "m.name", TEXT),
            FIELD_OF(result_entry, unit, "m.unit", TEXT),
            FIELD_OF(result_entry, higher_is_better, "m.higher_is_better", BOOL),
            SUMMARY_OF(result_entry),
            {0},
        },
};

#define STARTS(column) "substr(" column ", 1, length($)) = lower($)"
#define HOLDS(column) "instr(lower(" column "), lower($))"

/* clang-format off */
static const char fingerprint_clause[] =
    " AND (" STARTS("r.hardware") " OR " STARTS("r.settings")
    " OR EXISTS (SELECT 1 FROM stored_benchmark w WHERE w.run = r.key"
    " AND w.position = ifnull(b.position, w.position) AND " STARTS("w.workload") "))";

static const char search_clause[] =
    " AND (" STARTS("r.id") " OR " STARTS("lower(r.git_commit)")
    " OR " HOLDS("r.host") " OR " HOLDS("r.note")
    " OR EXISTS (SELECT 1 FROM stored_benchmark WHERE run = r.key AND " HOLDS("name") ")"
    " OR EXISTS (SELECT 1 FROM stored_tag WHERE run = r.key AND " HOLDS("name || '=' || value") ")"
    " OR EXISTS (SELECT 1 FROM stored_baseline WHERE run_id = r.id AND " HOLDS("name") "))";
/* clang-format on */

#define BENCHMARK_ROW(by_trend) \
    "SELECT x.run, x.position, x.project, x.started_ns, x.variant, " by_trend " AS by_trend FROM "

/* clang-format off */
/* A run that was stored after the renaming may still have two of the trend's names. */
#define FORMERLY(column)                                                                       \
    "stored_rename n CROSS JOIN stored_benchmark x ON x.project = n.project AND x." column     \
    " = n.former WHERE n.name = $ AND NOT EXISTS (SELECT 1 FROM stored_benchmark o"            \
    " WHERE o.run = x.run AND o.position <> x.position AND ifnull(o.trend_name, o.name) IN"    \
    " (SELECT $ UNION ALL SELECT former FROM stored_rename WHERE project = x.project AND name = $)" \
    " AND ifnull(o.trend_name, o.name) <> n.former AND " COMMIT_OF("o") " IS " COMMIT_OF("x") ")"

static const char runs_table[] =
    "SELECT key AS run, NULL AS position, project, started_ns, NULL AS variant, 0 AS by_trend"
    " FROM stored_run r WHERE 1";

static const char named_table[] = BENCHMARK_ROW("0") "stored_benchmark x WHERE x.name = $";

static const char joined_tables[] =
    " UNION ALL " BENCHMARK_ROW("1") "stored_benchmark x WHERE x.trend_name = $"
    " UNION ALL " BENCHMARK_ROW("0") FORMERLY("name")
    " UNION ALL " BENCHMARK_ROW("1") FORMERLY("trend_name");
/* clang-format on */

#define COMMIT "ifnull(v.git_commit, r.git_commit)"

enum {
    MATCH_KEY = 1,  /* after the run's id */
    MATCH_POSITION, /* of the benchmark, if one is asked for */
    MATCH_COMMIT,   /* of its variant, if that has one of its own */
    MATCH_DIRTY,
    MATCH_CAMPAIGN,
    MATCH_SCOPED_CAMPAIGN, /* with its project */
    MATCH_PLACE,
    MATCH_ASTRAY,
};

static const char place_by_commit[] =
    "place_along(" COMMIT ") AS place, place_along(" COMMIT ") < 0 AS astray";

/* A run's date is not that of a revision other than its own, nor of one that a bisection raced. */
#define BISECTED "EXISTS (SELECT 1 FROM stored_tag WHERE run = r.key AND name = '" TAG_BISECT "')"

static const char *const places_by_date[] = {
    "b.started_ns, b.by_trend AND (v.git_commit IS NOT r.git_commit OR " BISECTED ")",
    "b.started_ns, b.by_trend AND " BISECTED,
};

static void place_along(sqlite3_context *call, __attribute__((unused)) int count,
                        sqlite3_value **commit)
{
    sqlite3_result_int64(
        call, lineage_place(sqlite3_user_data(call), (const char *)sqlite3_value_text(*commit)));
}

/* The conditions on a run `r` that have an index of their own. */
static void add_indexed(struct clauses *query, const struct run_filter *filter)
{
    /* A suite that lacks a section is undecided although all that it has passed. */
    if (filter->answer == ANSWER_UNDECIDED && filter->folded)
        strbuf_add(&query->text, " AND (r.gate = 'undecided' OR r.suite NOT NULL)");
    else if (filter->answer)
        clauses_add(query, filter->answer < ANSWER_FAIL ? " AND r.verdict = $" : " AND r.gate = $",
                    sql_text(answer_names[filter->answer]));
    if (filter->running)
        strbuf_add(&query->text, " AND r.status = 'running'");
}

/*
 * `b` is the table whose index gives the order: the benchmarks of that name, or else the runs
 * themselves. A trend that spans several names has to be sorted instead.
 */
static void select_matches(struct history *history, struct clauses *query,
                           const struct run_filter *filter)
{
    const struct value name = sql_text(filter->benchmark);

    if (filter->along && history->rc == 0 &&
        sqlite3_create_function(history->db, "place_along", 1, SQLITE_UTF8, (void *)filter->along,
                                place_along, NULL, NULL) != SQLITE_OK)
        sql_fail_last(history);
    strbuf_printf(&query->text,
                  "SELECT r.id, b.run, b.position, v.git_commit, v.git_dirty, r.campaign,"
                  " r.campaign || r.project, %s FROM (",
                  filter->along ? place_by_commit : places_by_date[filter->all_revisions]);
    if (filter->benchmark) {
        clauses_add(query, named_table, name);
    } else {
        strbuf_add(&query->text, runs_table);
        add_indexed(query, filter);
    }
    if (filter->benchmark && sql_run(history,
                                     "SELECT 1 FROM stored_rename WHERE name = ?1 UNION ALL"
                                     " SELECT 1 FROM stored_benchmark WHERE trend_name = ?1",
                                     VALUES(name)))
        clauses_add(query, joined_tables, name);
    strbuf_add(&query->text,
               ") b CROSS JOIN stored_run r ON r.key = b.run LEFT JOIN stored_variant v"
               " ON b.variant IS NOT NULL AND v.run = b.run AND v.name = b.variant AND "
               "v.git_commit IS NOT NULL WHERE 1");
    if (filter->benchmark)
        add_indexed(query, filter);
    clauses_add_given(
        query, " AND b.run IN (SELECT r.key FROM json_each($) JOIN stored_run r ON r.id = value)",
        sql_ids(filter->ids));
    clauses_add_given(query, " AND b.project = $", sql_text(filter->project));
    clauses_add_given(query, " AND b.started_ns >= $", sql_key(filter->since_ns));
    clauses_add_given(query, " AND b.started_ns <= $", sql_key(filter->until_ns));
    clauses_add_given(query, " AND " STARTS("lower(" COMMIT ")"), sql_text(filter->commit));
    clauses_add_given(query, " AND r.host = $", sql_text(filter->host));
    clauses_add_given(query, fingerprint_clause, sql_text(filter->fingerprint));
    clauses_add_given(query, search_clause, sql_text(filter->search));
    for (size_t i = 0; i < filter->tags.count; i++) {
        clauses_add(query, " AND (SELECT value FROM stored_tag WHERE run = r.key AND name = $)",
                    sql_text(filter->tags.items[i].key));
        clauses_add(query, " = $", sql_text(filter->tags.items[i].value));
    }
}

static void read_results(struct history *history, const struct run_filter *filter, int64_t key,
                         int64_t first, struct run_entry *entry)
{
    const char *lead = filter->folded ? entry->lead.candidate : NULL;

    if (lead)
        first =
            sql_run(history, "SELECT position FROM stored_benchmark WHERE run = ? AND +name = ?",
                    VALUES(sql_integer(key), sql_text(lead)));
    RECORDS_READ(history, &result_record,
                 "WHERE b.run = ?2 AND b.position >= ?3 ORDER BY b.position LIMIT ?4",
                 VALUES(sql_text(filter->benchmark ? filter->metric : NULL), sql_integer(key),
                        sql_integer(first),
                        sql_integer(filter->benchmark || lead ? 1 : ENTRY_RESULTS_MAX),
                        sql_integer(filter->benchmark != NULL)),
                 entry->results, entry->result_count);
    if (filter->benchmark && entry->result_count == 0)
        sql_fail_damaged(history, "an index lists a benchmark that is missing");
}

static void run_entry_clear(struct run_entry *entry)
{
    for (size_t i = 0; i < entry->result_count; i++)
        record_release(&result_record, &entry->results[i]);
    free(entry->results);
    strlist_clear(&entry->baselines);
    comparison_clear(&entry->lead);
    free(entry->campaign);
    run_free(entry->run);
}

static const struct record entry_record = {
    .table = "stored_run r",
    .keys = "verdict NOT NULL",
    .fields =
        (const struct field[]){
            FIELD_OF(run_entry, fail_count, "fail_count", SIZE),
            FIELD_OF(run_entry, warn_count, "warn_count", SIZE),
            FIELD_OF(run_entry, benchmark_count,
                     "(SELECT max(position) + 1 FROM stored_benchmark WHERE run = r.key)", SIZE),
            ENUM_OF(run_entry, gate, "gate", gate_outcome_names),
            FIELD_OF(run_entry, campaign, "campaign", TEXT),
            {0},
        },
};

/* Of the run `key`, which is that of the match or another of its campaign. NULL after a failure. */
static struct run_entry *read_entry(struct rows match, const struct run_filter *filter, int64_t key,
                                    struct run_list *list)
{
    struct history *history = match.history;
    struct run *run = run_read_header(history, key);

    if (!run)
        return NULL;
    if (rows_text(match, MATCH_COMMIT)) {
        text_set(&run->commit, rows_text(match, MATCH_COMMIT));
        run->dirty = !rows_text(match, MATCH_DIRTY)     ? TRISTATE_UNKNOWN
                     : rows_integer(match, MATCH_DIRTY) ? TRISTATE_YES
                                                        : TRISTATE_NO;
    }

    struct run_entry *entry = ARRAY_PUSH(list->items, list->count);
    struct rows own =
        record_query(history, &entry_record, "WHERE key = ?", VALUES(sql_integer(key)));
    entry->run = run;
    entry->place = rows_integer(match, MATCH_PLACE);
    if (rows_next(own) && record_read(own, &entry_record, entry) && filter->leads &&
        rows_integer(own, 0))
        judgements_load_lead(history, key, &entry->lead);
    sql_strings(history, "SELECT name FROM stored_baseline WHERE run_id = ? ORDER BY name",
                VALUES(sql_text(run->id)), &entry->baselines);
    read_results(history, filter, key, rows_integer(match, MATCH_POSITION), entry);
    return entry;
}

/*
 * Of the campaign of a run: the run that matters most, and what else its entry says. For a
 * bisection that is the step that confirmed a culprit, else the race of its ends. Of a section that
 * was repeated, only the latest run counts, and a part of a suite never passes for the whole.
 */
/* clang-format off */
static const char campaign_query[] =
    "WITH members AS (SELECT m.key, m.status, m.gate, m.section, max(m.started_ns) AS started_ns"
    "  FROM stored_run x JOIN stored_run m INDEXED BY run_by_campaign USING (project, campaign)"
    "  WHERE x.key = ? GROUP BY ifnull(m.section, m.key))"
    " SELECT r.key, (SELECT count(*) FROM members), (SELECT max(started_ns) FROM members), c.verdict,"
    "  CASE WHEN r.gate = 'fail' THEN 'fail' WHEN NOT (SELECT count(gate) FROM members) THEN NULL"
    "  WHEN EXISTS (SELECT 1 FROM members WHERE gate = 'undecided' OR status <> 'complete')"
    "   OR EXISTS (SELECT 1 FROM stored_word WHERE run = r.key AND (list = 'removed_sections'"
    "    OR list = 'sections' AND word NOT IN (SELECT section FROM members)))"
    "   OR 'clear' NOT IN (SELECT ifnull(gate_cause, '') FROM members, stored_judgement ON run = key)"
    "  THEN 'undecided' ELSE 'pass' END"
    " FROM members r LEFT JOIN stored_comparison c ON" DECIDING_ROWS
    " ORDER BY r.status <> 'running', CASE WHEN r.section IS NULL THEN ifnull((SELECT 0"
    "  FROM stored_tag WHERE run = r.key AND name = '" TAG_CULPRIT "'), r.started_ns) END,"
    " r.gate IS NOT 'fail', r.status = 'complete', r.gate IS NOT 'undecided', c.run IS NULL,"
    LEAD_FIRST " LIMIT 1";
/* clang-format on */

enum {
    CAMPAIGN_MEMBERS = 1, /* after the key */
    CAMPAIGN_LATEST,
    CAMPAIGN_VERDICT,
    CAMPAIGN_GATE,
};

/* A list while it is read. */
struct reader {
    const struct run_filter *filter;
    size_t offset, limit;
    struct run_list *list;
};

/* Counts an entry, and says whether it is on the page. */
static bool is_wanted(const struct reader *reader)
{
    struct run_list *list = reader->list;

    if (list->skipped < reader->offset) {
        list->skipped++;
        return false;
    }
    list->more = list->count == reader->limit;
    return !list->more;
}

/* Under a filter by verdict, a campaign has to have that as a whole. */
static void add_campaign(const struct reader *reader, struct rows match)
{
    const enum answer asked = reader->filter->answer;
    struct rows whole = sql_query(match.history, campaign_query,
                                  VALUES(sql_integer(rows_integer(match, MATCH_KEY))));

    if (!rows_next(whole) ||
        (asked &&
         !text_equal(rows_text(whole, asked < ANSWER_FAIL ? CAMPAIGN_VERDICT : CAMPAIGN_GATE),
                     answer_names[asked])) ||
        !is_wanted(reader))
        return;

    struct run_entry *entry =
        read_entry(match, reader->filter, rows_integer(whole, 0), reader->list);
    if (!entry)
        return;
    entry->members = (size_t)rows_integer(whole, CAMPAIGN_MEMBERS);
    entry->run->started_ns = rows_integer(whole, CAMPAIGN_LATEST);
    for (enum gate_outcome gate = 0; gate < GATE_OUTCOME_COUNT; gate++)
        if (text_equal(rows_text(whole, CAMPAIGN_GATE), gate_outcome_names[gate]))
            entry->gate = gate;
}

int history_list(struct history *history, const struct run_filter *filter, size_t offset,
                 size_t limit, struct run_list *out, struct error *err)
{
    const struct reader reader = {filter, offset, limit, out};
    AUTO(clauses) struct clauses query = {0};
    AUTO(strset) struct strset campaigns = {0};

    /* By date, the index gives the order and a page is enough. By commit, every match is sorted. */
    sql_begin(history, READING);
    select_matches(history, &query, filter);
    strbuf_add(&query.text, filter->along ? " ORDER BY astray DESC, place DESC," : " ORDER BY");
    strbuf_printf(&query.text, " b.started_ns DESC, b.run DESC%s",
                  filter->all_revisions ? ", v.position DESC" : "");

    struct rows rows = sql_query(history, query.text.data, query.values);
    *out = (struct run_list){.by_commit = filter->along != NULL};
    while (!out->more && rows_next(rows)) {
        const char *campaign = filter->folded ? rows_text(rows, MATCH_CAMPAIGN) : NULL;
        const size_t known = campaigns.list.count;

        if (rows_integer(rows, MATCH_ASTRAY)) {
            out->astray++;
            continue;
        }
        if (campaign && strset_add(&campaigns, rows_text(rows, MATCH_SCOPED_CAMPAIGN)) == known)
            add_campaign(&reader, rows);
        if ((!campaign || text_equal(campaign, filter->unfolded)) && is_wanted(&reader))
            read_entry(rows, filter, rows_integer(rows, MATCH_KEY), out);
    }
    if (history->rc < 0)
        run_list_clear(out);
    return sql_end(history, err);
}

int history_match(struct history *history, const struct run_filter *filter, struct strlist *out_ids,
                  struct error *err)
{
    AUTO(clauses) struct clauses query = {0};

    sql_begin(history, READING);
    select_matches(history, &query, filter);
    strbuf_add(&query.text, " ORDER BY b.started_ns, b.run");
    sql_strings(history, query.text.data, query.values, out_ids);
    return sql_end(history, err);
}

void run_list_clear(struct run_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        run_entry_clear(&list->items[i]);
    free(list->items);
    *list = (struct run_list){0};
}

int history_benchmark_names(struct history *history, const char *project, const char *part,
                            size_t limit, struct strlist *out, struct error *err)
{
    sql_begin(history, READING);
    sql_strings(
        history,
        "SELECT DISTINCT ifnull(n.name, t.name) AS trend FROM"
        " (SELECT DISTINCT name, project FROM stored_benchmark WHERE ifnull(project = ?1, 1)"
        " EXCEPT SELECT name, project FROM stored_benchmark WHERE trend_name IS NOT NULL"
        " UNION SELECT trend_name, project FROM stored_benchmark WHERE trend_name IS NOT NULL AND "
        "ifnull(project = ?1, 1)) t"
        " LEFT JOIN stored_rename n ON n.project = t.project AND n.former = t.name"
        " WHERE instr(lower(trend), lower(?2)) ORDER BY trend LIMIT ?3",
        VALUES(sql_text(project), sql_text(part), sql_size(limit)), out);
    return sql_end(history, err);
}

int history_projects(struct history *history, struct strlist *out, struct error *err)
{
    sql_begin(history, READING);
    sql_strings(history, "SELECT DISTINCT project FROM stored_run ORDER BY project", NULL, out);
    return sql_end(history, err);
}
