#include "db/sql.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/mask.h"
#include "core/base/text.h"

#define TURN_NS (300 * NS_PER_MS)
#define PAUSE_NS (10 * NS_PER_MS)
#define VALUE_IDS (-1) /* a type beside SQLite's */

struct value sql_integer(int64_t integer)
{
    return (struct value){.type = SQLITE_INTEGER, .integer = integer};
}

struct value sql_size(size_t size)
{
    return sql_integer((int64_t)size);
}

struct value sql_real(double real)
{
    return (struct value){.type = isnan(real) ? SQLITE_NULL : SQLITE_FLOAT, .real = real};
}

struct value sql_text(const char *text)
{
    return (struct value){
        .type = text ? SQLITE_TEXT : SQLITE_NULL, .bytes = text, .length = text ? strlen(text) : 0};
}

struct value sql_masked(const char *text)
{
    struct value value = sql_text(text);

    value.masked = mask_count() > 0;
    return value;
}

struct value sql_blob(const void *bytes, size_t length)
{
    return (struct value){
        .type = length ? SQLITE_BLOB : SQLITE_NULL, .bytes = bytes, .length = length};
}

struct value sql_key(int64_t key)
{
    return key ? sql_integer(key) : sql_text(NULL);
}

struct value sql_ids(const struct strlist *ids)
{
    return (struct value){.type = ids ? VALUE_IDS : SQLITE_NULL, .bytes = ids};
}

void sql_fail(struct history *history, int code, const char *format, ...)
{
    va_list args;

    if (history->rc < 0)
        return;
    history->rc = error_negative(code);
    va_start(args, format);
    vsnprintf(history->failure.message, sizeof history->failure.message, format, args);
    va_end(args);
}

void sql_fail_damaged(struct history *history, const char *format, ...)
{
    AUTO(strbuf) struct strbuf cause = {0};

    STRBUF_ADD_ARGUMENTS(&cause, format);
    sql_fail(history, EBADMSG,
             "the history %s is damaged: %.200s; use a copy of it, or move it away to start anew "
             "(`.recover` in `sqlite3` may rescue its runs)",
             history->path, strbuf_text(&cause));
}

void sql_fail_last(struct history *history)
{
    const char *path = history->path, *words = sqlite3_errmsg(history->db);
    int cause = sqlite3_system_errno(history->db);

    switch (sqlite3_errcode(history->db) & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        sql_fail(history, EBUSY,
                 "another program keeps the history %s locked; try again when it has finished",
                 path);
        break;
    case SQLITE_INTERRUPT:
        sql_fail(history, EINTR, "reading the history %s was stopped", path);
        break;
    case SQLITE_FULL:
        sql_fail(history, ENOSPC,
                 "no space is left for the history %s; free some, or choose another with --db",
                 path);
        break;
    case SQLITE_READONLY:
    case SQLITE_PERM:
        sql_fail(history, EACCES,
                 "cannot write the history %s; check its permissions and its folder's, or choose "
                 "another with --db",
                 path);
        break;
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
        sql_fail(history, EIO,
                 "cannot use the history %s: %s; check its permissions and the room on its disk, "
                 "or choose another with --db",
                 path, cause ? strerror(cause) : words);
        break;
    default: /* our own statements fail only on a file that is not what we wrote */
        sql_fail_damaged(history, "%s", words);
    }
}

void sql_disconnect(struct history *history)
{
    while (history->prepared_count)
        sqlite3_finalize(history->prepared[--history->prepared_count]);
    free(TAKE(history->prepared));
    sqlite3_close(TAKE(history->db));
}

void sql_begin(struct history *history, enum transaction kind)
{
    if (history->depth == 0) {
        if (kind == WRITING && history->reconnect)
            sql_disconnect(history);
        /* A reader that turns into a writer fails at once instead of waiting, so lock now. */
        sql_run(history, kind == WRITING ? "BEGIN IMMEDIATE" : "BEGIN", NULL);
        history->writing = kind == WRITING;
        history->began_ns = clock_monotonic_ns();
    }
    history->depth++;
}

/* Rows that were not read to their end would keep the file locked. */
static void commit(struct history *history)
{
    for (size_t i = 0; i < history->prepared_count; i++)
        sqlite3_reset(history->prepared[i]);
    sql_run(history, "COMMIT", NULL);
}

void sql_take_turns(struct history *history)
{
    if (clock_monotonic_ns() - history->began_ns < TURN_NS)
        return;
    commit(history);
    clock_sleep_ns(PAUSE_NS);
    sql_run(history, "BEGIN IMMEDIATE", NULL);
    history->began_ns = clock_monotonic_ns();
}

/*
 * Empties the log into the file that it belongs to, unless others are using it. Closing would not
 * do so if the file has been moved, or while another program has it open.
 */
