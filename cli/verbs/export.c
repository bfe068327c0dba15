#include "auditor/analysis/run/analysis.h"
#include "auditor/experiment/process/interrupt.h"
#include "cli/options/filter_options.h"
#include "cli/output.h"
#include "reports/documents/history/history_view.h"

struct export_options {
    struct filter_options choice;
    const char *output;
    bool all;
    bool force;
};

#define FIELD(name) .offset = offsetof(struct export_options, name)

static const struct option_row rows[] = {
    {.name = "output",
     .letter = 'o',
     .value = "FILE",
     .help = "the history to write",
     .parse = option_text,
     FIELD(output)},
    {.name = "all", .help = "every run of the project", .parse = option_switch, FIELD(all)},
    {.name = "force",
     .letter = 'f',
     .help = "replace FILE if it exists",
     .parse = option_switch,
     FIELD(force)},
    {0},
};

static int check_options(const struct invocation *call, const struct export_options *options,
                         struct error *err)
{
    bool named = call->operands.words.count > 0;

    if (!options->output)
        return error_set(err, EINVAL, "name the file to write: benchvet export RUN... -o FILE");
    if (named && options->all)
        return error_set(err, EINVAL, "either name runs or give --all, not both");
    if (!named && !options->all && !options->choice.all_projects &&
        !filter_options_given(&options->choice))
        return error_set(err, EINVAL, "name the runs to export, such as `last`; or give --all");
    return 0;
}

static int export_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct export_options *options = raw;
    AUTO(transfer)
    struct transfer transfer = {.analyse = run_analyse, .interrupted = interrupt_signal};
    AUTO(strlist) struct strlist ids = {0};
    int rc = check_options(call, options, err);

    if (rc == 0)
        rc = filter_options_choose(&options->choice, call, call->history, &ids, err);
    if (rc == 0 && ids.count == 0)
        rc = error_set(err, ENOENT,
                       "no run matches, so nothing was written; `benchvet history` lists them");
    interrupt_catch();
    if (rc == 0)
        rc = transfer_export(call->history, &ids, options->output, options->force, &transfer, err);
    if (rc < 0)
        return rc;
    json_put_transfer(call->reply, &transfer, options->output);
    history_view_transfer(call->document, "exported", &transfer, "to", options->output);
    return EXIT_DONE;
}

const struct verb verb_export = {
    .name = "export",
    .summary = "write runs to a small history of their own",
    .usages = {"[OPTION]... RUN... -o FILE", "[OPTION]... --all -o FILE"},
    .description =
        "Writes a history of one file, to attach to a report, keep as a CI artefact or `merge` on "
        "another machine. It holds the whole runs, the baselines that they make up, and what the "
        "daemon saw while they ran. Every verb reads it with --db. For CSV, Markdown or HTML, see "
        "`benchvet report`.\n\n"
        "A run holds its commands, working directory and host name, so they are in the file too.",
    .examples = {{"benchvet export main last -o runs.db", "a baseline and the latest run"},
                 {"benchvet export --since 1d -o nightly.db", "the runs of the last day"},
                 {"benchvet export --all-projects -o all.db", "every run"}},
    .groups = {{.title = "Options", .rows = rows},
               {.title = "Choosing runs, instead of naming them",
                .rows = filter_option_rows,
                FIELD(choice)}},
    .options_size = sizeof(struct export_options),
    .prints_json = true,
    .uses_history = true,
    .reads_history = true,
    .operands_max = SIZE_MAX,
    .main = export_main,
};
