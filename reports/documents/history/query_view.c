#include "reports/documents/history/query_view.h"

#include <math.h>

#include "core/base/text.h"
#include "db/views.h"

int query_view_table(struct document *document, struct query *query, size_t limit,
                     struct error *err)
{
    const struct strlist *columns = query_columns(query);
    struct table *table = document_table(document);
    AUTO_FREE bool *has_text = xcalloc(columns->count, sizeof *has_text);
    int rc;

    /* Nothing is shortened or left out to fit the terminal: the user chose these columns. */
    for (size_t i = 0; i < columns->count; i++)
        table_column(table, columns->items[i], 0);
    for (size_t rows = 0; (rc = query_next(query, err)) > 0 && rows < limit; rows++)
        for (size_t i = 0; i < columns->count; i++) {
            const struct query_value value = query_value(query, i);

            has_text[i] |= value.type == QUERY_TEXT;
            table_text(table, TONE_PLAIN, value.text);
        }
    for (size_t i = 0; i < columns->count; i++)
        table->columns[i].flags |= has_text[i] ? 0 : COLUMN_RIGHT;
    return rc;
}

void query_view_csv_header(struct csv *csv, const struct query *query)
{
    for (size_t i = 0; i < query_columns(query)->count; i++)
        csv_text(csv, query_columns(query)->items[i]);
    csv_end_row(csv);
}

void query_view_csv_row(struct csv *csv, struct query *query)
{
    for (size_t i = 0; i < query_columns(query)->count; i++) {
        const struct query_value value = query_value(query, i);

        if (value.type == QUERY_REAL)
            csv_number(csv, isfinite(value.real) ? value.real : NAN);
        else
            csv_text(csv, value.text);
    }
    csv_end_row(csv);
}

static json_t *from_row(struct query *query)
{
    const struct strlist *columns = query_columns(query);
    json_t *row = json_object();

    for (size_t i = 0; i < columns->count; i++) {
        const struct query_value value = query_value(query, i);

        json_put(row, columns->items[i],
                 value.type == QUERY_INTEGER ? json_integer(value.integer)
                 : value.type == QUERY_REAL  ? json_from_number(value.real)
                                             : json_from_text(value.text));
    }
    return row;
}

static int append(const char *bytes, size_t length, void *out)
{
    strbuf_add_bytes(out, bytes, length);
    return 0;
}

/* On one line. Takes the reference. */
static void add_json(struct strbuf *out, json_t *value)
{
    json_dump_callback(value, append, out, JSON_ENSURE_ASCII);
    json_decref(value);
}

int query_view_json(struct strbuf *out, struct query *query, struct error *err)
{
    size_t rows = 0;
    int rc;

    strbuf_printf(out, "{\n  \"schema\": %d,\n  \"columns\": ", JSON_SCHEMA);
    add_json(out, json_from_strlist(query_columns(query)));
    strbuf_add(out, ",\n  \"rows\": [");
    while ((rc = query_next(query, err)) > 0) {
        strbuf_add(out, rows++ ? ",\n    " : "\n    ");
        add_json(out, from_row(query));
    }
    strbuf_add(out, rows ? "\n  ]\n}\n" : "]\n}\n");
    return rc;
}

bool query_view_reference(struct document *document, const char *name)
{
    bool found = false;

    for (const struct view *view = views; view->name; view++) {
        if (name && !text_equal(name, view->name))
            continue;
        found = true;
        document_heading(document, "%s: a row is %s", view->name, view->row);
        for (const struct view_column *column = view->columns; column->name; column++)
            document_field(document, column->name, TONE_PLAIN, "%s", column->meaning);
    }
    return found;
}

json_t *json_from_views(const char *name)
{
    json_t *document = json_document(), *array = json_array();

    for (const struct view *view = views; view->name; view++) {
        if (name && !text_equal(name, view->name))
            continue;

        json_t *columns = json_array();
        for (const struct view_column *column = view->columns; column->name; column++)
            json_array_append_new(
                columns, json_pack("{ssss}", "name", column->name, "meaning", column->meaning));
        json_array_append_new(
            array, json_pack("{ssssso}", "name", view->name, "row", view->row, "columns", columns));
    }
    json_put(document, "views", array);
    return document;
}