static void empty_log(struct history *history)
{
    const int64_t patience_ns = history->patience_ns;
    int moved = 0;

    history->patience_ns = 0;
    sqlite3_wal_checkpoint_v2(history->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    history->patience_ns = patience_ns;
    sqlite3_file_control(history->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        sql_fail(history, ESTALE,
                 "the history %s was deleted or replaced while it was being written; try again",
                 history->path);
}

int sql_end(struct history *history, struct error *err)
{
    const bool outermost = --history->depth == 0;

    if (outermost)
        commit(history);
    if (outermost && history->writing && history->rc == 0)
        empty_log(history);

    const int rc = history->rc;
    if (rc < 0 && err)
        *err = history->failure;
    if (rc < 0 && outermost) {
        sqlite3_exec(history->db, "ROLLBACK", NULL, NULL, NULL);
        history->rc = 0;
    }
    if (outermost && history->reconnect && (history->writing || rc < 0))
        sql_disconnect(history);
    return rc;
}

static sqlite3_stmt *prepare(struct history *history, const char *text)
{
    sqlite3_stmt *statement = NULL;

    if (!history->db && history->reconnect)
        history->reconnect(history);
    if (history->rc < 0)
        return NULL;
    for (size_t i = 0; i < history->prepared_count; i++)
        if (text_equal(sqlite3_sql(history->prepared[i]), text)) {
            sqlite3_reset(history->prepared[i]);
            sqlite3_clear_bindings(history->prepared[i]);
            return history->prepared[i];
        }
    if (sqlite3_prepare_v2(history->db, text, -1, &statement, NULL) == SQLITE_OK)
        *ARRAY_PUSH(history->prepared, history->prepared_count) = statement;
    else
        sql_fail_last(history);
    return statement;
}

static int bind(sqlite3_stmt *statement, int index, const struct value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        if (value->masked)
            return sqlite3_bind_text(statement, index, mask_text(value->bytes), -1, free);
        return sqlite3_bind_text64(statement, index, value->bytes, value->length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value->bytes, value->length, SQLITE_STATIC);
    case VALUE_IDS: {
        AUTO_FREE char *ids = strlist_join(value->bytes, "\",\"");

        return sqlite3_bind_text(statement, index, xasprintf("[\"%s\"]", ids), -1, free);
    }
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct rows sql_query(struct history *history, const char *text, const struct value *values)
{
    struct rows rows = {history, prepare(history, text)};

    for (int i = 0; values && values[i].type && history->rc == 0; i++)
        if (bind(rows.statement, i + 1, &values[i]) != SQLITE_OK)
            sql_fail_last(history);
    return rows;
}

bool rows_next(struct rows rows)
{
    if (rows.history->rc < 0)
        return false;

    int result = sqlite3_step(rows.statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        sql_fail_last(rows.history);
    return result == SQLITE_ROW;
}

int64_t rows_integer(struct rows rows, int column)
{
    return sqlite3_column_int64(rows.statement, column);
}

const char *rows_text(struct rows rows, int column)
{
    return (const char *)sqlite3_column_text(rows.statement, column);
}

int64_t sql_run(struct history *history, const char *text, const struct value *values)
{
    struct rows rows = sql_query(history, text, values);
    const int64_t first = rows_next(rows) ? rows_integer(rows, 0) : 0;

    sqlite3_reset(rows.statement); /* it may be outside a transaction */
    return first;
}

char *sql_string(struct history *history, const char *text, const struct value *values)
{
    struct rows rows = sql_query(history, text, values);

    return rows_next(rows) ? xstrdup(rows_text(rows, 0)) : NULL;
}

void sql_strings(struct history *history, const char *text, const struct value *values,
                 struct strlist *out)
{
    struct rows rows = sql_query(history, text, values);

    while (rows_next(rows))
        strlist_add(out, rows_text(rows, 0) ? rows_text(rows, 0) : "");
}

void sql_pairs(struct history *history, const char *text, const struct value *values,
               struct pairs *out)
{
    struct rows rows = sql_query(history, text, values);

    while (rows_next(rows))
        if (rows_text(rows, 0) && rows_text(rows, 1))
            pairs_set(out, rows_text(rows, 0), rows_text(rows, 1));
        else
            sql_fail_damaged(history, "a tag or parameter lacks its name or value");
}

void sql_script(struct history *history, const char *text)
{
    if (history->rc == 0 && sqlite3_exec(history->db, text, NULL, NULL, NULL) != SQLITE_OK)
        sql_fail_last(history);
}

void clauses_add(struct clauses *clauses, const char *text, struct value value)
{
    clauses->values = xreallocarray(clauses->values, clauses->count + 2, sizeof value);
    clauses->values[clauses->count++] = value;
    clauses->values[clauses->count] = (struct value){0};
    for (; *text; text++)
        if (*text == '$')
            strbuf_printf(&clauses->text, "?%zu", clauses->count);
        else
            strbuf_add_char(&clauses->text, *text);
}

void clauses_add_given(struct clauses *clauses, const char *text, struct value value)
{
    if (value.type != SQLITE_NULL)
        clauses_add(clauses, text, value);
}

void clauses_clear(struct clauses *clauses)
{
    strbuf_clear(&clauses->text);
    free(clauses->values);
    *clauses = (struct clauses){0};
}
