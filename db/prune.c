#include "db/prune.h"

#include "db/interned.h"
#include "db/runs.h"

enum {
    SHRINK_FROM_PERCENT = 25
};

static void prune_run(struct history *history, const char *id, bool dry_run, struct pruning *out)
{
    int64_t key = run_key(history, id);

    if (!key)
        return;
    if (sql_run(history, "SELECT 1 FROM stored_baseline WHERE run_id = ?", VALUES(sql_text(id)))) {
        strlist_add(&out->baselines, id);
    } else if (run_is_live(history, id)) {
        strlist_add(&out->running, id);
    } else {
        strlist_add(&out->removed, id);
        if (dry_run)
            return;
        sql_run(history,
                "REPLACE INTO stored_pruned (id, project, content) SELECT id, project,"
                " CASE kind WHEN 'import' THEN experiment END FROM stored_run WHERE key = ?",
                VALUES(sql_integer(key)));
        run_delete(history, key);
    }
}

/* It needs room for a copy. Where it fails, later runs still reuse the free pages. */
static void shrink(struct history *history)
{
    sql_begin(history, READING);

    int64_t unused = sql_run(history, "PRAGMA freelist_count", NULL);
    int64_t pages = sql_run(history, "PRAGMA page_count", NULL);
    if (sql_end(history, NULL) == 0 && unused * 100 >= pages * SHRINK_FROM_PERCENT)
        sqlite3_exec(history->db, "VACUUM", NULL, NULL, NULL);
}

int prune_runs(struct history *history, const struct strlist *ids, bool dry_run,
               struct pruning *out, struct error *err)
{
    sql_begin(history, dry_run ? READING : WRITING);
    for (size_t i = 0; i < ids->count && history->rc == 0; i++) {
        prune_run(history, ids->items[i], dry_run, out);
        if (!dry_run)
            sql_take_turns(history);
    }
    if (!dry_run)
        interned_collect(history);

    int rc = sql_end(history, err);
    if (rc == 0 && !dry_run)
        shrink(history);
    return rc;
}

int prune_timeline(struct history *history, int64_t before_ns, struct error *err)
{
    sql_begin(history, WRITING);
    sql_run(history, "DELETE FROM stored_event WHERE time_ns < ?", VALUES(sql_integer(before_ns)));
    sql_run(history, "DELETE FROM stored_machine_sample WHERE time_ns < ?",
            VALUES(sql_integer(before_ns)));
    return sql_end(history, err);
}

void pruning_clear(struct pruning *pruning)
{
    strlist_clear(&pruning->removed);
    strlist_clear(&pruning->baselines);
    strlist_clear(&pruning->running);
}
