/* The user's own SQL, which can only read. */
#pragma once

#include "core/base/strbuf.h"
#include "db/history.h"

/* `{0}` is none. */
struct query {
    struct strlist columns; /* their names are distinct: a repeated "n" becomes "n:2" */
    struct history *history;
    struct sqlite3_stmt *statement;
    struct strbuf hex;
};

struct query_value {
    const char *text; /* a blob's is hexadecimal; NULL for NULL. Valid until the next value */
    bool is_integer, is_real;
    int64_t integer;
    double real;
};

/*
 * Prepares one SELECT, in which `:project` stands for `project`. The history, which is open for
 * reading, serves nothing else until the query is cleared. Clear it also after a failure.
 */
int query_open(struct history *history, const char *sql, const char *project, struct query *out,
               struct error *err);
void query_clear(struct query *query);

/* 1 for a row, 0 after the last, or a negative errno. */
int query_next(struct query *query, struct error *err);

struct query_value query_value(struct query *query, size_t column);
