#include "db/baselines.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "db/runs.h"

/* Why `name` would be mistaken for something else where a RUN is expected; NULL if it would not. */
static const char *name_problem(const char *name)
{
    size_t length = strlen(name);

    if (length == 0)
        return "it is empty";
    if (text_equal(name, "last") || text_starts(name, "last~"))
        return "that means a recent run";
    if (strpbrk(name, ",:"))
        return "a comma joins runs, and a colon picks a benchmark";
    if (name[0] == '-')
        return "it looks like an option";
    return NULL;
}

static void forget(struct history *history, const char *project, const char *name)
{
    sql_run(history, "DELETE FROM stored_baseline WHERE project = ? AND name = ?",
            VALUES(sql_text(project), sql_text(name)));
}

int baseline_store(struct history *history, const struct baseline *baseline, struct error *err)
{
    const char *problem = name_problem(baseline->name);

    sql_begin(history, WRITING);
    if (problem)
        sql_fail(history, EINVAL, "'%s' cannot name a baseline: %s; try one like 'main' or 'v1.2'",
                 baseline->name, problem);
    forget(history, baseline->project, baseline->name);
    for (size_t i = 0; i < baseline->ids.count; i++) {
        const char *id = baseline->ids.items[i];

        run_require(history, id);
        sql_run(history,
                "INSERT INTO stored_baseline (project, name, position, run_id, named_ns)"
                " VALUES (?, ?, ?, ?, ?)",
                VALUES(sql_text(baseline->project), sql_text(baseline->name), sql_size(i),
                       sql_text(id), sql_integer(baseline->named_ns)));
    }
    return sql_end(history, err);
}

int baseline_set(struct history *history, const char *project, const char *name,
                 const struct strlist *ids, struct error *err)
{
    const struct baseline baseline = {(char *)project, (char *)name, clock_wall_ns(), *ids};

    sql_begin(history, WRITING);
    /* A commit's hash is a fine name, but a name that hid a run's id would be a swapped operand. */
    if (strlen(name) >= RUN_ID_SHORT &&
        sql_run(history, "SELECT 1 FROM stored_run WHERE id >= ?1 AND id < ?1 || 'g'",
                VALUES(sql_text(name))))
        sql_fail(history, EINVAL,
                 "'%s' is a run's id; the name comes first: `benchvet baseline NAME RUN`", name);
    baseline_store(history, &baseline, NULL);
    return sql_end(history, err);
}

int baseline_remove(struct history *history, const char *project, const char *name,
                    struct error *err)
{
    sql_begin(history, WRITING);
    forget(history, project, name);
    if (sqlite3_changes(history->db) == 0)
        sql_fail(history, ENOENT,
                 "the project '%s' has no baseline '%s'; `benchvet baseline` lists them", project,
                 name);
    return sql_end(history, err);
}

void baseline_ids(struct history *history, const char *project, const char *name,
                  struct strlist *out)
{
    sql_strings(
        history,
        "SELECT run_id FROM stored_baseline WHERE project = ? AND name = ? ORDER BY position",
        VALUES(sql_text(project), sql_text(name)), out);
}

int baselines_list(struct history *history, const char *project, struct baselines *out,
                   struct error *err)
{
    sql_begin(history, READING);

    struct rows rows = sql_query(history,
                                 "SELECT project, name, named_ns FROM stored_baseline"
                                 " WHERE ifnull(project = ?, 1) GROUP BY 1, 2 ORDER BY 1, 2",
                                 VALUES(sql_text(project)));
    while (rows_next(rows)) {
        struct baseline *one = ARRAY_PUSH(out->items, out->count);

        *one = (struct baseline){
            xstrdup(rows_text(rows, 0)), xstrdup(rows_text(rows, 1)), rows_integer(rows, 2), {0}};
        baseline_ids(history, one->project, one->name, &one->ids);
        if (!one->ids.count || name_problem(one->name))
            sql_fail_damaged(history, "a baseline is invalid");
    }
    return sql_end(history, err);
}

void baselines_clear(struct baselines *baselines)
{
    for (size_t i = 0; i < baselines->count; i++) {
        free(baselines->items[i].project);
        free(baselines->items[i].name);
        strlist_clear(&baselines->items[i].ids);
    }
    free(baselines->items);
    *baselines = (struct baselines){0};
}
