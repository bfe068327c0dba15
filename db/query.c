#include "db/query.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "db/sql.h"
#include "db/views.h"

#define PROJECT_PARAMETER ":project"
#define READS_ONLY "`query` only reads: give it one SELECT; `benchvet prune` removes runs"
#define SEE_VIEWS "`benchvet query --views` lists the views and their columns"

/* A read-only connection is not enough: it still writes other files, by ATTACH or VACUUM INTO. */
static int allow_reading(__attribute__((unused)) void *context, int action,
                         __attribute__((unused)) const char *table, const char *function,
                         __attribute__((unused)) const char *database,
                         __attribute__((unused)) const char *view)
{
    if (action == SQLITE_FUNCTION)
        return TEXT_ANY(text_like, function, "load_extension", "fts3_tokenizer") ? SQLITE_DENY
                                                                                 : SQLITE_OK;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

/*
 * SQLite 3.40 lets no view of an untrusted schema use its JSON functions. Trusting it is safe
 * meanwhile, as the authorizer judges what a view does like the query itself.
 */
static void hand_over(sqlite3 *db, bool to_user)
{
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, to_user, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, to_user, NULL);
    sqlite3_set_authorizer(db, to_user ? allow_reading : NULL, NULL);
}

static const char *closest_name(const char *typed, bool column)
{
    const char *dot = strrchr(typed, '.');
    struct suggestion suggestion = {.typed = dot ? dot + 1 : typed};

    for (const struct view *view = views; view->name; view++) {
        if (!column)
            suggestion_offer(&suggestion, view->name);
        for (const struct view_column *each = view->columns; column && each->name; each++)
            suggestion_offer(&suggestion, each->name);
    }
    if (strlen(suggestion.typed) < 3 || text_equal(suggestion.best, suggestion.typed))
        return NULL;
    return suggestion.best;
}

static int fail(struct history *history, struct error *err)
{
    int code = sqlite3_errcode(history->db) & 0xff;
    const char *words = sqlite3_errmsg(history->db);
    const char *table = text_after(words, "no such table: ");
    const char *column = text_after(words, "no such column: ");
    const char *meant = table || column ? closest_name(table ? table : column, !table) : NULL;

    if (code == SQLITE_AUTH || text_starts(words, "cannot modify"))
        return error_set(err, EPERM, READS_ONLY);
    if (meant)
        return error_set(err, EINVAL, "%s; did you mean '%s'?", words, meant);
    if (table || column || text_equal(words, "not authorized") /* pragma_table_info() */)
        return error_set(err, EINVAL, "%s; " SEE_VIEWS, words);
    if (code == SQLITE_ERROR || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG)
        return error_set(err, EINVAL, "the query failed: %s", words);
    sql_fail_last(history);
    sql_begin(history, READING);
    return sql_end(history, err);
}

static int prepare(struct query *query, const char *sql, struct error *err)
{
    sqlite3 *db = query->history->db;
    sqlite3_stmt *second = NULL;
    const char *rest;

    if (sqlite3_prepare_v2(db, sql, -1, &query->statement, &rest) != SQLITE_OK)
        return fail(query->history, err);
    if (!query->statement)
        return error_set(err, EINVAL, "the query is empty; try 'SELECT * FROM results'");
    if (!sqlite3_stmt_readonly(query->statement) || sqlite3_column_count(query->statement) == 0)
        return error_set(err, EPERM, READS_ONLY);

    bool alone = sqlite3_prepare_v2(db, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    return alone ? 0
                 : error_set(err, EINVAL, "`query` takes one SELECT; remove what follows the ';'");
}

static int bind_project(struct query *query, const char *project, struct error *err)
{
    for (int i = 1; i <= sqlite3_bind_parameter_count(query->statement); i++) {
        const char *name = sqlite3_bind_parameter_name(query->statement, i);

        if (!text_equal(name, PROJECT_PARAMETER))
            return error_set(err, EINVAL,
                             "%s has no value: the only parameter is " PROJECT_PARAMETER,
                             name ? name : "?");
        sqlite3_bind_text(query->statement, i, xstrdup(project), -1, free);
    }
    return 0;
}

static void name_columns(struct query *query)
{
    for (int i = 0; i < sqlite3_column_count(query->statement); i++) {
        const char *name = sqlite3_column_name(query->statement, i);
        char *unique = xstrdup(name);

        for (unsigned number = 2; strlist_contains(&query->columns, unique); number++) {
            free(unique);
            unique = xasprintf("%s:%u", name, number);
        }
        strlist_add_owned(&query->columns, unique);
    }
}

int query_open(struct history *history, const char *sql, const char *project, struct query *out,
               struct error *err)
{
    out->history = history;
    /* Their first use declares a table, which the authorizer would take for a write. */
    sqlite3_exec(history->db, "SELECT 1 FROM json_each('[]'), json_tree('[]')", NULL, NULL, NULL);
    hand_over(history->db, true);

    const int rc = prepare(out, sql, err);
    name_columns(out);
    return rc < 0 ? rc : bind_project(out, project, err);
}

void query_clear(struct query *query)
{
    sqlite3_finalize(query->statement);
    if (query->history)
        hand_over(query->history->db, false);
    strlist_clear(&query->columns);
    strbuf_clear(&query->hex);
}

int query_next(struct query *query, struct error *err)
{
    int result = sqlite3_step(query->statement);

    if (result == SQLITE_ROW || result == SQLITE_DONE)
        return result == SQLITE_ROW;
    return fail(query->history, err);
}

static const char *blob_text(struct query *query, int column)
{
    const unsigned char *bytes = sqlite3_column_blob(query->statement, column);

    strbuf_truncate(&query->hex, 0);
    for (int i = 0; i < sqlite3_column_bytes(query->statement, column); i++)
        strbuf_printf(&query->hex, "%02x", bytes[i]);
    return strbuf_text(&query->hex);
}

struct query_value query_value(struct query *query, size_t column)
{
    const int at = (int)column, type = sqlite3_column_type(query->statement, at);
    struct query_value value = {.is_integer = type == SQLITE_INTEGER,
                                .is_real = type == SQLITE_FLOAT};

    if (value.is_integer)
        value.integer = sqlite3_column_int64(query->statement, at);
    if (value.is_real)
        value.real = sqlite3_column_double(query->statement, at);
    value.text = type == SQLITE_BLOB ? blob_text(query, at)
                                     : (const char *)sqlite3_column_text(query->statement, at);
    return value;
}
