#include "reports/documents/history/transfer_view.h"

#include "core/base/text.h"
#include "reports/documents/history/history_view.h"

static void add_counts(struct document *document, const char *done, const struct transfer *transfer,
                       const char *direction, const char *path)
{
    document_line(document, TONE_PLAIN, "%s %zu run%s", done, transfer->added,
                  text_plural(transfer->added));
    if (transfer->baselines_added)
        document_append(document, TONE_PLAIN, " and %zu baseline%s", transfer->baselines_added,
                        text_plural(transfer->baselines_added));
    document_append(document, TONE_PLAIN, " %s ", direction);
    document_append(document, TONE_NAME, "%s", path);
    if (transfer->duplicates)
        document_append(document, TONE_PLAIN, "; %zu %s already here", transfer->duplicates,
                        transfer->duplicates == 1 ? "was" : "were");
    if (transfer->running)
        document_line(document, TONE_WARN, "left out %zu run%s still being measured",
                      transfer->running, text_plural(transfer->running));
}

void transfer_view_export(struct document *document, const struct transfer *transfer,
                          const char *path)
{
    add_counts(document, "exported", transfer, "to", path);
}

void transfer_view_merge(struct document *document, const struct transfer *transfer,
                         const char *path, const char *project)
{
    add_counts(document, "merged", transfer, "from", path);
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

void pruning_view(struct document *document, const struct pruning *pruning,
                  const struct run_list *newest)
{
    size_t removed = pruning->removed.count, named = pruning->baselines.count,
           running = pruning->running.count;
    const char *spare = newest ? "would spare" : "spared";

    if (newest && newest->count)
        history_view_runs(document, newest);
    document_paragraph(document, TONE_PLAIN, "%s %zu run%s", newest ? "would remove" : "removed",
                       removed, text_plural(removed));
    if (newest && newest->more)
        document_append(document, TONE_PLAIN, ", of which these are the last %zu", newest->count);
    if (named)
        document_line(document, TONE_PLAIN,
                      "%s %zu run%s that a baseline names; see `benchvet baseline`", spare, named,
                      text_plural(named));
    if (running)
        document_line(document, TONE_PLAIN, "%s %zu run%s still being measured", spare, running,
                      text_plural(running));
}
