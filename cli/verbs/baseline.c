#include "auditor/analysis/history/select.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "db/baselines.h"
#include "reports/documents/history/list_view.h"

enum {
    IDS_SHOWN = 3
};

static const struct option_row rows[] = {
    {.name = "delete",
     .letter = 'd',
     .help = "forget the name, and keep its runs",
     .parse = option_switch},
    {0},
};

static void put_baseline(json_t *object, const struct baseline *baseline)
{
    json_put_text(object, "name", baseline->name);
    json_put_text(object, "project", baseline->project);
    json_put(object, "named", json_from_time(baseline->named_ns));
    json_put(object, "runs", json_from_strlist(&baseline->ids));
}

/* `newest` of its runs is NULL if that is missing. */
static void add_row(struct table *table, const struct baseline *baseline,
                    const struct run_entry *newest)
{
    AUTO(strbuf) struct strbuf ids = {0};
    AUTO_FREE char *names = newest ? entry_benchmarks(newest) : NULL;

    for (size_t i = 0; i < baseline->ids.count && i < IDS_SHOWN; i++)
        strbuf_printf(&ids, "%s%.*s", i ? ", " : "", RUN_ID_SHORT, baseline->ids.items[i]);
    if (baseline->ids.count > IDS_SHOWN)
        strbuf_printf(&ids, ", +%zu more", baseline->ids.count - IDS_SHOWN);
    table_put(table, "baseline", 0, TONE_STRONG, baseline->name);
    table_put(table, "named", 0, TONE_PLAIN, entry_minute(baseline->named_ns).text);
    table_put(table, "runs", COLUMN_WRAP, TONE_ACCENT, strbuf_text(&ids));
    table_put(table, "benchmarks", COLUMN_SHORTEN | COLUMN_OPTIONAL, TONE_PLAIN, names);
    table_commit(table, "commit", newest ? newest->run->commit : NULL, false, NULL);
    table_end_row(table);
}

static void add_runs(struct document *document, const char *name, const struct run_list *runs)
{
    document_paragraph(document, TONE_PLAIN, "baseline ");
    document_append(document, TONE_NAME, "%s", name);
    document_append(document, TONE_PLAIN, ": %zu run%s", runs->count, text_plural(runs->count));
    history_view_runs(document, runs);
}

/* Adds to `listed` the one of that name, or all of the project's if `name` is NULL. */
static int show(const struct invocation *call, struct history *history, const char *name,
                json_t *listed, struct error *err)
{
    AUTO(baselines) struct baselines all = {0};
    int rc = baselines_list(history, call->project, &all, err);
    struct table *table = !name && all.count ? document_table(call->document) : NULL;

    for (size_t i = 0; i < all.count && rc == 0; i++) {
        AUTO(run_list) struct run_list runs = {0};

        if (name && !text_equal(all.items[i].name, name))
            continue;
        put_baseline(json_add_object(listed), &all.items[i]);
        rc = history_list(history, &(struct run_filter){.ids = &all.items[i].ids, .leads = true}, 0,
                          SIZE_MAX, &runs, err);
        if (name)
            add_runs(call->document, name, &runs);
        else
            add_row(table, &all.items[i], runs.items);
    }
    if (rc < 0 || json_array_size(listed))
        return rc;
    if (name)
        return error_set(err, ENOENT,
                         "the project '%s' has no baseline '%s'; `benchvet baseline NAME last` "
                         "names the latest run",
                         call->project, name);
    message("the project '%s' has no baselines; `benchvet baseline main last` names the latest run",
            call->project);
    return EXIT_DONE;
}

static int baseline_main(const struct invocation *call, const void *raw, struct error *err)
{
    const bool removes = *(const bool *)raw;
    const struct strlist *words = &call->operands.words;
    const char *name = words->count ? words->items[0] : NULL;
    AUTO(strlist) struct strlist ids = {0};
    SCOPED(history) history = NULL;

    if (removes && words->count != 1)
        return error_set(err, EINVAL, "--delete takes one name: benchvet baseline --delete NAME");

    json_t *listed = json_put(call->reply, "baselines", json_array());
    int rc = select_open(call->db, removes || words->count > 1 ? HISTORY_AMEND : HISTORY_READ,
                         &history, err);
    if (rc == 0 && removes) {
        document_line(call->document, TONE_PLAIN, "deleted the baseline ");
        document_append(call->document, TONE_NAME, "%s", name);
        document_append(call->document, TONE_PLAIN, "; its runs are still stored");
        return baseline_remove(history, call->project, name, err);
    }
    if (rc == 0 && words->count > 1)
        rc = select_ids(history, call->project,
                        &(struct strlist){words->items + 1, words->count - 1}, &ids, err);
    if (rc == 0 && words->count > 1)
        rc = baseline_set(history, call->project, name, &ids, err);
    return rc < 0 ? rc : show(call, history, name, listed, err);
}

const struct verb verb_baseline = {
    .name = "baseline",
    .summary = "give runs a name to compare against",
    .usages = {"NAME RUN...", "[NAME]", "--delete NAME"},
    .description =
        "Makes NAME stand for one run or several, wherever a RUN is expected in this project, in "
        "place of what it stood for before. Several runs of the same thing make a better baseline "
        "than one: a comparison then rests on how much whole runs differ. `prune` spares a "
        "baseline's runs.\n\n"
        "With NAME alone, lists that baseline's runs; with nothing, lists the baselines.",
    .examples = {{"benchvet baseline main last", "name the latest run"},
                 {"benchvet baseline v1.2 last last~1 last~2", "name the latest three"},
                 {"benchvet baseline main main last", "add the latest run to a baseline"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(bool),
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = baseline_main,
};
