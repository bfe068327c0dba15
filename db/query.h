/* The user's own SQL, which can only read. */
#pragma once

#include "db/history.h"

struct query;

enum query_type {
    QUERY_NULL,
    QUERY_INTEGER,
    QUERY_REAL,
    QUERY_TEXT, /* a blob too, in hexadecimal */
};

struct query_value {
    enum query_type type;
    int64_t integer;
    double real;
    const char *text; /* of every type but NULL; valid until the next value is taken */
};

/*
 * Prepares one SELECT, in which `:project` stands for `project`. The history serves nothing else
 * until the query is freed.
 */
int query_open(struct history *history, const char *sql, const char *project, struct query **out,
               struct error *err);

void query_free(struct query *query);
DEFINE_SCOPED(query);

/* The names are distinct: a repeated "n" becomes "n:2". */
const struct strlist *query_columns(const struct query *query);

/* 1 for a row, 0 after the last, or a negative errno. */
int query_next(struct query *query, struct error *err);

struct query_value query_value(struct query *query, size_t column);
