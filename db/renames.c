#include "db/renames.h"

#include <stdlib.h>

#include "core/base/strset.h"
#include "core/base/text.h"
#include "db/sql.h"

/* clang-format off */
#define NAMES_OF(name) \
    "(SELECT " name " UNION SELECT former FROM stored_rename WHERE project = ?1 AND name = " name ")"

#define SIGHTINGS(name)                                                                         \
    "SELECT run, " COMMIT_OF("x") " FROM stored_benchmark x WHERE project = ?1 AND (name IN " \
    NAMES_OF(name) " OR trend_name IN " NAMES_OF(name) ")"

static const char both_query[] =
    "SELECT id FROM (" SIGHTINGS("?2") " INTERSECT " SIGHTINGS("?3") ") JOIN stored_run ON key = run";

#define UNSEEN(column) \
    "NOT EXISTS (SELECT 1 FROM stored_benchmark WHERE " column " = trend AND project = ?1 AND +run < ?2)"

static const char new_names_query[] =
    "SELECT trend FROM (SELECT DISTINCT ifnull(trend_name, name) AS trend FROM stored_benchmark"
    " WHERE run >= ?2 AND +project = ?1) WHERE " UNSEEN("name") " AND " UNSEEN("trend_name");
/* clang-format on */

static char *current_name(struct history *history, const char *project, const char *name)
{
    return sql_string(
        history,
        "SELECT ifnull((SELECT name FROM stored_rename WHERE project = ? AND former = ?2), ?2)",
        VALUES(sql_text(project), sql_text(name)));
}

static void forget(struct history *history, const char *project, const char *former)
{
    sql_run(history, "DELETE FROM stored_rename WHERE project = ? AND former = ?",
            VALUES(sql_text(project), sql_text(former)));
}

/* `name` must be a current one. */
static void join(struct history *history, const char *project, const char *former, const char *name)
{
    const struct value *values = VALUES(sql_text(project), sql_text(former), sql_text(name));

    sql_run(history, "REPLACE INTO stored_rename (project, former, name) VALUES (?, ?, ?)", values);
    sql_run(history, "UPDATE stored_rename SET name = ?3 WHERE project = ?1 AND name = ?2", values);
}

static void check_known(struct history *history, const char *project, const char *name)
{
    if (!sql_run(history,
                 "SELECT 1 FROM stored_benchmark WHERE project = ?1 AND name = ?2 UNION ALL"
                 " SELECT 1 FROM stored_benchmark WHERE project = ?1 AND trend_name = ?2",
                 VALUES(sql_text(project), sql_text(name))))
        sql_fail(history, ENOENT,
                 "no run of the project '%s' has a benchmark '%s'; give its whole name, as "
                 "`benchvet show` does",
                 project, name);
}

/* The id of a run that has a benchmark of each of the two trends; NULL if there is none. */
static char *run_with_both(struct history *history, const char *project, const char *former,
                           const char *name)
{
    return sql_string(history, both_query,
                      VALUES(sql_text(project), sql_text(former), sql_text(name)));
}

int rename_set(struct history *history, const char *project, const char *former, const char *name,
               struct error *err)
{
    if (text_equal(former, name))
        return error_set(err, EINVAL, "the old and the new name are the same");
    sql_begin(history, WRITING);
    check_known(history, project, former);
    check_known(history, project, name);

    AUTO_FREE char *current = current_name(history, project, name);
    if (text_equal(current, former)) { /* it gets an earlier name back */
        forget(history, project, name);
        text_set(&current, name);
    }

    /* Both may be of one trend already. */
    forget(history, project, former);

    AUTO_FREE char *both = run_with_both(history, project, former, current);
    if (both)
        sql_fail(history, EINVAL,
                 "run %.*s has both '%s' and '%s', by these names or former ones, so they are two "
                 "benchmarks; if they are one, prune that run",
                 RUN_ID_SHORT, both, former, current);
    join(history, project, former, current);
    return sql_end(history, err);
}

int rename_remove(struct history *history, const char *project, const char *former,
                  struct error *err)
{
    sql_begin(history, WRITING);
    forget(history, project, former);
    if (sqlite3_changes(history->db) == 0)
        sql_fail(history, ENOENT,
                 "'%s' is no former name in the project '%s'; `benchvet rename` lists them", former,
                 project);
    return sql_end(history, err);
}

int renames_list(struct history *history, const char *project, struct pairs *out, struct error *err)
{
    sql_begin(history, READING);
    sql_pairs(history, "SELECT former, name FROM stored_rename WHERE project = ?",
              VALUES(sql_text(project)), out);
    return sql_end(history, err);
}

void rename_adopt(struct history *history, const char *project, const char *former,
                  const char *name)
{
    AUTO_FREE char *ours = current_name(history, project, former);
    AUTO_FREE char *current = current_name(history, project, name);
    AUTO_FREE char *both = run_with_both(history, project, former, current);

    if (text_equal(ours, former) && !text_equal(current, former) && !both)
        join(history, project, former, current);
}

void renames_join_alike(struct history *history, const char *project, int64_t first_key)
{
    AUTO(strlist) struct strlist fresh = {0}, names = {0};
    AUTO(strset) struct strset wanted = {0};

    sql_strings(history, new_names_query, VALUES(sql_text(project), sql_integer(first_key)),
                &fresh);
    for (size_t i = 0; i < fresh.count; i++) {
        AUTO_FREE char *plain = benchmark_plain_name(fresh.items[i]);

        strset_add(&wanted, plain);
    }
    if (fresh.count)
        sql_strings(history,
                    "SELECT DISTINCT name FROM stored_benchmark WHERE project = ?1 UNION SELECT"
                    " trend_name FROM stored_benchmark WHERE trend_name NOT NULL AND project = ?1",
                    VALUES(sql_text(project)), &names);

    AUTO_FREE const char **first_spelling = xcalloc(wanted.list.count, sizeof *first_spelling);
    for (size_t i = 0, at; i < names.count; i++) {
        AUTO_FREE char *plain = benchmark_plain_name(names.items[i]);

        if (!strset_find(&wanted, plain, &at))
            continue;
        if (first_spelling[at]) {
            rename_adopt(history, project, first_spelling[at], plain);
            rename_adopt(history, project, names.items[i], plain);
        } else {
            first_spelling[at] = names.items[i];
        }
    }
}
