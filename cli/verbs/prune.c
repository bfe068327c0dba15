#include "db/prune.h"
#include "auditor/analysis/history/select.h"
#include "cli/options/filter_options.h"
#include "cli/output.h"
#include "core/base/text.h"
#include "reports/documents/history/list_view.h"

enum {
    ROWS_SHOWN = 20
};

struct prune_options {
    struct filter_options choice;
    int64_t before_ns;
    bool dry_run;
};

#define FIELD(name) .offset = offsetof(struct prune_options, name)

static const struct option_row rows[] = {
    {.name = "older-than",
     .value = "WHEN",
     .help = "remove the runs from before this age or date: 90d, 2026-03-01",
     .parse = option_moment,
     FIELD(before_ns)},
    {.name = "dry-run",
     .help = "say what would be removed, and remove nothing",
     .parse = option_switch,
     FIELD(dry_run)},
    {0},
};

/* `newest` lists some of the runs that a dry run would remove. */
static void tell(const struct invocation *call, const struct pruning *pruning, bool dry_run,
                 const struct run_list *newest)
{
    const size_t removed = pruning->removed.count, named = pruning->baselines.count,
                 running = pruning->running.count;
    const char *spare = dry_run ? "would spare" : "spared";
    struct document *document = call->document;

    json_put(call->reply, "dry_run", json_boolean(dry_run));
    json_put(call->reply, "removed", json_from_strlist(&pruning->removed));
    json_put(call->reply, "spared_baselines", json_from_strlist(&pruning->baselines));
    json_put(call->reply, "spared_running", json_from_strlist(&pruning->running));
    if (newest->count)
        history_view_runs(document, newest);
    document_paragraph(document, TONE_PLAIN, "%s %zu run%s", dry_run ? "would remove" : "removed",
                       removed, text_plural(removed));
    if (newest->more)
        document_append(document, TONE_PLAIN, ", of which these are the last %zu", newest->count);
    if (named)
        document_line(document, TONE_PLAIN,
                      "%s %zu run%s that a baseline names; see `benchvet baseline`", spare, named,
                      text_plural(named));
    if (running)
        document_line(document, TONE_PLAIN, "%s %zu run%s still being measured", spare, running,
                      text_plural(running));
}

static int prune_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct prune_options *options = raw;
    struct filter_options choice = options->choice;
    bool by_age_alone = options->before_ns && !filter_options_given(&choice);
    AUTO(strlist) struct strlist ids = {0};
    AUTO(pruning) struct pruning pruning = {0};
    AUTO(run_list) struct run_list newest = {0};
    SCOPED(history) history = NULL;

    if (options->before_ns && choice.filter.until_ns)
        return error_set(err, EINVAL, "give --older-than or --until, not both");
    if (options->before_ns) /* 0 would be no limit at all */
        choice.filter.until_ns = options->before_ns > 1 ? options->before_ns - 1 : -1;
    if (!call->operands.words.count && !filter_options_given(&choice))
        return error_set(err, EINVAL,
                         "say what to remove: runs by name, or an age such as --older-than 90d");

    int rc = select_open(call->db, options->dry_run ? HISTORY_READ : HISTORY_AMEND, &history, err);
    if (rc == 0)
        rc = filter_options_choose(&choice, call, history, &ids, err);
    if (rc == 0 && by_age_alone && choice.all_projects && !options->dry_run)
        rc = prune_timeline(history, options->before_ns, err);
    if (rc == 0)
        rc = prune_runs(history, &ids, options->dry_run, &pruning, err);
    if (rc == 0 && options->dry_run)
        rc = history_list(history, &(struct run_filter){.ids = &pruning.removed, .leads = true}, 0,
                          ROWS_SHOWN, &newest, err);
    tell(call, &pruning, options->dry_run, &newest);
    return rc;
}

const struct verb verb_prune = {
    .name = "prune",
    .summary = "remove old or unwanted runs",
    .usages = {"[OPTION]... --older-than WHEN", "[OPTION]... RUN..."},
    .description =
        "Removes runs of the project for good: by their age, by name, or by the options that "
        "choose runs. It spares the runs that a baseline names, and those still being measured. "
        "When a quarter of the file has become free, the file shrinks. Their ids are kept, so that "
        "`merge` does not bring them back.\n\n"
        "With --older-than and --all-projects alone, the daemon's timeline of that age goes too.",
    .examples = {{"benchvet prune --older-than 90d --dry-run", "what a clean-up would remove"},
                 {"benchvet prune last", "remove a spoilt run"},
                 {"benchvet prune --older-than 7d --tag kind=scratch",
                  "remove old experiments only"}},
    .groups = {{.title = "Options", .rows = rows},
               {.title = "Choosing runs, instead of naming them",
                .rows = filter_option_rows,
                FIELD(choice)}},
    .options_size = sizeof(struct prune_options),
    .prints_json = true,
    .uses_history = true,
    .operands_max = SIZE_MAX,
    .main = prune_main,
};
