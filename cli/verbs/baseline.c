#include "auditor/analysis/history/select.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/session.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"

struct baseline_options {
    bool remove;
};

static const struct option_row rows[] = {
    {.name = "delete",
     .letter = 'd',
     .help = "forget the name, and keep its runs",
     .parse = option_switch,
     .offset = offsetof(struct baseline_options, remove)},
    {0},
};

static const struct baseline *find(const struct baselines *baselines, const char *name)
{
    for (size_t i = 0; i < baselines->count; i++)
        if (text_equal(baselines->items[i].name, name))
            return &baselines->items[i];
    return NULL;
}

static void print_json(const struct baseline *baselines, size_t count)
{
    json_t *json = json_document(), *array = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_from_baseline(&baselines[i]));
    json_put(json, "baselines", array);
    output_json(json);
}

static int view_all(struct document *document, struct history *history,
                    const struct baselines *baselines, struct error *err)
{
    struct table *table = baselines->count ? history_view_baselines(document) : NULL;
    int rc = 0;

    for (size_t i = 0; i < baselines->count && rc == 0; i++) {
        AUTO(run_list) struct run_list runs = {0};

        rc = history_list_ids(history, &baselines->items[i].ids, SIZE_MAX, &runs, err);
        history_view_baseline(table, &baselines->items[i], runs.items);
    }
    return rc;
}

static int view_one(struct document *document, struct history *history,
                    const struct baseline *baseline, struct error *err)
{
    AUTO(run_list) struct run_list runs = {0};
    int rc = history_list_ids(history, &baseline->ids, SIZE_MAX, &runs, err);

    document_paragraph(document, TONE_PLAIN, "baseline ");
    document_append(document, TONE_NAME, "%s", baseline->name);
    document_append(document, TONE_PLAIN, ": %zu run%s", runs.count, text_plural(runs.count));
    history_view_runs(document, &runs);
    return rc;
}

/* All of the project's, if `name` is NULL. */
static int show(const struct invocation *call, struct history *history, const char *project,
                const char *name, struct error *err)
{
    AUTO(baselines) struct baselines all = {0};
    SCOPED(document) document = document_new();
    int rc = baselines_list(history, project, &all, err);
    const struct baseline *one = find(&all, name);

    if (rc < 0)
        return rc;
    if (name && !one)
        return error_set(err, ENOENT,
                         "the project '%s' has no baseline '%s'; `benchvet baseline NAME last` "
                         "names the latest run",
                         project, name);
    if (all.count == 0)
        message(
            "the project '%s' has no baselines; `benchvet baseline main last` names the latest run",
            project);
    if (call->json) {
        print_json(one ? one : all.items, one ? 1 : all.count);
        return EXIT_DONE;
    }
    rc = one ? view_one(document, history, one, err) : view_all(document, history, &all, err);
    if (rc == 0)
        output_document(call, stdout, document);
    return rc;
}

static int name_runs(const struct invocation *call, struct history *history, const char *project,
                     struct error *err)
{
    const struct strlist *words = &call->operands.words;
    const struct strlist selectors = {words->items + 1, words->count - 1};
    AUTO(strlist) struct strlist ids = {0};
    int rc = select_ids(history, project, &selectors, &ids, err);

    if (rc == 0)
        rc = baseline_set(history, project, words->items[0], &ids, err);
    return rc < 0 ? rc : show(call, history, project, words->items[0], err);
}

static int forget(const struct invocation *call, struct history *history, const char *project,
                  const char *name, struct error *err)
{
    SCOPED(document) document = document_new();
    int rc = baseline_remove(history, project, name, err);

    if (rc < 0)
        return rc;
    if (call->json) {
        print_json(NULL, 0);
        return EXIT_DONE;
    }
    document_line(document, TONE_PLAIN, "deleted the baseline ");
    document_append(document, TONE_NAME, "%s", name);
    document_append(document, TONE_PLAIN, "; its runs are still stored");
    output_document(call, stdout, document);
    return EXIT_DONE;
}

static int baseline_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct baseline_options *options = raw;
    const struct strlist *words = &call->operands.words;
    const char *name = words->count ? words->items[0] : NULL;
    AUTO_FREE char *project = session_project(call);
    SCOPED(history) history = NULL;

    if (options->remove && words->count != 1)
        return error_set(err, EINVAL, "--delete takes one name: benchvet baseline --delete NAME");

    int rc = session_open(call, options->remove || words->count > 1 ? HISTORY_AMEND : HISTORY_READ,
                          &history, err);
    if (rc < 0)
        return rc;
    if (options->remove)
        return forget(call, history, project, name, err);
    return words->count > 1 ? name_runs(call, history, project, err)
                            : show(call, history, project, name, err);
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
    .options_size = sizeof(struct baseline_options),
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = baseline_main,
};
