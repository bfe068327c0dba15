/*
 * Statements and transactions, for the files of this folder only.
 *
 * Failure is sticky: the first one is kept, every later statement does nothing and finds no rows,
 * and sql_end rolls back and reports it. So code between sql_begin and sql_end checks nothing.
 */
#pragma once

#include <sqlite3.h>

#include "core/base/error.h"
#include "core/base/strbuf.h"
#include "core/model/run.h"

/* The result of a query. It needs no freeing, and lasts until its transaction ends. */
struct rows {
    struct history *history;
    sqlite3_stmt *statement; /* NULL after a failure */
};

struct history {
    sqlite3 *db; /* NULL until `reconnect` is called */
    char *path;
    bool exists;
    /* If set, the file is closed after each write, and this connects to it again. */
    void (*reconnect)(struct history *history);
    bool single_file;    /* it is to have no write-ahead log */
    int64_t patience_ns; /* how long to wait for another writer */
    int64_t waiting_since_ns;
    int64_t began_ns; /* the open transaction */
    int claims_fd;    /* see claims.h; -1 until needed */
    unsigned depth;   /* of sql_begin calls */
    bool writing;     /* the open transaction */
    int rc;           /* the first failure, with its words */
    struct error failure;
    sqlite3_stmt **prepared; /* kept for the next use of the same text */
    size_t prepared_count;
};

/* What a parameter is bound to. Text and bytes are borrowed until the statement is done. */
struct value {
    int type; /* SQLITE_INTEGER and so on; 0 ends a list */
    int64_t integer;
    double real;
    const void *bytes;
    size_t length;
    bool masked;
};

struct value sql_integer(int64_t integer);
struct value sql_size(size_t size);
struct value sql_real(double real);        /* NaN is NULL */
struct value sql_text(const char *text);   /* NULL is NULL */
struct value sql_masked(const char *text); /* the same without its secrets: for what is stored */
struct value sql_blob(const void *bytes, size_t length); /* none is NULL */
struct value sql_key(int64_t key);                       /* 0 is NULL */
struct value sql_ids(const struct strlist *ids); /* a JSON array, for json_each; NULL is NULL */

#define VALUES(...) ((const struct value[]){__VA_ARGS__, {0}})

enum transaction {
    READING, /* one consistent view */
    WRITING,
};

/*
 * They nest: only the outermost pair begins, and commits or rolls back. ESTALE means that the file
 * was deleted or replaced meanwhile, so the write must be repeated.
 */
void sql_begin(struct history *history, enum transaction kind);
int sql_end(struct history *history, struct error *err);

/* In a long job: once it has written for a while, commits, lets other writers in, and goes on. */
void sql_take_turns(struct history *history);

/* Keep a failure, unless there is one: in the given words; as damage; from SQLite's last error. */
PRINTF_LIKE(3, 4) void sql_fail(struct history *history, int code, const char *format, ...);
PRINTF_LIKE(2, 3) void sql_fail_damaged(struct history *history, const char *format, ...);
void sql_fail_last(struct history *history);

/* `values` may be NULL. It ends the rows of any earlier query with the same text. */
struct rows sql_query(struct history *history, const char *text, const struct value *values);
bool rows_next(struct rows rows);
int64_t rows_integer(struct rows rows, int column);
const char *rows_text(struct rows rows, int column); /* valid until the next row */

/* Runs a statement, and gives the first column of its first row: 0 if there is none. */
int64_t sql_run(struct history *history, const char *text, const struct value *values);

/* The same as text, within a transaction, for the caller to free: NULL if there is none. */
char *sql_string(struct history *history, const char *text, const struct value *values);

/* These add the first column of every row, or the first two. */
void sql_strings(struct history *history, const char *text, const struct value *values,
                 struct strlist *out);
void sql_pairs(struct history *history, const char *text, const struct value *values,
               struct pairs *out);

/* Several statements without parameters. */
void sql_script(struct history *history, const char *text);

/* Closes the connection, with its statements. */
void sql_disconnect(struct history *history);

/* A statement put together from conditions. `{0}` is empty. */
struct clauses {
    struct strbuf text;
    struct value *values; /* ready for sql_query */
    size_t count;
};

/* Appends `text`, in which each "$" stands for `value`. */
void clauses_add(struct clauses *clauses, const char *text, struct value value);

/* The same, unless the value is NULL: for the parts of a filter that may be unset. */
void clauses_add_given(struct clauses *clauses, const char *text, struct value value);

void clauses_clear(struct clauses *clauses);
