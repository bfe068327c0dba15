#include "tui/tui.h"
#include "auditor/rules/policy.h"
#include "cli/output.h"
#include "cli/report.h"

struct tui_options {
    const char *sysroot;
    bool ascii, all_projects;
    struct audit_options audit;
};

#define FIELD(name) .offset = offsetof(struct tui_options, name)

static const struct option_row rows[] = {
    {.name = "sysroot",
     .value = "DIR",
     .help = "show a snapshot, or a copy of /sys and /proc, instead of this machine",
     .parse = option_text,
     FIELD(sysroot)},
    {.name = "cpus",
     .value = "LIST",
     .help = "audit for a benchmark on these CPUs (default: this process's affinity)",
     .parse = option_cpus,
     FIELD(audit.cpus)},
    {.name = "ignore",
     .value = "RULE",
     .help = "leave out a rule's findings, as in `check`",
     .parse = option_words,
     FIELD(audit.ignored)},
    {.name = "config",
     .value = "FILE",
     .help = "the policy file, as in `check`",
     .parse = option_text,
     FIELD(audit.config)},
    {.name = "all-projects",
     .help = "list the runs of every project",
     .parse = option_switch,
     FIELD(all_projects)},
    {.name = "ascii",
     .help = "draw with ASCII only, as in a locale that is not UTF-8",
     .parse = option_switch,
     FIELD(ascii)},
    {0},
};

static int write_report(struct history *history, const char *project, const struct strlist *ids,
                        const char *path, struct error *err)
{
    const struct report report = {.options = &(const struct report_options){0},
                                  .words = ids,
                                  .project = project,
                                  .history = history};
    enum report_format format = REPORT_AUTO;
    const int rc = report_format_of(path, &format, err);

    return rc < 0 ? rc : report_write(report, format, path, err);
}

static int tui_main(const struct invocation *call, const void *raw, struct error *err)
{
    const struct tui_options *options = raw;
    const struct text_style style = output_style(call, stdout);
    AUTO(policy) struct policy policy = {0};
    const struct tui_request request = {.history = call->db,
                                        .project = call->project,
                                        .all_projects = options->all_projects,
                                        .sysroot = options->sysroot,
                                        .policy = &policy,
                                        .unicode = style.unicode && !options->ascii,
                                        .color = style.color,
                                        .write_report = write_report};
    int rc = audit_options_policy(&options->audit, &policy, err);

    if (rc == 0)
        rc = tui_run(&request, err);
    return rc < 0 ? rc : EXIT_DONE;
}

const struct verb verb_tui = {
    .name = "tui",
    .summary = "watch the machine and browse the results",
    .usages = {"[OPTION]..."},
    .description =
        "A dashboard of five screens, on the keys 1 to 5 and Tab: the audit, the running benchmark "
        "and the "
        "CPUs, the history, a comparison of two marked runs, and the daemon's events. Arrows and "
        "vi keys move, ? lists every key, and q quits.\n\n"
        "It needs neither a history nor the daemon. While a benchmark holds the lock, it refreshes "
        "every 10 seconds instead of every second; Live reads that benchmark's checkpoints every 2 "
        "seconds, with at most 1% of a CPU.",
    .examples = {{"benchvet tui", "this machine, and this project's runs"},
                 {"benchvet tui --cpus 4-7", "audit for a benchmark on those CPUs"},
                 {"benchvet tui --sysroot bench-1 --db bench-1.db",
                  "another machine's snapshot and history"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(struct tui_options),
    .uses_history = true,
    .main = tui_main,
};
