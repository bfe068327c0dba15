#include "cli/options/filter_options.h"
#include "cli/options/option_moment.h"
#include "cli/output.h"
#include "cli/session.h"
#include "reports/documents/history/transfer_view.h"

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

static int print(const struct invocation *call, struct history *history,
                 const struct pruning *pruning, bool dry_run, struct error *err)
{
    SCOPED(document) document = document_new();
    AUTO(run_list) struct run_list newest = {0};

    if (call->json) {
        output_json(json_from_pruning(pruning, dry_run));
        return EXIT_DONE;
    }

    int rc = dry_run ? history_list_ids(history, &pruning->removed, ROWS_SHOWN, &newest, err) : 0;
    if (rc < 0)
        return rc;
    pruning_view(document, pruning, dry_run ? &newest : NULL);
    output_document(call, stdout, document);
    return EXIT_DONE;
}

static int prune_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct prune_options *options = raw;
    struct filter_options choice = options->choice;
    bool by_age_alone = options->before_ns && !filter_options_given(&choice);
    AUTO(strlist) struct strlist ids = {0};
    AUTO(pruning) struct pruning pruning = {0};
    SCOPED(history) history = NULL;

    if (options->before_ns && choice.filter.until_ns)
        return error_set(err, EINVAL, "give --older-than or --until, not both");
    if (options->before_ns) /* 0 would be no limit at all */
        choice.filter.until_ns = options->before_ns > 1 ? options->before_ns - 1 : -1;
    if (!call->operands.words.count && !filter_options_given(&choice))
        return error_set(err, EINVAL,
                         "say what to remove: runs by name, or an age such as --older-than 90d");

    int rc = session_open(call, options->dry_run ? HISTORY_READ : HISTORY_AMEND, &history, err);
    if (rc == 0)
        rc = filter_options_choose(&choice, call, history, &ids, err);
    if (rc == 0 && by_age_alone && choice.all_projects && !options->dry_run)
        rc = prune_timeline(history, options->before_ns, err);
    if (rc == 0)
        rc = prune_runs(history, &ids, options->dry_run, &pruning, err);
    return rc < 0 ? rc : print(call, history, &pruning, options->dry_run, err);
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
