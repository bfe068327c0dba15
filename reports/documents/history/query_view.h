/* The rows of a query as a table, CSV or JSON; and the reference of the views. */
#pragma once

#include "db/query.h"
#include "reports/documents/document.h"
#include "reports/export/csv.h"
#include "reports/export/json.h"

/* Adds a table of up to `limit` rows. Gives 1 if there are more, 0, or a negative errno. */
int query_view_table(struct document *document, struct query *query, size_t limit,
                     struct error *err);

/* One line each: the header, and the current row. */
void query_view_csv_header(struct csv *csv, const struct query *query);
void query_view_csv_row(struct csv *csv, struct query *query);

/* Appends a whole document, as text: a tree of a million rows would take a gigabyte. */
int query_view_json(struct strbuf *out, struct query *query, struct error *err);

/* Every view with its columns; or only the one of that name. False if there is none. */
bool query_view_reference(struct document *document, const char *name);
json_t *json_from_views(const char *name);
