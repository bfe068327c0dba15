#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "reports/documents/history/history_view.h"

static const struct option_row rows[] = {
    {.name = "revive", .help = "also add the runs that were pruned", .parse = option_switch},
    {0},
};

/* `project` is the current one: runs that went elsewhere get a hint. */
static void add_outcome(struct document *document, const struct transfer *transfer,
                        const char *path, const char *project)
{
    history_view_transfer(document, "merged", transfer, "from", path);
    if (transfer->pruned)
        document_line(document, TONE_PLAIN, "left out %zu pruned run%s; `--revive` adds %s",
                      transfer->pruned, text_plural(transfer->pruned),
                      transfer->pruned == 1 ? "it" : "them");
    for (size_t i = 0; i < transfer->baselines_kept.count; i++) {
        document_line(document, TONE_WARN, "kept this history's baseline ");
        document_append(document, TONE_NAME, "%s", transfer->baselines_kept.items[i]);
        document_append(document, TONE_WARN, ", which names other runs there");
    }
    if (transfer->projects.count && !strlist_contains(&transfer->projects, project)) {
        AUTO_FREE char *names = strlist_join(&transfer->projects, ", ");

        document_line(document, TONE_PLAIN, "they are in the project%s ",
                      text_plural(transfer->projects.count));
        document_append(document, TONE_NAME, "%s", names);
        document_append(document, TONE_PLAIN, "; `benchvet history --all-projects` lists them");
    }
}

/* Appends its outcome to `files`, and prints it unless JSON is wanted. */
static bool merge_file(const struct invocation *call, bool revive, struct history *history,
                       const char *path, json_t *files)
{
    AUTO(transfer)
    struct transfer transfer = {.analyse = run_analyse,
                                .project = call->project_given ? call->project : NULL,
                                .revive = revive};
    SCOPED(document) document = document_new();
    json_t *file = json_add_object(files);
    struct error err;
    bool merged = transfer_merge(history, path, &transfer, &err) == 0;

    if (merged)
        json_put_transfer(file, &transfer, path);
    else
        json_put_text(file, "file", path);
    json_put_text(file, "error", merged ? NULL : err.message);
    if (!merged) {
        message("%s", err.message);
    } else if (!call->json) {
        add_outcome(document, &transfer, path, call->project);
        output_document(call, stdout, document);
    }
    return merged;
}

static bool any_exists(const struct strlist *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (access(paths->items[i], F_OK) == 0)
            return true;
    return false;
}

static int merge_main(const struct invocation *call, const void *revive, struct error *err)
{
    const struct strlist *paths = &call->operands.words;
    SCOPED(history) history = NULL;
    bool all = true;
    int rc =
        select_open(call->db, any_exists(paths) ? HISTORY_WRITE : HISTORY_AMEND, &history, err);

    if (rc < 0)
        return rc;

    json_t *files = json_put(call->reply, "files", json_array());
    for (size_t i = 0; i < paths->count; i++)
        all &= merge_file(call, *(const bool *)revive, history, paths->items[i], files);
    return all ? EXIT_DONE : EXIT_ERROR;
}

const struct verb verb_merge = {
    .name = "merge",
    .summary = "add the runs of other histories to this one",
    .usages = {"[OPTION]... FILE..."},
    .description =
        "Adds the runs, baselines, renames and timeline of each FILE, which is a history or an "
        "export. What is already here or was pruned is skipped, so merging again is harmless. A "
        "baseline whose name is taken keeps its runs here. Runs stay in their own project, unless "
        "--project names one for all.\n\n"
        "Each file is checked before any of it is added. One that is damaged is reported, the "
        "others are still merged, and the exit status is 2. `verify` executes the commands of a "
        "merged run only with --trust.",
    .examples = {{"benchvet merge bench-1.db bench-2.db", "collect two machines' runs"},
                 {"benchvet merge --project parser ci.db", "file them under another project"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(bool),
    .prints_json = true,
    .uses_history = true,
    .operands_min = 1,
    .operands_max = SIZE_MAX,
    .main = merge_main,
};
