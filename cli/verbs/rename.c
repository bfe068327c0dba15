#include "auditor/analysis/history/select.h"
#include "cli/output.h"
#include "db/renames.h"

static const struct option_row rows[] = {
    {.name = "delete",
     .letter = 'd',
     .help = "give OLD a trend of its own again",
     .parse = option_switch},
    {0},
};

static void add_table(struct document *document, const struct pairs *renames)
{
    struct table *table = document_table(document);

    table_column(table, "old name", COLUMN_WRAP);
    table_column(table, "continues as", COLUMN_WRAP);
    for (size_t i = 0; i < renames->count; i++) {
        table_text(table, TONE_PLAIN, renames->items[i].key);
        table_text(table, TONE_STRONG, renames->items[i].value);
    }
}

static int rename_main(const struct invocation *call, const void *raw, struct error *err)
{
    const bool removes = *(const bool *)raw;
    const struct strlist *words = &call->operands.words;
    AUTO(pairs) struct pairs renames = {0};
    SCOPED(history) history = NULL;

    if (removes != (words->count == 1))
        return error_set(err, EINVAL, "give the old and the new name, or --delete and the old one");

    int rc = select_open(call->db, words->count ? HISTORY_AMEND : HISTORY_READ, &history, err);
    if (rc == 0 && removes)
        rc = rename_remove(history, call->project, words->items[0], err);
    else if (rc == 0 && words->count)
        rc = rename_set(history, call->project, words->items[0], words->items[1], err);
    if (rc == 0)
        rc = renames_list(history, call->project, &renames, err);
    json_put(call->reply, "renames", json_from_pairs(&renames));
    if (renames.count)
        add_table(call->document, &renames);
    else if (rc == 0 && !call->json)
        message("the project '%s' has no renamed benchmarks", call->project);
    return rc;
}

const struct verb verb_rename = {
    .name = "rename",
    .summary = "join a renamed benchmark to its past",
    .usages = {"[OLD NEW]", "--delete OLD"},
    .description =
        "Makes the runs of the benchmark OLD part of the trend of NEW, in `history`, reports, the "
        "site and the dashboard. The runs themselves do not change, so `compare` and `query` still "
        "see two names. Both names must have a run, and no run may have both.\n\n"
        "It ends by listing the project's renames. `export` and `merge` carry them.",
    .examples = {{"benchvet rename parse json/parse", "one trend across the change of name"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(bool),
    .prints_json = true,
    .uses_history = true,
    .operands_max = 2,
    .main = rename_main,
};
