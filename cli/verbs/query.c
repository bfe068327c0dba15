#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/session.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"
#include "reports/export/csv_tables.h"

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

/* Adds a table of up to `limit` rows. Gives 1 if there are more, 0, or a negative errno. */
static int add_table(struct document *document, struct query *query, size_t limit,
                     struct error *err)
{
    const struct strlist *columns = query_columns(query);
    struct table *table = document_table(document);
    AUTO_FREE bool *has_text = xcalloc(columns->count, sizeof *has_text);
    int rc;

    /* Nothing is shortened or left out to fit the terminal: the user chose these columns. */
    for (size_t i = 0; i < columns->count; i++)
        table_column(table, columns->items[i], 0);
    for (size_t count = 0; (rc = query_next(query, err)) > 0 && count < limit; count++)
        for (size_t i = 0; i < columns->count; i++) {
            const struct query_value value = query_value(query, i);

            has_text[i] |= value.type == QUERY_TEXT;
            table_text(table, TONE_PLAIN, value.text);
        }
    for (size_t i = 0; i < columns->count; i++)
        table->columns[i].flags |= has_text[i] ? 0 : COLUMN_RIGHT;
    return rc;
}

/* As text: a tree of a million rows would take a gigabyte. */
static int add_json(struct strbuf *out, struct query *query, struct error *err)
{
    size_t count = 0;
    int rc;

    strbuf_printf(out, "{\n  \"schema\": %d,\n  \"columns\": ", JSON_SCHEMA);
    json_add_line(out, json_from_strlist(query_columns(query)));
    strbuf_add(out, ",\n  \"rows\": [");
    while ((rc = query_next(query, err)) > 0) {
        strbuf_add(out, count++ ? ",\n    " : "\n    ");
        json_add_line(out, json_from_query_row(query));
    }
    strbuf_add(out, count ? "\n  ]\n}\n" : "]\n}\n");
    return rc;
}

static int print_views(const struct invocation *call, const char *name, struct error *err)
{
    SCOPED(document) document = document_new();

    if (!history_view_reference(document, name))
        return error_set(err, EINVAL, "there is no view '%s'; `benchvet query --views` lists them",
                         name);
    if (call->json)
        output_json(json_from_views(name));
    else
        output_document(call, stdout, document);
    return EXIT_DONE;
}

static int print_table(const struct invocation *call, struct query *query, struct error *err)
{
    SCOPED(document) document = document_new();
    int rc = add_table(document, query, TABLE_ROWS_MAX, err);

    if (rc < 0)
        return rc;
    output_document(call, stdout, document);
    if (rc > 0)
        message("a table ends after %d rows; --csv and --json print all", TABLE_ROWS_MAX);
    return EXIT_DONE;
}

static int print_csv(struct query *query, struct error *err)
{
    AUTO(strbuf) struct strbuf line = {0};
    struct csv csv = {.out = &line};
    int rc;

    csv_query_header(&csv, query);
    while ((rc = query_next(query, err)) > 0 && fputs(strbuf_text(&line), stdout) != EOF) {
        strbuf_truncate(&line, 0);
        csv_query_row(&csv, query);
    }
    if (rc < 0)
        return rc;
    fputs(strbuf_text(&line), stdout);
    return EXIT_DONE;
}

static int print_json(struct query *query, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    int rc = add_json(&text, query, err);

    if (rc == 0)
        fputs(text.data, stdout);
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
    AUTO_FREE char *project = session_project(call);
    SCOPED(history) history = NULL;
    SCOPED(query) query = NULL;

    if (options->csv && (call->json || options->views))
        return error_set(err, EINVAL, "--csv does not go with %s",
                         call->json ? "--json" : "--views");
    if (options->views)
        return print_views(call, operand, err);

    int rc = read_sql(operand, &sql, err);
    if (rc == 0)
        rc = session_open(call, HISTORY_READ, &history, err);
    if (rc == 0)
        rc = query_open(history, strbuf_text(&sql), project, &query, err);
    if (rc < 0)
        return rc;
    if (call->json)
        return print_json(query, err);
    return options->csv ? print_csv(query, err) : print_table(call, query, err);
}

const struct verb verb_query = {
    .name = "query",
    .summary = "read the history with SQL",
    .usages = {"[OPTION]... SQL", "--views [VIEW]"},
    .description =
        "Runs one SELECT on the history, and prints its rows. Whatever could write is refused. "
        "With "
        "`-` for SQL, the query is read from standard input.\n\n"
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
