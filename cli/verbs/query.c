#include <string.h>
#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "cli/output.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "db/query.h"
#include "db/views.h"
#include "reports/export/csv.h"

enum {
    SQL_BYTES_MAX = 1 << 20,
    TABLE_ROWS_MAX = 10000, /* a table is laid out in memory */
};

struct query_options {
    bool csv;
    bool views;
};

#define FIELD(name) .offset = offsetof(struct query_options, name)

static const struct option_row rows[] = {
    {.name = "csv", .help = "print CSV, with a header", .parse = option_switch, FIELD(csv)},
    {.name = "views",
     .help = "describe the views and their columns instead",
     .parse = option_switch,
     FIELD(views)},
    {0},
};

static int describe_views(const struct invocation *call, const char *name, struct error *err)
{
    json_t *described = json_put(call->reply, "views", json_array());

    for (const struct view *view = views; view->name; view++) {
        if (name && !text_equal(name, view->name))
            continue;

        json_t *columns = json_array();
        json_array_append_new(described, json_pack("{ssssso}", "name", view->name, "row", view->row,
                                                   "columns", columns));
        document_heading(call->document, "%s: a row is %s", view->name, view->row);
        for (const struct view_column *column = view->columns; column->name; column++) {
            json_array_append_new(
                columns, json_pack("{ssss}", "name", column->name, "meaning", column->meaning));
            document_field(call->document, column->name, TONE_PLAIN, "%s", column->meaning);
        }
    }
    if (!json_array_size(described))
        return error_set(err, EINVAL, "there is no view '%s'; `benchvet query --views` lists them",
                         name);
    return EXIT_DONE;
}

static int print_table(const struct invocation *call, struct query *query, struct error *err)
{
    const struct strlist *columns = &query->columns;
    SCOPED(document) document = document_new();
    struct table *table = document_table(document);
    int rc;

    /* Nothing is shortened or left out to fit the terminal: the user chose these columns. */
    for (size_t i = 0; i < columns->count; i++)
        table_column(table, columns->items[i], COLUMN_RIGHT);
    for (size_t count = 0; (rc = query_next(query, err)) > 0 && count < TABLE_ROWS_MAX; count++)
        for (size_t i = 0; i < columns->count; i++) {
            const struct query_value value = query_value(query, i);

            if (value.text && !value.is_integer && !value.is_real)
                table->columns[i].flags = 0;
            table_text(table, TONE_PLAIN, value.text);
        }
    if (rc < 0)
        return rc;
    output_document(call, stdout, document);
    if (rc > 0)
        message("a table ends after %d rows; --csv and --json print all", TABLE_ROWS_MAX);
    return EXIT_DONE;
}

static int print_csv(struct query *query, struct error *err)
{
    const struct strlist *columns = &query->columns;
    AUTO(strbuf) struct strbuf line = {0};
    struct csv csv = {.out = &line};
    int rc;

    for (size_t i = 0; i < columns->count; i++)
        csv_text(&csv, columns->items[i]);
    csv_end_row(&csv);
    while ((rc = query_next(query, err)) > 0 && fputs(strbuf_text(&line), stdout) != EOF) {
        strbuf_truncate(&line, 0);
        for (size_t i = 0; i < columns->count; i++) {
            const struct query_value value = query_value(query, i);

            if (value.is_real)
                csv_number(&csv, value.real);
            else
                csv_text(&csv, value.text);
        }
        csv_end_row(&csv);
    }
    if (rc < 0)
        return rc;
    fputs(strbuf_text(&line), stdout);
    return EXIT_DONE;
}

static json_t *row_json(struct query *query)
{
    const struct strlist *columns = &query->columns;
    json_t *row = json_object();

    for (size_t i = 0; i < columns->count; i++) {
        const struct query_value value = query_value(query, i);

        json_put(row, columns->items[i],
                 value.is_integer ? json_integer(value.integer)
                 : value.is_real  ? json_from_number(value.real)
                                  : json_from_text(value.text));
    }
    return row;
}

/* As text: a tree of a million rows would take a gigabyte. */
static int print_json(struct query *query, struct error *err)
{
    AUTO(strbuf) struct strbuf out = {0};
    size_t count = 0;
    int rc;

    strbuf_printf(&out, "{\n  \"schema\": %d,\n  \"columns\": ", JSON_SCHEMA);
    json_add_line(&out, json_from_strlist(&query->columns));
    strbuf_add(&out, ",\n  \"rows\": [");
    while ((rc = query_next(query, err)) > 0) {
        strbuf_add(&out, count++ ? ",\n    " : "\n    ");
        json_add_line(&out, row_json(query));
    }
    if (rc == 0)
        printf("%s%s]\n}\n", out.data, count ? "\n  " : "");
    return rc;
}

static int read_sql(const char *operand, struct strbuf *out, struct error *err)
{
    int rc = 0;

    if (!operand)
        return error_set(err, EINVAL,
                         "give a query, as in `benchvet query 'SELECT * FROM results'`; "
                         "`benchvet query --views` describes the views");
    if (text_equal(operand, "-"))
        rc = fd_read_all(STDIN_FILENO, SQL_BYTES_MAX, out);
    else
        strbuf_add(out, operand);
    return rc < 0 ? error_set(err, -rc, "cannot read the query: %s", strerror(-rc)) : 0;
}

static int query_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct query_options *options = raw;
    const char *operand = call->operands.words.count ? call->operands.words.items[0] : NULL;
    AUTO(strbuf) struct strbuf sql = {0};
    SCOPED(history) history = NULL;
    AUTO(query) struct query query = {0};

    if (options->csv && (call->json || options->views))
        return error_set(err, EINVAL, "--csv does not go with %s",
                         call->json ? "--json" : "--views");
    if (options->views)
        return describe_views(call, operand, err);

    int rc = read_sql(operand, &sql, err);
    if (rc == 0)
        rc = select_open(call->db, HISTORY_READ, &history, err);
    if (rc == 0)
        rc = query_open(history, strbuf_text(&sql), call->project, &query, err);
    if (rc < 0)
        return rc;
    if (call->json)
        return print_json(&query, err);
    return options->csv ? print_csv(&query, err) : print_table(call, &query, err);
}

const struct verb verb_query = {
    .name = "query",
    .summary = "read the history with SQL",
    .usages = {"[OPTION]... SQL", "--views [VIEW]"},
    .description =
        "Runs one SELECT on the history, and prints its rows. Whatever could write is refused. "
        "With `-` for SQL, the query is read from standard input.\n\n"
        "Query the views: `results` has a row for each benchmark of each run, and there are others "
        "for runs, metrics, samples, facts and findings. They stay as they are from release to "
        "release, and work in the `sqlite3` shell too. They hold every project; `:project` in a "
        "query stands for the current one. Times are nanoseconds and sizes bytes.",
    .examples = {{"benchvet query 'SELECT started, benchmark, median / 1e6 AS ms FROM results'",
                  "every result, in milliseconds"},
                 {"benchvet query --csv \"SELECT * FROM samples WHERE metric = 'wall'\"",
                  "raw samples, for a spreadsheet or a notebook"},
                 {"benchvet query --views results", "what the columns of a view mean"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(struct query_options),
    .prints_json = true,
    .uses_history = true,
    .operands_max = 1,
    .main = query_main,
};
